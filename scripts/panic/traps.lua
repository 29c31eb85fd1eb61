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

-- The steps from a floor to the one above at `x`, by the handiest ladder.
local function climb(state, params, floor, x)
  local least = math.huge
  for _, ladder in ipairs(state.ladders) do
    if ladder.floor == floor then
      least = math.min(least, math.abs(ladder.x - x))
    end
  end
  return (2 * least + Tower.storey(params)) / HALF
end

-- Roughly the ticks until a trap is ready, or nil if it cannot be made.
local function building_time(state, params, map, trap)
  local floor, missing = Traps.next_floor(state, params, trap)
  local steps = floor ~= false and map.steps[Traps.stand(params, floor or trap.floor, trap.x, trap.side)]
  if not steps then
    return nil
  end
  for below = floor or trap.floor, trap.floor - 1 do
    steps = steps + climb(state, params, below, trap.x)
  end
  return steps * HALF / params.speed + missing * params.digs * params.dig_time
end

local function is_crowded(state, me, trap)
  for _, player in ipairs(state.players) do
    if player ~= me and player.floor == trap.floor and math.abs(player.x - trap.x) <= 2 * CELL then
      return true
    end
  end
  return false
end

-- Makes a trap deep enough for the enemy that would come to it first. Returns roughly the ticks until that enemy falls
-- in, with extra for each risk, or nil if the trap is no use.
local function appraise(state, params, map, me, skill, trap)
  local stand = Traps.stand(params, trap.floor, trap.x, trap.side)
  local front = stand - 3 * trap.side
  if not map.links[stand] or not map.links[front] or map.threat[front] == Map.FAR then
    return nil
  end
  local needed = Enemies.fatal_fall(params, map.menace[front])
  trap.holes = math.min(needed, skill.holes)
  local ready = trap.holes < trap.floor and building_time(state, params, map, trap)
  if not ready then
    return nil
  end
  local pace = HALF / params.enemy_speed
  local arrives, from_behind = map.threat[front] * pace, map.threat[stand] * pace
  return math.max(ready, arrives)
    + 0.5 * ready
    + (trap.holes == 1 and arrives < ready and 200 or 0)
    + (from_behind < arrives + 3 * pace and 60 or 0)
    + (is_crowded(state, me, trap) and 90 or 0)
    + (needed > trap.holes and 200 or 0)
    - skill.greed * trap.holes
    - skill.altitude * math.min(trap.floor, 5)
end

-- A place chosen by chance, often over a hole that is there already.
local function imagine(state, params)
  local trap = { holes = 1, side = math.random(2) * 2 - 3 }
  local old = math.random(4) == 1 and List.pick(state.holes)
  if old then
    trap.floor, trap.x = math.min(old.floor + math.random(0, 2), params.floors), old.x
  else
    trap.floor, trap.x = math.random(2, params.floors), math.random(2 * params.columns - 1) * HALF
  end
  return trap
end

local LOYALTY = 40 -- ticks by which a new idea must beat the trap in hand

---The best of some traps that come to mind.
---@param map Map Surveyed without limit, and explored.
---@param skill Skill
---@param current Trap?
---@return Trap?
function Traps.choose(state, params, map, me, skill, current)
  local best, least = nil, current and appraise(state, params, map, me, skill, current)
  if least then
    best, least = current, least - LOYALTY
  end
  for _ = 1, skill.ideas do
    local trap = imagine(state, params)
    local cost = appraise(state, params, map, me, skill, trap)
    if cost and cost < (least or math.huge) then
      best, least = trap, cost
    end
  end
  return best
end

return Traps
