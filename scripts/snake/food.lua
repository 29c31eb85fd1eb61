-- The food on the field. Its list is kept in order of x, so that a search looks only at a narrow strip.

local Food = {}

---@class Piece
---@field x integer
---@field y integer
---@field radius integer
---@field color string

---No piece has a larger radius, whatever the parameters are or were.
Food.LARGEST = 10

local COLORS = { "#ff9aa8", "#ffb68a", "#ffe38a", "#d2f58c", "#94f5b4", "#8cf0f0", "#94c8ff", "#c0acff", "#f7a6f0" }

---The index of the first piece that is not to the left of `x`: one past the end if they all are.
---@param food Piece[]
---@param x number
---@param index integer Where to start looking. Any will do, and a near one is quick.
---@return integer
local function first_from(food, x, index)
  while index > 1 and (not food[index - 1] or food[index - 1].x >= x) do
    index = index - 1
  end
  while food[index] and food[index].x < x do
    index = index + 1
  end
  return index
end

---Puts a piece of random size and colour at (x, y), or as near to it as the field allows.
---@param x number
---@param y number
---@return Piece
function Food.add(state, x, y, params)
  local piece = {
    x = math.clamp(math.round(x), 0, state.width),
    y = math.clamp(math.round(y), 0, state.height),
    radius = math.random(math.min(params.food_smallest, params.food_largest), params.food_largest),
    color = COLORS[math.random(#COLORS)],
  }
  table.insert(state.food, first_from(state.food, piece.x, 1 + math.floor(#state.food * piece.x / state.width)), piece)
  return piece
end

---Takes the food that living heads touch off the field. Heads that reach a piece together each get it.
---@param food Piece[]
---@param snakes Snake[] By seat.
---@param radius number A head's.
---@return { seat: integer, piece: Piece }[] bites
function Food.take_touched(food, snakes, radius)
  local bites, strip = {}, radius + Food.LARGEST
  for seat, snake in ipairs(snakes) do
    local x, y = snake.x, snake.y
    local index = first_from(food, x - strip, snake.bookmark)
    local piece = snake.alive and food[index]
    snake.bookmark = index
    while piece and piece.x < x + strip do
      local dy = piece.y - y
      if math.abs(dy) < strip and (piece.x - x) ^ 2 + dy ^ 2 < (radius + piece.radius) ^ 2 then
        table.insert(bites, { seat = seat, piece = piece, index = index })
      end
      index = index + 1
      piece = food[index]
    end
  end

  -- Each removal moves the later pieces down by one.
  for count, bite in ipairs(bites) do
    local index = table.find(food, bite.piece, math.max(1, bite.index - count))
    if index then
      table.remove(food, index)
    end
  end
  return bites
end

---The piece that costs least to go to from a snake's head.
---@param food Piece[]
---@param snake Snake
---@param cost fun(piece: Piece, distance: number): number At least the distance; `math.huge` rules a piece out.
---@return Piece?
function Food.cheapest(food, snake, cost)
  local x, y = snake.x, snake.y
  local start, best, best_cost = first_from(food, x, snake.bookmark), nil, math.huge
  for direction = -1, 1, 2 do
    local index = direction > 0 and start or start - 1
    local piece = food[index]
    while piece and math.abs(piece.x - x) < best_cost do
      local distance = math.sqrt((piece.x - x) ^ 2 + (piece.y - y) ^ 2)
      local piece_cost = distance < best_cost and cost(piece, distance) or math.huge
      if piece_cost < best_cost then
        best, best_cost = piece, piece_cost
      end
      index = index + direction
      piece = food[index]
    end
  end
  return best
end

return Food
