-- Arranges bomber's field for a test.

local Field = require("field")
local Grid = require("lib.grid")
local Walker = require("lib.walker")

local grid = Grid.of(15)

local Helpers = {
  ---Options for a field with no bricks, and nobody invincible.
  BARE = { params = { bricks = 0, regrow_below = 0, invincibility = 0 } },
}

function Helpers.cell(column, row)
  return Grid.cell(grid, column, row)
end

function Helpers.stand(t, seat, column, row, facing)
  Walker.place(t.state.players[seat], grid, Helpers.cell(column, row), facing or "down")
end

---A player's column and row, with fractions in mid-move.
function Helpers.place_of(t, seat)
  local player = t.state.players[seat]
  return { (player.x - 16) / 32, (player.y - 16) / 32 }
end

function Helpers.brick(t, column, row)
  t.state.tiles[Helpers.cell(column, row)], t.state.bricks = Field.BRICK, t.state.bricks + 1
end

---Lays a seat's bomb, which explodes in `ticks`.
function Helpers.bomb(t, seat, column, row, ticks)
  local bomb = { cell = Helpers.cell(column, row), seat = seat, reach = 2, explodes_at = t.match.tick + ticks }
  table.insert(t.state.bombs, bomb)
end

return Helpers
