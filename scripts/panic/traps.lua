-- For NPCs: a trap is a stack of holes, one under another, and a side of the top one on which to wait.

local Enemies = require("enemies")
local Holes = require("holes")
local List = require("lib.list")
local Map = require("map")
local Tower = require("tower")

local Traps = {}

local CELL, HALF = Tower.CELL, Tower.HALF

---@class Trap
---@field floor integer Of the top hole.
---@field x number
---@field holes integer
---@field side integer -1 to wait on the left, 1 on the right.

---The spot from which to work on the cell at `x`.
---@return integer
function Traps.stand(params, floor, x, side)
  return Map.spot(x + side * CELL, Tower.floor_y(params, floor))
end

---The floor of a trap's lowest unfinished hole: nil if it is ready, and false if it can no longer be made.
---@param trap Trap
---@return integer|false|nil floor
---@return integer missing How many holes are unfinished.
function Traps.next_floor(state, params, trap)
  local lowest, missing = nil, 0
  for floor = trap.floor, trap.floor - trap.holes + 1, -1 do
    if not Holes.is_finished(params, Holes.near(state, floor, trap.x, 0)) then
      if not Holes.may_dig(state, params, floor, trap.x) then
        return false, missing
      end
      lowest, missing = floor, missing + 1
    end
  end
  return lowest, missing
end

---The floors that an enemy would fall from a hole.
---@param hole Hole
---@return integer
function Traps.drop_from(state, params, hole)
  local floors = 1
  while Holes.is_finished(params, Holes.near(state, hole.floor - floors, hole.x, 0)) do
    floors = floors + 1
  end
  return floors
end

-- How many ladders let an enemy onto a trap's floor on one side of it.
local function entrances(state, trap, side)
  local count = 0
  for _, ladder in ipairs(state.ladders) do
    if (ladder.floor == trap.floor or ladder.floor == trap.floor - 1) and (ladder.x - trap.x) * side > 0 then
      count = count + 1
    end
  end
  return count
end

-- Roughly the steps until a trap catches its prey, or nil if it is no use.
local function cost(state, params, map, trap, prey)
  local floor, missing = Traps.next_floor(state, params, trap)
  if floor == false or not Tower.fits(params, trap.x + trap.side * CELL) then
    return nil
  end
  local way = map.steps[Traps.stand(params, floor or trap.floor, trap.x, trap.side)]
  local front, behind = entrances(state, trap, -trap.side), entrances(state, trap, trap.side)
  local is_behind = prey.floor == trap.floor and (prey.x - trap.x) * trap.side > 0
  if not way or is_behind or (front == 0 and prey.floor ~= trap.floor) then
    return nil
  end
  local approach = (math.abs(prey.x - trap.x) + math.abs(prey.y - Tower.floor_y(params, trap.floor))) / HALF
  return way + 20 * missing + 0.5 * approach + 25 * behind / (front + behind)
end

-- A trap for an enemy at a place chosen by chance, or often over a hole that is there already.
local function imagine(state, params, holes)
  local trap = { holes = holes, side = math.random(2) * 2 - 3 }
  local old = math.random(4) == 1 and List.pick(state.holes)
  if old then
    trap.floor, trap.x = math.clamp(old.floor + math.random(0, holes - 1), holes + 1, params.floors), old.x
  else
    trap.floor, trap.x = math.random(holes + 1, params.floors), math.random(2 * params.columns - 1) * HALF
  end
  return trap
end

---The best of some traps that come to mind.
---@param map Map Explored.
---@param skill Skill
---@param avoid Trap? One that has just failed.
---@return Trap?
function Traps.choose(state, params, map, skill, avoid)
  local best, least = nil, math.huge
  for _ = 1, skill.ideas do
    local prey = List.pick(state.enemies)
    local trap = imagine(state, params, math.min(Enemies.fatal_fall(params, prey), skill.holes))
    local is_stale = avoid and avoid.floor == trap.floor and avoid.x == trap.x
    local price = not is_stale and cost(state, params, map, trap, prey)
    price = price and price - skill.greed * trap.holes
    if price and price < least then
      best, least = trap, price
    end
  end
  return best
end

return Traps
