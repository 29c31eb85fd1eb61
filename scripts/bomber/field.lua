-- What lies on bomber's field, and how far flames get through it. The rules, the NPCs and the view all ask here.

local Grid = require("lib.grid")

local Field = {}

-- The values of `state.tiles`. Those below BRICK can be walked on.
local FLOOR, MORE_REACH, MORE_BOMBS, BRICK, WALL = 0, 1, 2, 3, 4
Field.FLOOR, Field.MORE_REACH, Field.MORE_BOMBS, Field.BRICK, Field.WALL = FLOOR, MORE_REACH, MORE_BOMBS, BRICK, WALL

---The cell where a seat starts, joins and respawns.
---@param grid Grid
---@return integer
function Field.corner(grid, seat)
  local far = grid.size - 2
  return Grid.cell(grid, seat % 2 == 1 and 1 or far, seat <= 2 and 1 or far) --[[@as integer]]
end

---Each corner and its two neighbours stay clear, which leaves room to shelter from a first bomb.
---@param grid Grid
---@return boolean
function Field.is_by_corner(grid, cell)
  for seat = 1, 4 do
    if Grid.distance(grid, cell, Field.corner(grid, seat)) <= 1 then
      return true
    end
  end
  return false
end

---A new field: the outer wall, a pillar on each even-even cell, and bricks on a share of the rest.
---@param grid Grid
---@param bricks number From 0 to 1.
---@return integer[] tiles
function Field.generate(grid, bricks)
  local tiles, last = {}, grid.size - 1
  for cell = 1, grid.count do
    local column, row = grid.column[cell], grid.row[cell]
    if column == 0 or row == 0 or column == last or row == last or (column % 2 == 0 and row % 2 == 0) then
      tiles[cell] = WALL
    elseif not Field.is_by_corner(grid, cell) and math.random() < bricks then
      tiles[cell] = BRICK
    else
      tiles[cell] = FLOOR
    end
  end
  return tiles
end

---The cells that a bomb's flames cover. They stop before a wall, and on the first brick.
---@param grid Grid
---@param bomb { cell: integer, reach: integer }
---@param cells integer[] Receives them, the bomb's own first, so that a caller in a hurry can reuse one list.
---@return integer count
function Field.trace(grid, tiles, bomb, cells)
  local count = 1
  cells[1] = bomb.cell
  for _, direction in ipairs(Grid.DIRECTIONS) do
    local ahead, cell = grid.next[direction], bomb.cell
    for _ = 1, bomb.reach do
      cell = ahead[cell]
      if tiles[cell] == WALL then
        break
      end
      count = count + 1
      cells[count] = cell
      if tiles[cell] == BRICK then
        break
      end
    end
  end
  return count
end

---@return boolean
function Field.has_bomb(state, cell)
  for _, bomb in ipairs(state.bombs) do
    if bomb.cell == cell then
      return true
    end
  end
  return false
end

---How many of a seat's bombs lie on the field.
---@return integer
function Field.bombs_of(state, seat)
  local count = 0
  for _, bomb in ipairs(state.bombs) do
    if bomb.seat == seat then
      count = count + 1
    end
  end
  return count
end

return Field
