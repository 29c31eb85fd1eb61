-- Which way an enemy goes next. It decides on each half cell, but seldom changes its mind away from a ladder.

local Grid = require("lib.grid")
local Holes = require("holes")
local List = require("lib.list")
local Tower = require("tower")

local Roaming = {}

local DX, OPPOSITE = Grid.DX, Grid.OPPOSITE

-- It keeps within the floor's ends, and turns away from a hole that already holds an enemy.
local function can_walk(state, params, enemy, direction)
  local hole = Holes.near(state, enemy.floor, enemy.x + DX[direction] * Tower.HALF, Tower.HALF)
  local in_the_way = hole and hole.occupied and (hole.x ~= enemy.x or direction == enemy.heading)
  return Tower.fits(params, enemy.x + DX[direction] * Tower.HALF) and not in_the_way
end

-- The nearest living player; chance settles a tie.
local function prey_of(state, enemy)
  local nearest, least = {}, math.huge
  for _, player in ipairs(state.players) do
    local distance = math.abs(player.x - enemy.x) + 2 * math.abs(player.y - enemy.y)
    if player.alive and distance < least then
      nearest, least = { player }, distance
    elseif player.alive and distance == least then
      table.insert(nearest, player)
    end
  end
  return List.pick(nearest)
end

-- Along the floor to a player who is on it, and otherwise by the nearest ladder that leads their way.
local function towards(state, enemy, prey)
  local x = prey.x
  if prey.y ~= enemy.y then
    local up, least = prey.y < enemy.y, math.huge
    for _, ladder in ipairs(state.ladders) do
      if (up and ladder.foot or ladder.top) == enemy.y and math.abs(ladder.x - enemy.x) < least then
        x, least = ladder.x, math.abs(ladder.x - enemy.x)
      end
    end
    if least == 0 then
      return up and "up" or "down"
    end
  end
  return x < enemy.x and "left" or "right"
end

---@return Direction? direction Nil if it is hemmed in.
function Roaming.choose(state, params, enemy)
  if not enemy.floor then
    return enemy.heading
  end
  local up, down = Tower.ladder_from(state, enemy, "up", 0), Tower.ladder_from(state, enemy, "down", 0)
  local plain_floor = not up and not down and DX[enemy.heading] ~= 0
  if plain_floor and can_walk(state, params, enemy, enemy.heading) and math.random() >= params.alertness then
    return enemy.heading
  end

  local can_go = {
    up = enemy.heading ~= "down" and up, -- never straight back along the ladder that it came by
    down = enemy.heading ~= "up" and down,
    left = can_walk(state, params, enemy, "left"),
    right = can_walk(state, params, enemy, "right"),
  }
  local prey = math.random() < params.chase and prey_of(state, enemy)
  local chasing = prey and towards(state, enemy, prey)
  if chasing and can_go[chasing] then
    return chasing
  end
  local back, onward = OPPOSITE[enemy.heading], {}
  for _, direction in ipairs(Grid.DIRECTIONS) do
    if can_go[direction] and direction ~= back then
      table.insert(onward, direction)
    end
  end
  return List.pick(onward) or (can_go[back] and back or nil)
end

return Roaming
