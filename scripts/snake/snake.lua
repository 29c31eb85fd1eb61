-- One snake, from hatching to its remains.

local Body = require("body")
local Food = require("food")

local Snake = {}

---@class Snake: Mortal
---@field x number Where its head is.
---@field y number
---@field dx number Its heading, as a vector of length 1.
---@field dy number
---@field length number How many points its body grows to.
---@field body Body Empty once a dead snake has turned into food.
---@field bookmark integer Its place in the list of food when it last looked.
---@field nearby integer[] The only seats whose bodies it can run into, up to the tick `watched_until`.
---@field watched_until integer

-- On a field too crowded for a clear place, the last try has to do.
local PLACES_TO_TRY = 30

---Leaves food in place of whatever body a snake has.
---@param snake Snake
function Snake.turn_into_food(state, snake, params)
  if snake.body.size > 0 then
    for age = 0, snake.body.size - 1, params.remains_spacing do
      local x, y = Body.point(snake.body, age)
      Food.add(state, x, y, params)
    end
    snake.body = Body.new()
  end
end

local function is_clear(state, x, y, clearance)
  for _, snake in ipairs(state.players) do
    if Body.touches(snake.body, x, y, clearance, 0) then
      return false
    end
  end
  return true
end

local function find_clear_place(state, clearance)
  local x, y
  for _ = 1, PLACES_TO_TRY do
    x, y = math.random(clearance, state.width - clearance), math.random(clearance, state.height - clearance)
    if is_clear(state, x, y, clearance) then
      break
    end
  end
  return x, y
end

---Starts a seat's next snake in a clear place, facing the middle of the field.
---@param seat integer
function Snake.hatch(state, seat, match)
  local snake, params = state.players[seat], match.params
  Snake.turn_into_food(state, snake, params)
  snake.x, snake.y = find_clear_place(state, params.clearance)
  snake.length, snake.nearby, snake.watched_until = params.start_length, {}, match.tick
  local angle = math.atan2(state.height / 2 - snake.y, state.width / 2 - snake.x)
  snake.dx, snake.dy = math.cos(angle), math.sin(angle)
  Body.push(snake.body, snake.x, snake.y, params.speed, snake.length)
  match.emit("hatch", { seat = seat, x = snake.x, y = snake.y })
end

return Snake
