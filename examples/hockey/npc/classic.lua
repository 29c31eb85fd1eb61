-- Whoever in the team is nearest to the puck goes for it, the hindmost of the rest keeps goal, and the others get free.

local Rink = require("rink")

local THINK_TICKS = 3
local SHOOTING_RANGE = 260

-- The team's member with the least of some measure.
local function least(state, match, team, measure)
  local best, lowest = nil, math.huge
  for seat, skater in ipairs(state.skaters) do
    if match.seats[seat].team == team and measure(skater, seat) < lowest then
      best, lowest = seat, measure(skater, seat)
    end
  end
  return best
end

local function place_without_puck(state, seat, match)
  local puck, team = state.puck, match.seats[seat].team
  local attack = Rink.attack(team)
  local chaser = least(state, match, team, function(skater)
    return Rink.distance(skater, puck)
  end)
  local keeper = least(state, match, team, function(skater, other)
    return other == chaser and math.huge or skater.x * attack
  end)
  if seat == chaser then
    return puck.x + 4 * puck.vx, puck.y + 4 * puck.vy
  elseif seat == keeper then
    return -attack * (Rink.END - 50), puck.y / 4
  end
  return puck.x + attack * 70, puck.y > 0 and -70 or 70
end

local function faces_goal(skater, attack, params)
  local ahead = Rink.END - skater.x * attack
  local crossing = skater.y + ahead * attack * math.tan(skater.angle)
  return math.cos(skater.angle) * attack > 0 and ahead < SHOOTING_RANGE and math.abs(crossing) < params.goal / 2
end

return function(seat, match)
  local attack, aim = Rink.attack(match.seats[seat].team), 0

  return function(state)
    local skater, x, y = state.skaters[seat], attack * Rink.END, aim * match.params.goal
    local carrying = state.puck.carrier == seat
    if not carrying then
      aim = (math.random() - 0.5) * 0.8
      x, y = place_without_puck(state, seat, match)
    end
    -- It allows for its glide, and takes the nearest of the eight directions.
    local dx, dy = x - skater.x - 4 * skater.vx, y - skater.y - 4 * skater.vy
    local slack = math.max(8, 0.4 * math.abs(dx), 0.4 * math.abs(dy))
    local action = carrying and faces_goal(skater, attack, match.params)
    return { left = dx < -slack, right = dx > slack, up = dy < -slack, down = dy > slack, action = action }, THINK_TICKS
  end
end
