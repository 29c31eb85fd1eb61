-- How a ship flies: straight where it points, with no inertia, and never out of the cube.

local Vec3 = require("lib.vec3")

local Ship = {}

---@class Ship: Vec3, Mortal
---@field yaw number Radians to the right of +z, from -pi to pi.
---@field pitch number Radians above the horizon.
---@field forward Vec3 The direction that those two give.
---@field turning number Trails the stick, from -1 (left) to 1 (right). The view banks the ship by it.
---@field turning_back boolean It came too near a face, and does not answer the stick.
---@field shield integer
---@field loaded_at integer The first tick at which it can fire.

local CENTRE = { x = 0, y = 0, z = 0 }

local function wrap(angle)
  return (angle + math.pi) % (2 * math.pi) - math.pi
end

---@param ship Ship
---@param yaw number
---@param pitch number
function Ship.face(ship, yaw, pitch, params)
  ship.yaw, ship.pitch = wrap(yaw), math.clamp(pitch, -params.steepest, params.steepest)
  ship.forward = Vec3.direction(ship.yaw, ship.pitch)
end

---Units a tick for whoever holds a seat.
---@param seat integer
---@return number
function Ship.speed(seat, match)
  return match.seats[seat].human and match.params.person_speed or match.params.npc_speed
end

---The angles through which a ship would have to turn to face a point.
---@param ship Ship
---@param point Vec3
---@return number right
---@return number up
function Ship.angles_to(ship, point)
  local yaw, pitch = Vec3.bearing(ship, point)
  return wrap(yaw - ship.yaw), pitch - ship.pitch
end

---Turns a ship for one tick.
---@param ship Ship
---@param right number From -1 to 1.
---@param up number From -1 to 1.
function Ship.steer(ship, right, up, params)
  ship.turning = ship.turning + math.clamp(right - ship.turning, -0.125, 0.125)
  if right ~= 0 or up ~= 0 then
    Ship.face(ship, ship.yaw + right * params.turn, ship.pitch + up * params.turn, params)
  end
end

---Whether a ship is heading for one of the cube's faces, with only just the room to turn.
---@param ship Ship
---@param speed number
---@return boolean
function Ship.is_leaving(ship, speed, params)
  local room = math.min(1.5 * speed / params.turn, params.size / 4)
  local forward = ship.forward
  local x, y, z = ship.x + forward.x * room, ship.y + forward.y * room, ship.z + forward.z * room
  return math.max(math.abs(x), math.abs(y), math.abs(z)) > params.size / 2
end

---Turns a ship towards the centre for one tick. Its pilot has it back once it faces roughly that way.
---@param ship Ship
function Ship.turn_back(ship, params)
  local right, up = Ship.angles_to(ship, CENTRE)
  Ship.steer(ship, math.clamp(right / params.turn, -1, 1), math.clamp(up / params.turn, -1, 1), params)
  ship.turning_back = math.max(math.abs(right), math.abs(up)) > math.pi / 3
end

---Moves a ship forward. One that could not turn in time slides along the face.
---@param ship Ship
---@param distance number
function Ship.advance(ship, distance, params)
  local half = params.size / 2
  Vec3.move(ship, ship.forward, distance)
  ship.x, ship.y, ship.z =
    math.clamp(ship.x, -half, half), math.clamp(ship.y, -half, half), math.clamp(ship.z, -half, half)
end

---Starts a seat's next ship at a random place, facing the centre.
---@param seat integer
function Ship.launch(state, seat, match)
  local ship, params = state.players[seat], match.params
  ship.x, ship.y, ship.z = 0, 0, 0
  Vec3.move(ship, Vec3.random_direction(), params.launch_distance * params.size / 2)
  local yaw, pitch = Vec3.bearing(ship, CENTRE)
  Ship.face(ship, yaw, pitch, params)
  ship.turning, ship.turning_back, ship.shield, ship.loaded_at = 0, false, params.shield, match.tick
end

return Ship
