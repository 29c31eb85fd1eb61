-- For NPCs: where a block would go if it were pushed.

local Ice = require("ice")

local Lanes = {}

---Calls `visit(cell, distance)` for each cell that a block would slide over, were it pushed from `stand`. There are
---none if no block is there, or if it would break.
---@param grid Grid
---@param direction Direction
---@param visit fun(cell: integer, distance: integer)
function Lanes.each(state, grid, stand, direction, visit)
  local ahead = grid.next[direction]
  local block = ahead[stand]
  if block and state.ice[block] then
    local cell, distance = ahead[block], 1
    while Ice.is_open(state, cell) do
      visit(cell, distance)
      cell, distance = ahead[cell], distance + 1
    end
  end
end

return Lanes
