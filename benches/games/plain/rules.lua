-- Snake on a grid, written plainly and with no thought for speed, as a beginner would.

local Game = { title = "Plain", tick_rate = 24, seats = 4, buttons = { "up", "down", "left", "right" } }

local DIRECTIONS = { up = { 0, -1 }, down = { 0, 1 }, left = { -1, 0 }, right = { 1, 0 } }

local function new_snake()
  return { body = { { x = math.random(40), y = math.random(40) } }, direction = "right", length = 5 }
end

function Game.init()
  return { snakes = {}, food = {} }
end

function Game.join(state, seat)
  state.snakes[seat] = new_snake()
end

function Game.tick(state, match)
  state.food[math.random(40) .. "," .. math.random(40)] = true
  for seat, snake in pairs(state.snakes) do
    for name in pairs(DIRECTIONS) do
      if match.seats[seat].input[name] then
        snake.direction = name
      end
    end
    local step = DIRECTIONS[snake.direction]
    local head = { x = (snake.body[1].x + step[1]) % 40, y = (snake.body[1].y + step[2]) % 40 }
    table.insert(snake.body, 1, head)
    if #snake.body > snake.length then
      table.remove(snake.body)
    end
    if state.food[head.x .. "," .. head.y] then
      state.food[head.x .. "," .. head.y] = nil
      snake.length = snake.length + 2
      match.score(seat, 1)
    end
    for other_seat, other in pairs(state.snakes) do
      for _, part in pairs(other.body) do
        if other_seat ~= seat and part.x == head.x and part.y == head.y then
          match.emit("crash", { seat = other_seat, target = seat })
          state.snakes[seat] = new_snake()
        end
      end
    end
  end
end

return Game
