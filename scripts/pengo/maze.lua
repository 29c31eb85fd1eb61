-- The ice is the walls of a perfect maze: one way, and only one, leads from any open cell to any other.

local Grid = require("lib.grid")
local List = require("lib.list")

local Maze = {}

-- The directions in which the next junction, two cells on, is still ice.
local function unvisited(grid, ice, junction)
  local directions = {}
  for _, direction in ipairs(Grid.DIRECTIONS) do
    local between = grid.next[direction][junction]
    if between and ice[grid.next[direction][between]] then
      table.insert(directions, direction)
    end
  end
  return directions
end

---Carves a maze by a randomised depth-first walk over the junctions, which are the cells at even coordinates.
---@param grid Grid
---@return boolean[] ice By cell.
function Maze.generate(grid)
  local ice = table.create(grid.count, true)
  local middle = 2 * math.floor((grid.size + 1) / 4) -- junction 4 of 0 to 7, on 15 cells
  local trail = { Grid.cell(grid, middle, middle) }
  ice[trail[1]] = false
  while trail[1] do
    local junction = trail[#trail]
    local direction = List.pick(unvisited(grid, ice, junction))
    if direction then
      local between = grid.next[direction][junction]
      local reached = grid.next[direction][between]
      ice[between], ice[reached] = false, false
      table.insert(trail, reached)
    else
      table.remove(trail)
    end
  end
  return ice
end

return Maze
