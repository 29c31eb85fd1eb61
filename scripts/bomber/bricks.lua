-- Bricks: how they break, what they leave, and how they grow back.

local Field = require("field")
local Grid = require("lib.grid")
local List = require("lib.list")

local Bricks = {}

local BRICK, FLOOR = Field.BRICK, Field.FLOOR

---@return integer
function Bricks.count(tiles)
  local count = 0
  for _, tile in ipairs(tiles) do
    if tile == BRICK then
      count = count + 1
    end
  end
  return count
end

local function remains(params)
  if math.random() >= params.powerup_chance then
    return FLOOR
  end
  return List.pick({ Field.MORE_REACH, Field.MORE_BOMBS })
end

---Breaks the bricks under one tick's new blasts. A brick that two of them reach scores for both.
function Bricks.smash(state, match, grid, blasts)
  local hit = {}
  for _, blast in ipairs(blasts) do
    for _, cell in ipairs(blast.cells) do
      if state.tiles[cell] == BRICK then
        table.insert(hit, cell)
        match.emit("brick", { seat = blast.seat, x = grid.x[cell], y = grid.y[cell] })
        if blast.seat then
          match.score(blast.seat, match.params.brick_points)
        end
      end
    end
  end
  for _, cell in ipairs(hit) do
    if state.tiles[cell] == BRICK then
      state.tiles[cell], state.bricks = remains(match.params), state.bricks - 1
    end
  end
end

-- A brick must not bury anything, nor wall a player in.
local function has_room(state, match, grid, cell)
  if state.tiles[cell] ~= FLOOR or Field.has_bomb(state, cell) or state.burns_until[cell] > match.tick then
    return false
  end
  for _, player in ipairs(state.players) do
    if player.alive and Grid.distance(grid, cell, player.cell) <= match.params.regrow_clearance then
      return false
    end
  end
  return true
end

local function announce(state, match, grid)
  local cells = {}
  for cell, tile in ipairs(state.tiles) do
    if tile == FLOOR and math.random() < match.params.regrow_share and not Field.is_by_corner(grid, cell) then
      table.insert(cells, cell)
    end
  end
  state.sprouts = { cells = cells, due_at = match.tick + match.params.regrow_warning }
  if cells[1] then
    match.emit("warning")
  end
end

local function grow(state, match, grid)
  local before = state.bricks
  for _, cell in ipairs(state.sprouts.cells) do
    if has_room(state, match, grid, cell) then
      state.tiles[cell], state.bricks = BRICK, state.bricks + 1
    end
  end
  state.sprouts = nil
  if state.bricks > before then
    match.emit("regrow", { bricks = state.bricks - before })
  end
end

---When few bricks are left, new ones are announced, and grow after a warning.
function Bricks.regrow(state, match, grid)
  if state.sprouts then
    if match.tick >= state.sprouts.due_at then
      grow(state, match, grid)
    end
  elseif state.bricks < match.params.regrow_below then
    announce(state, match, grid)
  end
end

return Bricks
