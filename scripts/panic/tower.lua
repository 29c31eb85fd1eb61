-- The shape of a stage: its floors, which count from 1 on the ground, and the ladders between them.
--
-- Everyone's `x` is their middle and `y` their feet, in the scene's pixels. `floor` is nil off a floor.

local List = require("lib.list")

local Tower = {}

local CELL, HALF = 32, 16
Tower.CELL, Tower.HALF = CELL, HALF
local HEADROOM = 80 -- pixels above the top floor

---@return number
function Tower.width(params)
  return params.columns * CELL
end

---Pixels from one floor to the next.
---@return number
function Tower.storey(params)
  return params.floor_gap * CELL
end

---The height of a floor's surface.
---@return number
function Tower.floor_y(params, floor)
  return HEADROOM + (params.floors - floor) * params.floor_gap * CELL
end

---The floor whose surface is within `range` pixels of a height, if there is one.
---@return integer?
function Tower.floor_near(params, y, range)
  local floor = params.floors - math.floor((y - HEADROOM) / (params.floor_gap * CELL) + 0.5)
  return math.abs(Tower.floor_y(params, floor) - y) <= range and floor or nil
end

---Whether something one cell wide stays within a floor's ends.
---@return boolean
function Tower.fits(params, x)
  return x >= HALF and x <= params.columns * CELL - HALF
end

---@return number
function Tower.nearest_half_cell(x)
  return math.floor(x / HALF + 0.5) * HALF
end

---Stands someone on a floor.
function Tower.stand(params, someone, floor, x)
  someone.floor, someone.x, someone.y = floor, x, Tower.floor_y(params, floor)
end

---@class Ladder
---@field x number
---@field floor integer The one at its foot.
---@field foot number
---@field top number

---Ladders in columns chosen by chance, the same number between each floor and the next.
---@return Ladder[]
function Tower.build_ladders(params)
  local ladders = {}
  for floor = 1, params.floors - 1 do
    local columns = {}
    for column = 1, params.columns - 2, 2 do
      table.insert(columns, column)
    end
    List.shuffle(columns)
    for index = 1, params.ladders do
      local foot, top = Tower.floor_y(params, floor), Tower.floor_y(params, floor + 1)
      table.insert(ladders, { x = columns[index] * CELL + HALF, floor = floor, foot = foot, top = top })
    end
  end
  return ladders
end

---A ladder within `range` pixels that leads on in a direction from where someone is.
---@param direction "up"|"down"
---@return Ladder?
function Tower.ladder_from(state, someone, direction, range)
  local y = someone.y + (direction == "up" and -0.5 or 0.5)
  for _, ladder in ipairs(state.ladders) do
    if math.abs(ladder.x - someone.x) <= range and y > ladder.top and y < ladder.foot then
      return ladder
    end
  end
  return nil
end

return Tower
