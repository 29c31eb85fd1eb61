-- For NPCs: the stage as spots half a cell apart, how soon an enemy could be on each, and how to get to each safely.

local Holes = require("holes")
local Tower = require("tower")

local Map = {}

local HALF = Tower.HALF
local ROW = 64 -- spots are numbered along rows of this many, more than the widest stage has
local FAR = 999 -- the threat on a spot that no enemy can reach
Map.FAR = FAR

---@class Map
---@field links integer[][] By spot: the spots next to it.
---@field holes table<integer, Hole> By the spot at its middle.
---@field threat integer[] By spot: steps from the nearest enemy.
---@field menace Enemy[] By spot: that enemy.
---@field threatened integer[] The spots that have a threat, nearest first.
---@field steps integer[] By spot: steps from the player by a safe route.
---@field first integer[] By spot: the next spot on that route.
---@field reached integer[] The spots that have such a route, nearest first.

---The spot nearest to a place.
---@return integer
function Map.spot(x, y)
  return math.floor(y / HALF + 0.5) * ROW + math.floor(x / HALF + 0.5)
end

---The button that leads from a spot to the next.
---@return Direction
function Map.direction(from, to)
  return to == from + 1 and "right" or to == from - 1 and "left" or to < from and "up" or "down"
end

---The map of the current stage, with nothing marked on it yet.
---@return Map
function Map.new(state, params)
  local size = Map.spot(Tower.width(params), Tower.floor_y(params, 1))
  local links = table.create(size, false)
  local function join(from, to, step)
    for spot = from, to - step, step do
      links[spot], links[spot + step] = links[spot] or {}, links[spot + step] or {}
      table.insert(links[spot], spot + step)
      table.insert(links[spot + step], spot)
    end
  end
  for floor = 1, params.floors do
    local y = Tower.floor_y(params, floor)
    join(Map.spot(HALF, y), Map.spot(Tower.width(params) - HALF, y), 1)
  end
  for _, ladder in ipairs(state.ladders) do
    join(Map.spot(ladder.x, ladder.top), Map.spot(ladder.x, ladder.foot), ROW)
  end
  return {
    links = links,
    holes = {},
    threat = table.create(size, FAR),
    menace = table.create(size, false),
    threatened = {},
    steps = table.create(size, false),
    first = table.create(size, false),
    reached = {},
  }
end

local function wipe(values, spots, blank)
  for _, spot in ipairs(spots) do
    values[spot] = blank
  end
  table.clear(spots)
end

---Marks the holes, and spreads a threat from each enemy that is loose or soon will be. No enemy gets past a hole.
---@param map Map
---@param lookout number Steps from an enemy beyond which spots stay unmarked.
---@param foresight number Ticks within which a trapped enemy must get out to count.
function Map.survey(map, state, match, lookout, foresight)
  local holes, threat, menace, queue, count = {}, map.threat, map.menace, map.threatened, 0
  for _, hole in ipairs(state.holes) do
    holes[Map.spot(hole.x, Tower.floor_y(match.params, hole.floor))] = hole
  end
  map.holes = holes
  wipe(threat, queue, FAR)
  for _, enemy in ipairs(state.enemies) do
    local loose = not enemy.fall and (enemy.escapes_at or 0) <= match.tick + foresight
    local spot = Map.spot(enemy.x, enemy.y)
    if loose and (enemy.escapes_at or not holes[spot]) then
      count = count + 1
      threat[spot], menace[spot], queue[count] = 0, enemy, spot
    end
  end
  for _, from in ipairs(queue) do
    for _, spot in ipairs(map.links[from]) do
      if threat[spot] == FAR and threat[from] < lookout and not holes[spot] then
        count = count + 1
        threat[spot], menace[spot], queue[count] = threat[from] + 1, menace[from], spot
      end
    end
  end
end

---Ticks for which a player is sure to be safe on a spot.
---@param map Map
---@return number
function Map.grace(map, match, player, spot)
  local gap = (map.threat[spot] - 0.5) * HALF - match.params.touch_range
  return math.max(gap / match.params.enemy_speed, player.safe_until - match.tick)
end

---Finds every spot that a player can get to ahead of the enemies, by floor, ladder or open hole.
---@param map Map
function Map.explore(map, match, player)
  local params, holes, steps, first, queue = match.params, map.holes, map.steps, map.first, map.reached
  local pace, storey = HALF / params.speed, Tower.storey(params) / HALF * ROW
  local start, count = Map.spot(player.x, player.y), 1
  wipe(steps, queue, false)
  queue[1], steps[start], first[start] = start, 0, false

  for _, from in ipairs(queue) do
    for _, link in ipairs(map.links[from]) do
      if not steps[link] then
        local ahead, spot = holes[link] or holes[2 * link - from], link
        while holes[spot] and Holes.is_open(params, holes[spot]) do
          spot = spot + storey
        end
        local stopped = ahead and not Holes.is_open(params, ahead)
        local escapes = from == start and map.threat[spot] > map.threat[from]
        local safe = map.threat[spot] == FAR
          or escapes
          or Map.grace(map, match, player, spot) > (steps[from] + 1) * pace
        if safe and not stopped and not steps[spot] then
          count = count + 1
          queue[count], steps[spot], first[spot] = spot, steps[from] + 1, first[from] or link
        end
      end
    end
  end
end

return Map
