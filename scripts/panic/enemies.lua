-- Enemies: they roam, get stuck in holes, climb out or are dropped, and kill on touch.

local Grid = require("lib.grid")
local Holes = require("holes")
local List = require("lib.list")
local Lives = require("lib.lives")
local Roaming = require("roaming")
local Tower = require("tower")

local Enemies = {}

---@class Enemy
---@field id integer
---@field color "yellow"|"pink"|"blue"
---@field heading Direction
---@field to_go number Pixels to the next half cell.
---@field escapes_at integer? Set while it is in a hole.
---@field fall table? Set while it falls.
---@field seat integer? Who dropped it.
---@field wakes_at integer It is still and harmless until this tick.

local FATAL_FALL = { yellow = "yellow_fall", pink = "pink_fall", blue = "blue_fall" }

---The floors that an enemy must fall, at once, to die.
---@param enemy Enemy
---@return integer
function Enemies.fatal_fall(params, enemy)
  return params[FATAL_FALL[enemy.color]]
end

---Adds an enemy, which takes a moment to wake.
---@return Enemy
function Enemies.add(state, match, color, floor, x)
  state.enemies_made = state.enemies_made + 1
  local enemy = { id = state.enemies_made, color = color, heading = List.pick({ "left", "right" }), to_go = 0 }
  enemy.wakes_at = match.tick + match.params.daze_time
  Tower.stand(match.params, enemy, floor, x)
  table.insert(state.enemies, enemy)
  return enemy
end

---The enemy that a hole holds.
---@param hole Hole
---@return Enemy?
function Enemies.in_hole(state, hole)
  for _, enemy in ipairs(state.enemies) do
    if enemy.escapes_at and enemy.floor == hole.floor and enemy.x == hole.x then
      return enemy
    end
  end
  return nil
end

---Drops the enemy out of a hole that a seat has just filled to the top.
function Enemies.drop(state, match, hole, seat)
  local enemy = assert(Enemies.in_hole(state, hole))
  enemy.escapes_at, enemy.seat = nil, seat
  Holes.drop(match, enemy, hole.x)
  match.emit("drop", { seat = seat, x = enemy.x, y = enemy.y })
end

-- At each floor it falls on through a finished hole, or lands. One that lives is dazed.
local function reach_floor(state, match, enemy)
  local params = match.params
  if Holes.is_finished(params, Holes.near(state, enemy.floor, enemy.x, 0)) then
    Holes.drop(match, enemy, enemy.x)
    return
  end
  local event = { seat = enemy.seat, color = enemy.color, x = enemy.x, y = enemy.y }
  if enemy.fall.floors >= Enemies.fatal_fall(params, enemy) then
    List.remove(state.enemies, enemy)
    if enemy.seat then
      match.score(enemy.seat, params[enemy.color .. "_points"])
    end
    match.emit("kill", event)
  else
    enemy.fall, enemy.seat, enemy.wakes_at = nil, nil, match.tick + params.daze_time
    match.emit("bounce", event)
  end
end

local function get_stuck(match, enemy, hole)
  local params = match.params
  hole.occupied, hole.secure = true, Holes.is_finished(params, hole)
  enemy.escapes_at = match.tick + (hole.secure and params.escape_time or params.shallow_escape_time)
  match.emit("trap", { color = enemy.color, x = enemy.x, y = enemy.y })
end

-- It pulls the hole shut behind it.
local function climb_out(state, match, enemy)
  List.remove(state.holes, Holes.near(state, enemy.floor, enemy.x, 0))
  enemy.escapes_at = nil
  match.emit("escape", { color = enemy.color, x = enemy.x, y = enemy.y })
end

local function roam(state, match, enemy)
  local params = match.params
  if enemy.to_go == 0 then
    local hole = Holes.near(state, enemy.floor, enemy.x, 0)
    if hole and not hole.occupied then
      return get_stuck(match, enemy, hole)
    end
    local heading = Roaming.choose(state, params, enemy)
    if not heading then
      return
    end
    enemy.heading, enemy.to_go = heading, Tower.HALF
  end
  local step = math.min(params.enemy_speed, enemy.to_go)
  enemy.x, enemy.y = enemy.x + Grid.DX[enemy.heading] * step, enemy.y + Grid.DY[enemy.heading] * step
  enemy.to_go = enemy.to_go - step
  if Grid.DY[enemy.heading] ~= 0 then
    enemy.floor = Tower.floor_near(params, enemy.y, 0)
  end
end

function Enemies.move(state, match)
  for index = #state.enemies, 1, -1 do
    local enemy = state.enemies[index]
    if enemy.fall then
      if Holes.fall(match, enemy) then
        reach_floor(state, match, enemy)
      end
    elseif enemy.escapes_at then
      if match.tick >= enemy.escapes_at then
        climb_out(state, match, enemy)
      end
    elseif match.tick >= enemy.wakes_at then
      roam(state, match, enemy)
    end
  end
end

---An enemy that is up and about kills the players that it touches.
function Enemies.bite(state, match)
  local range = match.params.touch_range
  for _, enemy in ipairs(state.enemies) do
    if not enemy.fall and not enemy.escapes_at and match.tick >= enemy.wakes_at then
      for seat, player in ipairs(state.players) do
        local touches = math.abs(player.x - enemy.x) < range and math.abs(player.y - enemy.y) < range
        if touches and Lives.can_be_hit(player, match) then
          Lives.lose(player, seat, match)
          match.emit("caught", { target = seat, color = enemy.color, x = player.x, y = player.y })
        end
      end
    end
  end
end

return Enemies
