-- Digging and filling.

local Enemies = require("enemies")
local Holes = require("holes")
local List = require("lib.list")
local Players = require("players")
local Tower = require("tower")

local Spade = {}

-- Each tool returns the hole that it worked on, or nil if it may not.
local TOOLS = {}

function TOOLS.dig(state, match, floor, x)
  local hole = Holes.near(state, floor, x, 0)
  if Holes.is_finished(match.params, hole) or not Holes.may_dig(state, match.params, floor, x) then
    return nil
  end
  if not hole then
    hole = { floor = floor, x = x, depth = 0, occupied = false, secure = false }
    table.insert(state.holes, hole)
  end
  hole.depth = hole.depth + 1
  return hole
end

-- A hole that takes up half of the cell will do, since nothing has to line up.
function TOOLS.fill(state, match, floor, x, seat)
  local hole = Holes.near(state, floor, x, Tower.HALF)
  if not hole or (hole.occupied and not hole.secure) then
    return nil
  end
  hole.depth = hole.depth - 1
  if hole.depth == 0 then
    List.remove(state.holes, hole)
    if hole.occupied then
      Enemies.drop(state, match, hole, seat)
    end
  end
  return hole
end

local function use(state, match, seat)
  local player, input = state.players[seat], match.seats[seat].input
  local tool = input.fill and "fill" or "dig"
  if input.left ~= input.right then
    player.facing = input.left and -1 or 1
  end
  player.x = Tower.nearest_half_cell(player.x)
  local hole = TOOLS[tool](state, match, player.floor, player.x + player.facing * Tower.CELL, seat)
  if hole then
    player.tool, player.busy_until = tool, match.tick + match.params.dig_time
    match.emit(tool, { seat = seat, x = hole.x, y = player.y })
  end
end

---Both tools work on the cell in front of a player who stands on a floor, and who first snaps to the nearest half cell.
---A direction held with the button turns them on the spot. Chance orders those who work in one tick.
function Spade.work(state, match)
  local workers = nil
  for seat, player in ipairs(state.players) do
    local input = match.seats[seat].input
    if (input.dig or input.fill) and player.floor and Players.is_ready(player, match) then
      workers = workers or {}
      table.insert(workers, seat)
    end
  end
  if workers then
    for _, seat in ipairs(List.shuffle(workers)) do
      use(state, match, seat)
    end
  end
end

return Spade
