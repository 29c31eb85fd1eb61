-- Arranges snakes and food for the rule tests.

local Body = require("body")
local Food = require("food")

local Helpers = {}

---Options for a test with two snakes, no food unless it asks for some, and any other parameters given.
---@param params table?
function Helpers.duel(params)
  local all = { seats = 2, food = 0 }
  for name, value in pairs(params or {}) do
    all[name] = value
  end
  return { params = all }
end

---Lays a seat's snake out straight, with its head at (x, y), and ends its invincibility.
---@param angle number
---@param length integer
---@return Snake
function Helpers.lay(t, seat, x, y, angle, length)
  local snake, speed = t.state.players[seat], t.match.params.speed
  snake.dx, snake.dy = math.cos(angle), math.sin(angle)
  snake.x, snake.y = x - snake.dx * speed * length, y - snake.dy * speed * length
  snake.body, snake.length, snake.safe_until = Body.new(), length, 0
  for _ = 1, length do
    snake.x, snake.y = snake.x + snake.dx * speed, snake.y + snake.dy * speed
    Body.push(snake.body, snake.x, snake.y, speed, length)
  end
  for _, other in ipairs(t.state.players) do
    other.watched_until = 0
  end
  return snake
end

---Puts a piece of food of a given radius on the field.
---@return Piece
function Helpers.serve(t, x, y, radius)
  local piece = Food.add(t.state, x, y, t.match.params)
  piece.radius = radius
  return piece
end

return Helpers
