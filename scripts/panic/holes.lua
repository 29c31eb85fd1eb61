-- Holes in the floors: where they are, where they may be, and falling through them.

local Tower = require("tower")

local Holes = {}

local CELL = Tower.CELL

---@class Hole
---@field floor integer
---@field x number Its middle. It is one cell wide.
---@field depth integer Digs so far.
---@field occupied boolean Whether it holds an enemy.
---@field secure boolean Whether it was finished when that enemy fell in.

---The hole on a floor whose middle is within `range` pixels of `x`.
---@return Hole?
function Holes.near(state, floor, x, range)
  for _, hole in ipairs(state.holes) do
    if hole.floor == floor and math.abs(hole.x - x) <= range then
      return hole
    end
  end
  return nil
end

---@param hole Hole?
---@return boolean
function Holes.is_finished(params, hole)
  return hole ~= nil and hole.depth >= params.digs
end

---A player drops through a finished, empty hole. Any other stops them.
---@param hole Hole?
---@return boolean
function Holes.is_open(params, hole)
  return hole ~= nil and hole.depth >= params.digs and not hole.occupied
end

---Whether a hole may be started at a place, or the one there be dug on.
---@return boolean
function Holes.may_dig(state, params, floor, x)
  if floor == 1 or not Tower.fits(params, x) then
    return false
  end
  for _, ladder in ipairs(state.ladders) do
    if math.abs(ladder.x - x) < CELL and (ladder.floor == floor or ladder.floor == floor - 1) then
      return false
    end
  end
  for _, hole in ipairs(state.holes) do
    local too_close = hole.x ~= x and math.abs(hole.x - x) - CELL <= params.hole_gap
    if hole.floor == floor and (too_close or (hole.x == x and hole.occupied)) then
      return false
    end
  end
  return true
end

---Starts a fall to the floor below. `someone.fall.floors` counts the floors of one unbroken fall.
function Holes.drop(match, someone, x)
  local fall = someone.fall or { floors = 0 }
  fall.floors, fall.to = fall.floors + 1, someone.floor - 1
  fall.ticks = math.max(1, math.floor(match.params.fall_time * match.tick_rate + 0.5))
  someone.fall, someone.floor, someone.x = fall, nil, x
end

---Carries a fall on by one tick.
---@return boolean reached Whether it has reached a floor. The caller ends the fall, or drops them again.
function Holes.fall(match, someone)
  local fall = someone.fall
  someone.y = someone.y + (Tower.floor_y(match.params, fall.to) - someone.y) / fall.ticks
  fall.ticks = fall.ticks - 1
  if fall.ticks == 0 then
    Tower.stand(match.params, someone, fall.to, someone.x)
  end
  return fall.ticks == 0
end

return Holes
