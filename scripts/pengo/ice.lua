-- The blocks that stand still: adding and removing them, and the refill when they run low.

local Maze = require("maze")

local Ice = {}

---Every change to the ice comes through here, which keeps its count right.
---@param present boolean
function Ice.set(state, cell, present)
  if state.ice[cell] ~= present then
    state.ice[cell], state.blocks = present, state.blocks + (present and 1 or -1)
  end
end

---Whether a cell is on the field, and has no block standing on it.
---@param cell integer|false
---@return boolean
function Ice.is_open(state, cell)
  return cell and not state.ice[cell]
end

---Whether a living player stands on a cell, or is leaving or entering it.
---@return boolean
function Ice.has_player(state, cell)
  for _, player in ipairs(state.players) do
    if player.alive and (player.cell == cell or player.from == cell) then
      return true
    end
  end
  return false
end

---Whether a sliding block is on a cell or entering it.
---@return boolean
function Ice.has_slider(state, cell)
  for _, slider in ipairs(state.sliders) do
    if slider.cell == cell then
      return true
    end
  end
  return false
end

---The walls of a fresh maze that are not ice already.
---@param grid Grid
---@return integer[] cells
function Ice.fresh_cells(state, grid)
  local cells = {}
  for cell, wall in ipairs(Maze.generate(grid)) do
    if wall and not state.ice[cell] then
      table.insert(cells, cell)
    end
  end
  return cells
end

---When ice runs low, new blocks are announced. They appear after a delay, wherever nothing is in the way.
function Ice.refill(state, match, grid)
  local coming = state.coming
  if not coming and state.blocks + #state.sliders < match.params.refill_below then
    state.coming = { cells = Ice.fresh_cells(state, grid), due_at = match.tick + match.params.refill_warning }
    match.emit("warning")
  elseif coming and match.tick >= coming.due_at then
    for _, cell in ipairs(coming.cells) do
      if not Ice.has_player(state, cell) and not Ice.has_slider(state, cell) then
        Ice.set(state, cell, true)
      end
    end
    state.coming = nil
    match.emit("refill")
  end
end

return Ice
