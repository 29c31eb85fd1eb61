-- What both NPCs know about flying: how to line up on a point, and when to break off and come round again.

local List = require("lib.list")
local Ship = require("ship")
local Vec3 = require("lib.vec3")

local Pilot = {}

---NPCs decide once a beat, all on the same tick, because each tick on which any of them thinks has a cost.
Pilot.BEAT = 3

-- Breaking off is a swerve and then a straight run, which ends as soon as there is room for another pass.
local SWERVE_TICKS, LONGEST_RUN = 15, 72

---@class Pilot
---@field broke_off_at integer? When it broke off its attack, if it has.
---@field swerve table The buttons that it then held.

---@return Pilot
function Pilot.new()
  return { swerve = {} }
end

---An NPC's answer: hold some buttons until the next beat.
---@param buttons table?
---@return table? buttons
---@return integer ticks
function Pilot.hold(buttons, match)
  return buttons, Pilot.BEAT - match.tick % Pilot.BEAT
end

---The living rival with the lowest cost.
---@param seat integer
---@param cost fun(rival: Ship, rival_seat: integer): number
---@return Ship? rival
---@return integer? rival_seat
function Pilot.choose_rival(state, seat, cost)
  local best, best_cost = nil, math.huge
  for rival_seat, rival in ipairs(state.players) do
    local rival_cost = rival_seat ~= seat and rival.alive and cost(rival, rival_seat) or math.huge
    if rival_cost < best_cost then
      best, best_cost = rival_seat, rival_cost
    end
  end
  return state.players[best], best
end

---Where to aim so that a shot meets a rival who keeps going straight.
---@param ship Ship
---@param rival Ship
---@param rival_speed number
---@return Vec3
function Pilot.lead(ship, rival, rival_speed, params)
  return Vec3.along(rival, rival.forward, rival_speed * Vec3.distance(ship, rival) / params.shot_speed)
end

local function break_off(pilot, match)
  pilot.broke_off_at = match.tick
  pilot.swerve = { [List.pick({ "left", "right" })] = true, [List.pick({ "up", "down" })] = true }
end

---The buttons that turn a ship towards a point. The pilot breaks off rather than fly into it, or orbit one that lies
---inside the ship's turning circle.
---@param pilot Pilot
---@param ship Ship
---@param point Vec3
---@return table buttons
---@return number miss By how many units a shot fired now would miss the point, roughly.
function Pilot.pursue(pilot, ship, point, match)
  local params, right, up = match.params, Ship.angles_to(ship, point)
  local distance, off = Vec3.distance(ship, point), math.sqrt((right * math.cos(ship.pitch)) ^ 2 + up ^ 2)
  local miss = off < 1 and off * distance or math.huge
  local circle = math.min(params.npc_speed / params.turn, params.size / 12)
  if not pilot.broke_off_at and distance < (off > 1 and 1.5 or 1) * circle then
    break_off(pilot, match)
  end

  if pilot.broke_off_at then
    local ticks = match.tick - pilot.broke_off_at
    if ticks < SWERVE_TICKS then
      return table.clone(pilot.swerve), miss
    elseif ticks < LONGEST_RUN and distance < 2.5 * circle then
      return {}, miss
    end
    pilot.broke_off_at = nil
  end
  -- An angle of less than half a beat's turn is left alone, or the ship would swing from side to side.
  local slack = 0.55 * params.turn * Pilot.BEAT
  return { left = right < -slack, right = right > slack, up = up < -slack, down = up > slack }, miss
end

return Pilot
