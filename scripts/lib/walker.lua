-- Movement from cell to cell of a grid: a move starts only on a cell, and always runs to the next one.
--
-- It keeps its fields in the table of whatever moves, and reads the parameter `speed` for players.

local Grid = require("lib.grid")
local List = require("lib.list")

local Walker = {}

local CELL, DX = Grid.CELL, Grid.DX

---@class Walker
---@field x number Its centre, in pixels.
---@field y number
---@field cell integer The cell that it stands on, or is entering.
---@field from integer The cell that it stands on, or is leaving.
---@field to_go number Pixels left of this move; 0 on a cell.
---@field facing Direction
---@field pressed_at table<string, integer> For a player: the tick at which each button last went down. It starts empty.

---Stands a walker on a cell.
---@param walker table
---@param grid Grid
---@param facing Direction
function Walker.place(walker, grid, cell, facing)
  walker.x, walker.y = grid.x[cell], grid.y[cell]
  walker.cell, walker.from, walker.to_go, walker.facing = cell, cell, 0, facing
end

---Starts a move to the cell that the walker faces.
---@param walker Walker
---@param grid Grid
function Walker.start(walker, grid)
  walker.cell, walker.to_go = grid.next[walker.facing][walker.cell], CELL
end

---Carries a move on by one tick.
---@param walker Walker
function Walker.advance(walker, speed)
  local step, facing = math.min(speed, walker.to_go), walker.facing
  if facing == "left" or facing == "right" then
    walker.x = walker.x + (facing == "left" and -step or step)
  else
    walker.y = walker.y + (facing == "up" and -step or step)
  end
  walker.to_go = walker.to_go - step
  if walker.to_go == 0 then
    walker.from = walker.cell
  end
end

---The cell that holds most of the walker. Halfway counts as arrived, whichever way it goes.
---@param walker Walker
---@return integer
function Walker.nearest_cell(walker)
  return walker.to_go <= CELL / 2 and walker.cell or walker.from
end

-- The engine has one table for each set of buttons, so the names in each need listing only once.
local names_in = {}
-- The empty set, which is what nearly every seat has pressed in nearly every tick.
local nothing = nil

local function list_names(buttons)
  local names = {}
  for name in pairs(buttons) do
    table.insert(names, name)
  end
  names_in[buttons] = names
  if not names[1] then
    nothing = buttons
  end
  return names
end

---Notes in each player's `pressed_at` the buttons that went down in this tick. Call it first in every tick.
---@param players Walker[] By seat.
---@return boolean pressed Whether anyone pressed anything.
function Walker.listen(players, match)
  local pressed = false
  for seat, holder in ipairs(match.seats) do
    if not rawequal(holder.pressed, nothing) then
      for _, button in ipairs(names_in[holder.pressed] or list_names(holder.pressed)) do
        players[seat].pressed_at[button], pressed = match.tick, true
      end
    end
  end
  return pressed
end

---The newest of the directions held, if any is.
---@param player Walker
---@param input table<string, boolean>
---@return Direction?
function Walker.wanted(player, input)
  local newest, newest_at = nil, -1
  for _, button in ipairs(names_in[input] or list_names(input)) do
    local at = player.pressed_at[button] or 0
    if DX[button] and at > newest_at then
      newest, newest_at = button, at
    end
  end
  return newest
end

---How many ticks a player takes to cross a cell.
---@return integer
function Walker.ticks_a_cell(match)
  return math.ceil(CELL / match.params.speed)
end

---For an NPC: one of some directions at random, but back only if there is no other. The list is used up.
---@param walker Walker
---@param directions Direction[]
---@return Direction?
function Walker.onward(walker, directions)
  local back = Grid.OPPOSITE[walker.facing]
  if directions[2] and table.find(directions, back) then
    List.remove(directions, back)
  end
  return List.pick(directions)
end

local HOLD = { up = { up = true }, down = { down = true }, left = { left = true }, right = { right = true } }

---Makes an NPC that decides once on each cell. All such NPCs think on the same ticks, which the engine runs fastest.
---@param seat integer
---@param decide fun(state: table, player: table): Direction?, any Where to go, and whether to tap `action` first.
function Walker.npc(seat, match, decide)
  return function(state)
    local player, beat = state.players[seat], Walker.ticks_a_cell(match)
    local late = match.tick % beat
    if late > 0 or player.to_go > 0 or not player.alive then
      return nil, beat - late
    end
    local direction, acts = decide(state, player)
    if acts then
      -- With no direction, the second entry repeats the first.
      return { action = true, [direction or "action"] = true }, 1
    end
    return direction and HOLD[direction], beat
  end
end

return Walker
