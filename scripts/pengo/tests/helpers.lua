-- Arranges pengo's field for a test.

local Grid = require("lib.grid")
local Ice = require("ice")
local Walker = require("lib.walker")

local grid = Grid.of(15)

local Helpers = {
  ---Options for a match with no refills, and nobody invincible.
  CALM = { params = { refill_below = 0, invincibility = 0 } },
}

function Helpers.cell(column, row)
  return Grid.cell(grid, column, row)
end

function Helpers.stand(t, seat, column, row, facing)
  Walker.place(t.state.players[seat], grid, Helpers.cell(column, row), facing or "right")
end

---Leaves only the given blocks, each `{ column, row }`, and lines the players up along the bottom row.
function Helpers.arrange(t, blocks)
  for cell = 1, grid.count do
    Ice.set(t.state, cell, false)
  end
  for _, block in ipairs(blocks) do
    Ice.set(t.state, Helpers.cell(block[1], block[2]), true)
  end
  for seat in ipairs(t.state.players) do
    Helpers.stand(t, seat, seat, 14)
  end
end

---The blocks that stand, row by row.
function Helpers.blocks(t)
  local blocks = {}
  for cell, ice in ipairs(t.state.ice) do
    if ice then
      table.insert(blocks, { grid.column[cell], grid.row[cell] })
    end
  end
  expect(t.state.blocks, "the count of blocks").equals(#blocks)
  return blocks
end

---Has the seats push, all in one tick.
function Helpers.push(t, ...)
  for _, seat in ipairs({ ... }) do
    t.hold(seat, "action")
    t.hold(seat)
  end
  t.step()
end

return Helpers
