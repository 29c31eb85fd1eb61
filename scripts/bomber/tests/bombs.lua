local Field = require("field")
local Helpers = require("tests.helpers")

local BARE, bomb, brick, cell, stand = Helpers.BARE, Helpers.bomb, Helpers.brick, Helpers.cell, Helpers.stand

test("a bomb drops before a move starts", BARE, function(t)
  t.hold(1, "right", "action")
  t.step()
  expect(t.state.bombs[1].cell).equals(cell(1, 1))
  expect(t.state.players[1].x).equals(52)
end)

test("a bomb dropped in mid-move lands on the cell being entered", BARE, function(t)
  t.hold(1, "right")
  t.step()
  t.hold(1, "action")
  t.step()
  expect(t.state.bombs[1].cell).equals(cell(2, 1))
end)

test("a player has 2 bombs out at once, and one more for each power-up", BARE, function(t)
  local function drop_at(column)
    stand(t, 1, column, 1)
    t.hold(1, "action")
    t.step()
    t.hold(1)
    t.step()
    return #t.state.bombs
  end
  expect({ drop_at(1), drop_at(1), drop_at(3), drop_at(5) }).equals({ 1, 1, 2, 2 })
  t.state.tiles[cell(5, 1)] = Field.MORE_BOMBS
  t.step()
  expect({ drop_at(5), drop_at(7) }).equals({ 3, 3 })
end)

test("a bomb explodes after 72 ticks, and its flames last 12", BARE, function(t)
  t.hold(1, "action")
  t.step()
  expect(t.step_until(function()
    return t.state.blasts[1]
  end)).equals(72)
  expect(t.step_until(function()
    return not t.state.blasts[1]
  end)).equals(12)
end)

test("flames reach 2 cells, stop at walls, and break only the first brick", BARE, function(t)
  brick(t, 4, 1)
  brick(t, 5, 1)
  bomb(t, 2, 3, 1, 1)
  stand(t, 1, 7, 7)
  t.step()
  expect(t.state.blasts[1].cells).equals({ cell(3, 1), cell(3, 2), cell(3, 3), cell(2, 1), cell(1, 1), cell(4, 1) })
  expect(t.state.tiles[cell(4, 1)]).differs(Field.BRICK)
  expect(t.state.tiles[cell(5, 1)]).equals(Field.BRICK)
  expect(t.match.seats[2].score).equals(10)
end)

test("flames set off other bombs, a whole chain in one tick", BARE, function(t)
  bomb(t, 1, 9, 7, 70)
  bomb(t, 1, 7, 7, 70)
  bomb(t, 2, 5, 7, 1)
  t.step()
  expect({ #t.state.bombs, #t.state.blasts }).equals({ 0, 3 })
end)

test("a rival is worth 1000 points, and oneself none", BARE, function(t)
  stand(t, 2, 3, 1)
  bomb(t, 1, 2, 1, 1)
  t.step()
  expect({ t.match.seats[1].score, t.match.seats[2].score }).equals({ 1000, 0 })
  expect({ t.events("kill")[1].target, t.events("accident")[1].target }).equals({ 2, 1 })
end)

test("a bomb that the seat's last holder left scores for nobody", BARE, function(t)
  bomb(t, 1, 12, 1, 5)
  t.join(1)
  t.step(5)
  expect(t.state.players[2].alive).is_false()
  expect(t.match.seats[1].score).equals(0)
end)

test("no seat wins a tie: two bombs drop on one cell, and both score its brick", BARE, function(t)
  brick(t, 8, 7)
  for seat = 1, 2 do
    stand(t, seat, 7, 7)
    t.hold(seat, "action")
  end
  t.step()
  stand(t, 1, 1, 1)
  stand(t, 2, 1, 1)
  t.step(72)
  expect({ t.match.seats[1].score, t.match.seats[2].score, t.state.bricks }).equals({ 10, 10, 0 })
end)

test("no seat wins a tie: chance gives a shared kill to either", BARE, function(t)
  t.set("lives", 99)
  t.join(3)
  t.step()
  for _ = 1, 40 do
    stand(t, 3, 7, 7)
    bomb(t, 1, 6, 7, 1)
    bomb(t, 2, 8, 7, 1)
    t.step(49)
  end
  expect(t.match.seats[1].score + t.match.seats[2].score).equals(40000)
  expect(t.match.seats[1].score).near(20000, 10000)
end)

test(
  "when few bricks are left they regrow after a warning, but not near a player",
  { params = { bricks = 0, regrow_share = 1 } },
  function(t)
    stand(t, 1, 7, 7)
    t.step(48)
    expect({ #t.events("warning"), t.state.bricks }).equals({ 1, 0 })
    t.step()
    expect(t.state.tiles[cell(7, 3)]).equals(Field.BRICK)
    expect({ t.state.tiles[cell(7, 4)], t.state.tiles[cell(1, 1)] }).equals({ Field.FLOOR, Field.FLOOR })
  end
)

test("a blast has flames, a sound and sparks in the picture", BARE, function(t)
  bomb(t, 1, 7, 7, 1)
  t.step()
  local flames = 0
  for _, sprite in ipairs(t.drawn("sprite")) do
    flames = flames + (sprite.art == "flame" and 1 or 0)
  end
  expect({ flames, t.drawn("sound")[1].name, #t.drawn("particles") }).equals({ 9, "blast", 1 })
end)
