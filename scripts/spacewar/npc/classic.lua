-- Chases the nearest rival, and fires whenever it is roughly ahead.

local Pilot = require("pilot")
local Vec3 = require("lib.vec3")

return function(seat, match)
  local pilot = Pilot.new()

  return function(state)
    local ship, params = state.players[seat], match.params
    local rival = ship.alive
      and Pilot.choose_rival(state, seat, function(other)
        return Vec3.distance(ship, other)
      end)
    if not rival then
      return Pilot.hold(nil, match)
    end

    local buttons, miss = Pilot.pursue(pilot, ship, rival, match)
    buttons.action = miss < 2 * params.ship_radius and Vec3.distance(ship, rival) < 0.7 * params.shot_range
    return Pilot.hold(buttons, match)
  end
end
