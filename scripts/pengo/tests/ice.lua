local Grid = require("lib.grid")
local Helpers = require("tests.helpers")

local arrange, cell, stand = Helpers.arrange, Helpers.cell, Helpers.stand

test(
  "the field is 15 by 15 cells of 32 px, with 8 seats on open cells, at 24 ticks a second",
  { seeds = 5 },
  function(t)
    expect({ #t.state.ice, Grid.CELL, #t.match.seats, t.match.tick_rate }).equals({ 225, 32, 8, 24 })
    for _, player in ipairs(t.state.players) do
      expect(t.state.ice[player.cell]).is_false()
    end
  end
)

test("the ice is a perfect maze: 98 blocks, and 127 open cells, all connected", { seeds = 20 }, function(t)
  local ice = t.state.ice
  expect(#Helpers.blocks(t)).equals(98)
  for row = 0, 14 do
    for column = row % 2, 14, 2 do
      expect(ice[cell(column, row)], "junctions are open, and the cells between four are ice").equals(row % 2 == 1)
    end
  end
  local reached = 1
  Grid.searcher(Grid.of(15))(cell(8, 8), function(to)
    return not ice[to]
  end, function()
    reached = reached + 1
  end)
  expect(reached).equals(127)
end)

test("the maze's walk starts at junction (4,4), and goes deep before it goes wide", function()
  -- A list whose first pick is always taken makes the walk go up from its start, as far as it can.
  local List = require("lib.list")
  local pick = List.pick
  List.pick = function(list)
    return list[1]
  end
  local ice = require("maze").generate(Grid.of(15))
  List.pick = pick
  for row = 0, 8 do
    expect(ice[cell(8, row)]).is_false()
  end
  expect({ ice[cell(8, 9)], ice[cell(7, 8)], ice[cell(9, 8)] }).equals({ true, true, true })
end)

test("under 45 blocks, a fresh maze is announced, and appears 48 ticks later", function(t)
  local blocks = {}
  for index = 0, 44 do
    table.insert(blocks, { index % 15, 2 * math.floor(index / 15) })
  end
  arrange(t, blocks)
  t.step(5)
  expect(t.state.coming).is_false()
  stand(t, 1, 0, 1, "up")
  Helpers.push(t, 1)
  expect(#t.events("warning")).equals(1)
  local coming, announced = t.state.coming.cells, 0
  for _, sprite in ipairs(t.drawn("sprite")) do
    announced = announced + (sprite.art == "frost" and 1 or 0)
  end
  expect(announced).equals(#coming)
  for seat = 1, 8 do
    stand(t, seat, 0, 14)
  end
  t.step(47)
  expect(#Helpers.blocks(t)).equals(44)
  t.step()
  expect(#Helpers.blocks(t)).equals(44 + #coming)
  expect(t.state.ice[cell(7, 7)] and not t.state.ice[cell(8, 8)], "the maze's pattern").is_true()
end)

test("no new block appears on ice, or on a cell that a player is leaving or entering", Helpers.CALM, function(t)
  arrange(t, { { 9, 3 } })
  stand(t, 1, 3, 3)
  t.hold(1, "right")
  t.state.coming = { cells = { cell(3, 3), cell(4, 3), cell(5, 3), cell(9, 3) }, due_at = 3 }
  t.step(3)
  expect(Helpers.blocks(t)).equals({ { 5, 3 }, { 9, 3 } })
end)

test("a player moves 4 px a tick, and neither ice nor the edge gives way to walking", Helpers.CALM, function(t)
  arrange(t, { { 2, 0 } })
  stand(t, 1, 0, 0)
  t.hold(1, "right")
  t.step(3)
  expect(t.state.players[1].x).equals(16 + 12)
  t.step(20)
  t.hold(1, "up")
  t.step(8)
  expect({ t.state.players[1].x, t.state.players[1].y }).equals({ 48, 16 })
end)
