-- Goes for whoever it can score on soonest, above all a rival who is nearly finished. It aims ahead of them, and keeps
-- its gun loaded until a shot can do harm.

local Pilot = require("pilot")
local Ship = require("ship")
local Vec3 = require("lib.vec3")

-- In ticks: how long it is worth waiting for each point that a shield has lost, and to avoid changing rivals.
local PATIENCE_FOR_DAMAGE = 4
local LOYALTY = 10

local function ticks_to_hit(ship, rival, match)
  local params, distance = match.params, Vec3.distance(ship, rival)
  local right, up = Ship.angles_to(ship, rival)
  local turning = math.max(math.abs(right), math.abs(up)) / params.turn
  local closing = math.max(0, distance - params.shot_range / 2) / params.npc_speed
  return math.max(turning + closing + distance / params.shot_speed, rival.safe_until - match.tick)
end

local function has_a_shot(state, seat, match)
  local ship, params = state.players[seat], match.params
  for rival_seat, rival in ipairs(state.players) do
    if rival.alive and rival_seat ~= seat then
      local point = Pilot.lead(ship, rival, Ship.speed(rival_seat, match), params)
      local distance = Vec3.ray_to_sphere(ship, ship.forward, point, 1.6 * params.ship_radius)
      if
        distance
        and distance < params.shot_range
        and match.tick + 2 + distance / params.shot_speed >= rival.safe_until
      then
        return true
      end
    end
  end
  return false
end

return function(seat, match)
  local pilot, chased = Pilot.new(), nil

  return function(state)
    local ship, params = state.players[seat], match.params
    if not ship.alive then
      return Pilot.hold(nil, match)
    end

    local rival, rival_seat = Pilot.choose_rival(state, seat, function(other, other_seat)
      return ticks_to_hit(ship, other, match)
        + PATIENCE_FOR_DAMAGE * other.shield
        - (other_seat == chased and LOYALTY or 0)
    end)
    chased = rival_seat
    if not rival then
      return Pilot.hold(nil, match)
    end

    local buttons = Pilot.pursue(pilot, ship, Pilot.lead(ship, rival, Ship.speed(rival_seat, match), params), match)
    buttons.action = has_a_shot(state, seat, match)
    return Pilot.hold(buttons, match)
  end
end
