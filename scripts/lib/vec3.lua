-- Points and directions in three dimensions: x goes right, y up and z forward, as in a scene.
--
-- Any table with `x`, `y` and `z` is a vector, so a ship or a shot can be passed as it is.

local Vec3 = {}

---@class Vec3
---@field x number
---@field y number
---@field z number

---@param a Vec3
---@param b Vec3
---@return number
function Vec3.distance(a, b)
  return math.sqrt((a.x - b.x) ^ 2 + (a.y - b.y) ^ 2 + (a.z - b.z) ^ 2)
end

---The point that lies `distance` from `from` in a direction.
---@param from Vec3
---@param direction Vec3 Of length 1.
---@param distance number
---@return Vec3
function Vec3.along(from, direction, distance)
  return {
    x = from.x + direction.x * distance,
    y = from.y + direction.y * distance,
    z = from.z + direction.z * distance,
  }
end

---Moves a point, in place.
---@param point Vec3
---@param direction Vec3 Of length 1.
---@param distance number
function Vec3.move(point, direction, distance)
  point.x = point.x + direction.x * distance
  point.y = point.y + direction.y * distance
  point.z = point.z + direction.z * distance
end

---The direction in which a mesh with this yaw and pitch faces.
---@param yaw number Radians to the right of +z.
---@param pitch number Radians above the horizon.
---@return Vec3
function Vec3.direction(yaw, pitch)
  local level = math.cos(pitch)
  return { x = math.sin(yaw) * level, y = math.sin(pitch), z = math.cos(yaw) * level }
end

---The yaw and pitch at which `to` is seen from `from`.
---@param from Vec3
---@param to Vec3
---@return number yaw
---@return number pitch
function Vec3.bearing(from, to)
  local x, y, z = to.x - from.x, to.y - from.y, to.z - from.z
  return math.atan2(x, z), math.atan2(y, math.sqrt(x ^ 2 + z ^ 2))
end

---How far a ray goes before it touches a sphere: 0 if it starts inside, and nil if it never does.
---@param from Vec3
---@param direction Vec3 Of length 1.
---@param centre Vec3
---@param radius number
---@return number?
function Vec3.ray_to_sphere(from, direction, centre, radius)
  local x, y, z = centre.x - from.x, centre.y - from.y, centre.z - from.z
  local outside = x ^ 2 + y ^ 2 + z ^ 2 - radius ^ 2
  local ahead = x * direction.x + y * direction.y + z * direction.z
  if outside <= 0 then
    return 0
  elseif ahead > 0 and ahead ^ 2 >= outside then
    return ahead - math.sqrt(ahead ^ 2 - outside)
  end
  return nil
end

---A direction chosen evenly from all there are.
---@return Vec3
function Vec3.random_direction()
  return Vec3.direction(math.random() * 2 * math.pi, math.asin(math.random() * 2 - 1))
end

return Vec3
