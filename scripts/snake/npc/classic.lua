-- Heads for the nearest food, and swerves when something is just ahead. It does not think about where rivals are going.

local Food = require("food")
local Steering = require("steering")

-- It keeps to a piece of food until it has eaten something, or for this many ticks.
local ATTENTION = 30

local function choose_meal(state, snake, params)
  return Food.cheapest(state.food, snake, function(piece, distance)
    return Steering.journey(state, snake, piece, distance, params)
  end)
end

local function safest_turn(outlook, state, turn, beats, match)
  local safest = Steering.safe_beats(outlook, state, turn, beats, match)
  for swerve = -1, 1 do
    if safest == outlook.beats then
      break
    end
    local safe = Steering.safe_beats(outlook, state, swerve, outlook.beats, match)
    if safe > safest then
      turn, safest = swerve, safe
    end
  end
  return turn
end

return function(seat, match)
  local outlook = { seat = seat, beats = 4, margin = 2, foresight = false }
  local meal, chosen_at, length_then = nil, 0, 0

  return function(state)
    local snake = state.players[seat]
    if not snake.alive then
      return Steering.hold(0, match)
    end

    if snake.length ~= length_then or match.tick >= chosen_at + ATTENTION then
      meal = choose_meal(state, snake, match.params) or Steering.middle(state)
      chosen_at, length_then = match.tick, snake.length
    end
    local turn, beats = Steering.toward(snake, meal, match.params)
    return Steering.hold(safest_turn(outlook, state, turn, beats, match), match)
  end
end
