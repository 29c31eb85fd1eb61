-- Heads for the nearest food, and swerves when something is just ahead. It does not think about where rivals are going.

local Food = require("food")
local Steering = require("steering")

return function(seat, match)
  local outlook = { beats = 4, margin = 2, foresight = false }

  return function(state)
    local snake, params = state.players[seat], match.params
    if not snake.alive then
      return Steering.hold(0, match)
    end

    local meal = Food.cheapest(state.food, snake.x, snake.y, function(piece, distance)
      return Steering.journey(state, snake, piece, distance, params)
    end)
    local turn, beats = Steering.toward(snake, meal or Steering.middle(state), params)

    outlook.snake = snake
    Steering.look(outlook, state, params)
    local safest = Steering.safe_beats(outlook, state, turn, beats, params)
    for swerve = -1, 1 do
      if safest == outlook.beats then
        break
      end
      local safe = Steering.safe_beats(outlook, state, swerve, outlook.beats, params)
      if safe > safest then
        turn, safest = swerve, safe
      end
    end
    return Steering.hold(turn, match)
  end
end
