-- Plays to win. Rivals run into long snakes, so it stays alive and eats well: it looks far ahead, allows for necks
-- turning deadly, and leaves food that another will reach first. Given the chance, it cuts across a rival's path.

local Food = require("food")
local Steering = require("steering")

-- The swerves that it considers: a turn, held for so many beats.
local SWERVES = { 1, 2, 3, 4, 6 }

local function is_contested(state, snake, piece, distance)
  for _, rival in ipairs(state.players) do
    local dx, dy = piece.x - rival.x, piece.y - rival.y
    if rival ~= snake and rival.alive and dx ^ 2 + dy ^ 2 < distance ^ 2 and dx * rival.dx + dy * rival.dy > 0 then
      return true
    end
  end
  return false
end

local function choose_meal(state, snake, params)
  return Food.cheapest(state.food, snake, function(piece, distance)
    local journey = Steering.journey(state, snake, piece, distance, params) * (1 + 1 / piece.radius)
    return is_contested(state, snake, piece, distance) and 2 * journey or journey
  end)
end

-- A point on a rival's course which the snake can cross so much sooner that its body there is deadly when they arrive.
local function choose_ambush(state, snake, params)
  local lead = (params.neck + 4) * params.speed
  for _, rival in ipairs(state.players) do
    if rival ~= snake and rival.alive then
      local ahead, right = Steering.relative(rival, snake.x, snake.y)
      if ahead > lead / 2 and ahead < 2 * lead and math.abs(right) < lead / 2 and math.abs(right) > params.radius then
        local distance = math.max(ahead, lead + math.abs(right))
        return { x = rival.x + rival.dx * distance, y = rival.y + rival.dy * distance }
      end
    end
  end
  return nil
end

-- The wanted turn if it is safe, or else the gentlest swerve that is, or else the one that lasts longest.
local function safest_turn(outlook, state, turn, beats, match)
  local safest = Steering.safe_beats(outlook, state, turn, beats, match)
  local side = turn ~= 0 and turn or 1
  for _, turning in ipairs(SWERVES) do
    for flip = 1, -1, -2 do
      if safest == outlook.beats then
        return turn
      end
      local safe = Steering.safe_beats(outlook, state, side * flip, turning, match)
      if safe > safest then
        turn, safest = side * flip, safe
      end
    end
  end
  return turn
end

return function(seat, match)
  local outlook = { seat = seat, beats = 6, margin = 2, foresight = true }

  return function(state)
    local snake, params = state.players[seat], match.params
    if not snake.alive then
      return Steering.hold(0, match)
    end

    local goal = choose_ambush(state, snake, params) or choose_meal(state, snake, params)
    local turn, beats = Steering.toward(snake, goal or Steering.middle(state), params)
    return Steering.hold(safest_turn(outlook, state, turn, beats, match), match)
  end
end
