-- Snake: steer freely, eat to grow, and let your rivals run into you.

local Body = require("body")
local Danger = require("danger")
local Food = require("food")
local List = require("lib.list")
local Lives = require("lib.lives")
local Snake = require("snake")

local Game = {
  title = "Snake",
  about = "Steer with Left and Right, and eat to grow. You crash on the wall, on a rival's body and on the back half "
    .. "of your own, but heads and necks pass over each other. A piece of food is worth 1 point, and a rival who "
    .. "runs into you 100: grow long, cut them off, and eat what is left.",
  tick_rate = 60,
  seats = { default = 8, min = 2, max = 64 },
  buttons = { "left", "right" },
  duration = 180,
  params = require("params"),
  events = {
    hatch = {},
    eat = {},
    kill = { text = "{seat} cut off {target}", drama = 0.7, death = true },
    crash = { text = "{target} hit the wall", drama = 0.4, death = true },
    tangle = { text = "{target} bit their own tail", drama = 0.4, death = true },
  },
}

-- The ticks for which a snake's list of nearby bodies is good.
local WATCH_TICKS = 12

local function move_snakes(state, match)
  local speed, cos, sin = match.params.speed, math.cos(match.params.turn), math.sin(match.params.turn)
  for seat, snake in ipairs(state.players) do
    if snake.alive then
      local input = match.seats[seat].input
      if input.left then
        snake.dx, snake.dy = snake.dx * cos + snake.dy * sin, snake.dy * cos - snake.dx * sin
      end
      if input.right then
        snake.dx, snake.dy = snake.dx * cos - snake.dy * sin, snake.dy * cos + snake.dx * sin
      end
      snake.x, snake.y = snake.x + snake.dx * speed, snake.y + snake.dy * speed
      Body.push(snake.body, snake.x, snake.y, speed, snake.length)
    end
  end
end

local function eat_food(state, match)
  for _, bite in ipairs(Food.take_touched(state.food, state.players, match.params.radius)) do
    local snake, piece = state.players[bite.seat], bite.piece
    snake.length = snake.length + match.params.growth * piece.radius
    match.score(bite.seat, match.params.food_points)
    match.emit("eat", { seat = bite.seat, x = piece.x, y = piece.y })
  end
end

-- Nearly every body is far from nearly every head. Finding the few that are not, now and then, saves most of the work.
local function watch_nearby_bodies(state, match)
  for seat, snake in ipairs(state.players) do
    if match.tick > snake.watched_until and snake.alive then
      local ticks = math.min(WATCH_TICKS, match.params.neck)
      snake.nearby, snake.watched_until = Danger.ahead(state, seat, ticks, 0, match.params), match.tick + ticks
    end
  end
end

---What kills a snake where it now is, if anything does.
---@return string? kind The event to emit.
---@return integer? killer
local function cause_of_death(state, seat, snake, match)
  local x, y, kind, killers = snake.x, snake.y, nil, nil
  if x < 0 or x > state.width or y < 0 or y > state.height then
    return "crash"
  end
  for _, other in ipairs(snake.nearby) do
    if Danger.kills(state, seat, other, x, y, 0, 0, match.params) and Lives.can_be_hit(snake, match) then
      if other == seat then
        kind = "tangle"
      else
        killers = killers or {}
        table.insert(killers, other)
      end
    end
  end
  return killers and "kill" or kind, killers and List.pick(killers)
end

-- Every snake is judged before any dies, so two can kill each other.
local function crash_snakes(state, match)
  local victims = {}
  for seat, snake in ipairs(state.players) do
    if snake.alive then
      local kind, killer = cause_of_death(state, seat, snake, match)
      if kind then
        table.insert(victims, seat)
        match.emit(kind, { seat = killer, target = seat, x = math.round(snake.x), y = math.round(snake.y) })
      end
      if killer then
        match.score(killer, match.params.kill_points)
      end
    end
  end
  for _, seat in ipairs(victims) do
    Lives.lose(state.players[seat], seat, match)
  end
end

local function turn_dead_into_food(state, match)
  for _, snake in ipairs(state.players) do
    if not snake.alive and match.tick >= snake.died_at + match.params.flash then
      Snake.turn_into_food(state, snake, match.params)
    end
  end
end

local function replace_food(state, match)
  for _ = #state.food + 1, math.round(match.params.food * state.area) do
    Food.add(state, math.random(0, state.width), math.random(0, state.height), match.params)
  end
end

function Game.init(match)
  local params = match.params
  local area = math.max(1, params.seats / params.crowd)
  local state = {
    area = area, -- in fields of the standard size
    width = math.round(params.width * math.sqrt(area)),
    height = math.round(params.height * math.sqrt(area)),
    players = {},
    food = {},
  }
  replace_food(state, match)
  return state
end

-- A new holder gets a new snake, and the last holder's is left behind as food.
function Game.join(state, seat, match)
  state.players[seat] = state.players[seat] or { body = Body.new(), bookmark = 1 }
  Lives.start(state.players[seat], match)
  Snake.hatch(state, seat, match)
end

function Game.tick(state, match)
  move_snakes(state, match)
  eat_food(state, match)
  watch_nearby_bodies(state, match)
  crash_snakes(state, match)
  turn_dead_into_food(state, match)
  Lives.respawn(state, match, Snake.hatch)
  replace_food(state, match)
end

return Game
