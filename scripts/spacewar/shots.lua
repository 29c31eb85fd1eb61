-- The shots in flight.

local Lives = require("lib.lives")
local Vec3 = require("lib.vec3")

local Shots = {}

---@class Shot: Vec3
---@field id integer Counts up through the match.
---@field seat integer Who fired it.
---@field forward Vec3
---@field range number How much further it can fly.

---Fires a shot straight ahead of a seat's ship.
---@param seat integer
function Shots.fire(state, seat, params)
  local ship = state.players[seat]
  state.shots_fired = state.shots_fired + 1
  table.insert(state.shots, {
    id = state.shots_fired,
    seat = seat,
    x = ship.x,
    y = ship.y,
    z = ship.z,
    forward = table.clone(ship.forward),
    range = params.shot_range,
  })
end

---Removes a seat's shots, so that they cannot score for its next holder.
---@param seat integer
function Shots.cancel(state, seat)
  for index = #state.shots, 1, -1 do
    if state.shots[index].seat == seat then
      table.remove(state.shots, index)
    end
  end
end

-- The whole of a tick's path is tested, or a fast shot could jump over a ship.
local function first_in_path(state, shot, length, match)
  local first, radius = nil, match.params.ship_radius
  for seat, ship in ipairs(state.players) do
    local is_near = math.abs(ship.x - shot.x) + math.abs(ship.z - shot.z) < 2 * (length + radius)
    if is_near and seat ~= shot.seat and Lives.can_be_hit(ship, match) then
      local distance = Vec3.ray_to_sphere(shot, shot.forward, ship, radius) or math.huge
      if distance < length or (distance == length and math.random(2) == 1) then
        first, length = seat, distance
      end
    end
  end
  return first
end

---Moves every shot, and removes those that hit a ship or reach the end of their range.
---@return table<integer, integer[]> shooters For each seat that was hit, the seats whose shots hit it.
function Shots.fly(state, match)
  local shooters = {}
  for index = #state.shots, 1, -1 do
    local shot = state.shots[index]
    local length = math.min(match.params.shot_speed, shot.range)
    local target = first_in_path(state, shot, length, match)
    Vec3.move(shot, shot.forward, length)
    shot.range = shot.range - length
    if target then
      shooters[target] = shooters[target] or {}
      table.insert(shooters[target], shot.seat)
    end
    if target or shot.range <= 0 then
      table.remove(state.shots, index)
    end
  end
  return shooters
end

return Shots
