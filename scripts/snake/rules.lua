-- Snake: steer freely, eat to grow, and let your rivals run into you.

local Body = require("body")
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

local function move_snakes(state, match)
  for seat, snake in ipairs(state.players) do
    if snake.alive then
      local input = match.seats[seat].input
      if input.left ~= input.right then
        Snake.face(snake, snake.angle + (input.right and 1 or -1) * match.params.turn)
      end
      Snake.advance(snake, match.params.speed)
    end
  end
end

-- Food goes only when everyone has eaten, so heads that reach a piece together each get it.
local function eat_food(state, match)
  local params, eaten = match.params, {}
  for seat, snake in ipairs(state.players) do
    if snake.alive then
      local before = #eaten
      Food.touching(state.food, snake.x, snake.y, params.radius, eaten)
      for index = before + 1, #eaten do
        local piece = eaten[index]
        snake.length = snake.length + params.growth * piece.radius
        match.score(seat, params.food_points)
        match.emit("eat", { seat = seat, x = piece.x, y = piece.y })
      end
    end
  end
  for _, piece in ipairs(eaten) do
    Food.remove(state.food, piece)
  end
end

---What kills a snake where it now is, if anything does.
---@return string? kind The event to emit.
---@return integer? killer
local function cause_of_death(state, snake, match)
  local x, y, params = snake.x, snake.y, match.params
  if x < 0 or x > state.width or y < 0 or y > state.height then
    return "crash"
  elseif Lives.is_invincible(snake, match) then
    return nil
  end

  local radius, neck, killers = params.radius, params.neck, nil
  for seat, rival in ipairs(state.players) do
    if rival.alive and rival ~= snake and Body.touches(rival.body, x, y, 2 * radius, neck) then
      killers = killers or {}
      table.insert(killers, seat)
    end
  end
  if killers then
    return "kill", List.pick(killers)
  elseif Body.touches(snake.body, x, y, radius, math.max(neck, Body.middle(snake.body))) then
    return "tangle"
  end
end

-- Every snake is judged before any dies, so two can kill each other.
local function crash_snakes(state, match)
  local victims = {}
  for seat, snake in ipairs(state.players) do
    if snake.alive then
      local kind, killer = cause_of_death(state, snake, match)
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
    food_made = 0,
  }
  replace_food(state, match)
  return state
end

-- A new holder gets a new snake, and the last holder's is left behind as food.
function Game.join(state, seat, match)
  state.players[seat] = state.players[seat] or { body = Body.new() }
  Lives.start(state.players[seat], match)
  Snake.hatch(state, seat, match)
end

function Game.tick(state, match)
  move_snakes(state, match)
  eat_food(state, match)
  crash_snakes(state, match)
  turn_dead_into_food(state, match)
  Lives.respawn(state, match, Snake.hatch)
  replace_food(state, match)
end

return Game
