-- The geometry of a square field of cells, and a search over it.
--
-- A cell is one number, from 1 at the top left, row by row, so that whatever lies on a field is a plain list.
-- Columns and rows count from 0.

local Grid = {}

---@alias Direction "up"|"down"|"left"|"right"

---A cell's side, in pixels.
Grid.CELL = 32
---@type Direction[]
Grid.DIRECTIONS = { "up", "down", "left", "right" }
Grid.OPPOSITE = { up = "down", down = "up", left = "right", right = "left" }
Grid.DX = { up = 0, down = 0, left = -1, right = 1 }
Grid.DY = { up = -1, down = 1, left = 0, right = 0 }

---@class Grid
---@field size integer Cells a side.
---@field count integer
---@field column integer[] By cell.
---@field row integer[]
---@field x number[] A cell's centre, in pixels.
---@field y number[]
---@field next table<Direction, (integer|false)[]> `next.left[cell]` is that neighbour, or false at the edge.

---@param grid Grid
---@return integer|false cell False off the field.
function Grid.cell(grid, column, row)
  local size = grid.size
  return column >= 0 and column < size and row >= 0 and row < size and row * size + column + 1
end

local function build(size)
  local grid = { size = size, count = size * size, column = {}, row = {}, x = {}, y = {}, next = {} }
  for cell = 1, grid.count do
    local column, row = (cell - 1) % size, math.floor((cell - 1) / size)
    grid.column[cell], grid.row[cell] = column, row
    grid.x[cell], grid.y[cell] = (column + 0.5) * Grid.CELL, (row + 0.5) * Grid.CELL
  end
  for _, direction in ipairs(Grid.DIRECTIONS) do
    local neighbours, dx, dy = {}, Grid.DX[direction], Grid.DY[direction]
    for cell = 1, grid.count do
      neighbours[cell] = Grid.cell(grid, grid.column[cell] + dx, grid.row[cell] + dy)
    end
    grid.next[direction] = neighbours
  end
  return grid
end

local built = {}

---The grid with `size` cells a side. It never changes, so it need not be kept in the state.
---@param size integer
---@return Grid
function Grid.of(size)
  if not built[size] then
    built[size] = build(size)
  end
  return built[size]
end

---The steps between two cells, were nothing in the way.
---@param grid Grid
---@return integer
function Grid.distance(grid, a, b)
  return math.abs(grid.column[a] - grid.column[b]) + math.abs(grid.row[a] - grid.row[b])
end

---@alias CellTest fun(cell: integer, steps: integer, first: Direction): any

---Makes a breadth-first search, `search(start, can_enter, is_goal)`. It spreads from `start` over the cells that
---`can_enter` allows, and stops at the nearest for which `is_goal` holds. Both are told the steps to the cell and the
---direction of the first one; neither is asked about `start`. A search reuses its memory, so it cannot call itself.
---@param grid Grid
---@return fun(start: integer, can_enter: CellTest, is_goal: CellTest): integer?, integer?, Direction?
function Grid.searcher(grid)
  local queue, steps_to, first_to, seen = {}, {}, {}, {}
  for cell = 1, grid.count do
    queue[cell], steps_to[cell], first_to[cell], seen[cell] = 0, 0, false, 0
  end
  local directions, ways = Grid.DIRECTIONS, {}
  for way, direction in ipairs(directions) do
    ways[way] = grid.next[direction]
  end
  local round = 0

  return function(start, can_enter, is_goal)
    round = round + 1
    queue[1], steps_to[start], first_to[start], seen[start] = start, 0, false, round
    local head, tail = 1, 1
    while head <= tail do
      local from = queue[head]
      local steps = steps_to[from] + 1
      for way = 1, 4 do
        local cell, first = ways[way][from], first_to[from] or directions[way]
        if cell and seen[cell] ~= round and can_enter(cell, steps, first) then
          if is_goal(cell, steps, first) then
            return cell, steps, first
          end
          tail = tail + 1
          queue[tail], steps_to[cell], first_to[cell], seen[cell] = cell, steps, first, round
        end
      end
      head = head + 1
    end
    return nil
  end
end

return Grid
