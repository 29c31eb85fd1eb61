-- For the view: the tower under the night sky, which stays the same all match.

local Tower = require("tower")

local Scenery = {}

local CELL = Tower.CELL
local STONE, PATCH, WINDOW, BATTLEMENT, FLOOR, GROUND, PIER = 1, 2, 3, 4, 5, 6, 7 -- the frames of art/tower.svg
local LEGEND = {}
for frame = STONE, PIER do
  LEGEND[frame] = { "tower", frame }
end

-- `row` counts from 0 at the roof. A pier stands just outside each end of the floors.
local function tile_at(params, column, row)
  local level = row % params.floor_gap
  if row < 0 then
    return BATTLEMENT
  elseif row == (params.floors - 1) * params.floor_gap then
    return GROUND
  elseif column < 0 or column >= params.columns then
    return PIER
  elseif level == 0 then
    return FLOOR
  elseif level == 1 and column % 4 == 2 * (math.floor(row / params.floor_gap) % 2) then
    return WINDOW
  end
  return (column * column + 3 * row * row + column * row) % 5 == 1 and PATCH or STONE
end

local tiles = {} -- they depend on the size alone, so they are worked out once

function Scenery.draw(scene, params)
  local last_row = (params.floors - 1) * params.floor_gap
  if not tiles[1] then
    for row = -1, last_row do
      for column = -1, params.columns do
        table.insert(tiles, tile_at(params, column, row))
      end
    end
  end
  local width, roof = Tower.width(params), Tower.floor_y(params, params.floors)
  scene.field({ x = -CELL, width = width + 2 * CELL, height = Tower.floor_y(params, 1) + CELL, background = "#171438" })
  scene.sprite({ art = "sky", x = width / 2, y = roof / 2 })
  scene.tiles({
    cells = tiles,
    columns = params.columns + 2,
    rows = last_row + 2,
    legend = LEGEND,
    x = -CELL,
    y = roof - CELL,
  })
  for floor = 1, params.floors - 1 do
    for _, x in ipairs({ -CELL / 2, width + CELL / 2 }) do
      scene.sprite({ art = "torch", x = x, y = Tower.floor_y(params, floor) - 1.3 * CELL, fps = 7 + floor % 3 })
    end
  end
end

return Scenery
