-- Arranges ships for the rule tests.

local Ship = require("ship")

local Helpers = {}

Helpers.DUEL = { params = { seats = 2 } }

---Puts a seat's ship somewhere, level and facing `yaw`, and ends its invincibility.
---@param yaw number
---@return Ship
function Helpers.put(t, seat, x, y, z, yaw)
  local ship = t.state.players[seat]
  ship.x, ship.y, ship.z, ship.safe_until = x, y, z, 0
  Ship.face(ship, yaw, 0, t.match.params)
  return ship
end

---Arranges for a shot of `seat`'s to pass through `target`'s ship in the next tick.
---@param seat integer
---@param target integer
function Helpers.aim(t, seat, target)
  local ship = t.state.players[target]
  ship.x, ship.y, ship.z = 0, 0, 0
  t.state.shots_fired = t.state.shots_fired + 1
  local shot =
    { id = t.state.shots_fired, seat = seat, x = 0, y = -40, z = 0, forward = { x = 0, y = 1, z = 0 }, range = 60 }
  table.insert(t.state.shots, shot)
end

---Takes the last point off a ship's shield with a shot of `seat`'s, in one tick.
function Helpers.destroy(t, seat, target)
  t.state.players[target].shield, t.state.players[target].safe_until = 1, 0
  Helpers.aim(t, seat, target)
  t.step()
end

---The nodes of this tick's picture whose fields have the given values.
---@param fields table
---@return table[]
function Helpers.drawn(t, fields)
  local found = {}
  for _, node in ipairs(t.drawn()) do
    local matches = true
    for name, value in pairs(fields) do
      matches = matches and node[name] == value
    end
    if matches then
      table.insert(found, node)
    end
  end
  return found
end

return Helpers
