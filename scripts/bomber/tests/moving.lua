local Field = require("field")
local Helpers = require("tests.helpers")

local BARE, cell, place_of, stand = Helpers.BARE, Helpers.cell, Helpers.place_of, Helpers.stand

test(
  "the field is 15 by 15 cells of 32 px: a wall, pillars, and bricks on about half the rest",
  { seeds = 5 },
  function(t)
    expect(#t.state.tiles).equals(225)
    expect({ t.drawn("field")[1].width, t.drawn("field")[1].height }).equals({ 480, 480 })
    for row = 0, 14 do
      for column = 0, 14 do
        local is_wall = column % 14 == 0 or row % 14 == 0 or (column % 2 == 0 and row % 2 == 0)
        expect(t.state.tiles[cell(column, row)] == Field.WALL).equals(is_wall)
      end
    end
    expect(t.state.bricks).near(60, 20)
  end
)

test("the 4 seats start, join and respawn in their corners", BARE, function(t)
  expect(#t.match.seats).equals(4)
  for seat, corner in ipairs({ { 1, 1 }, { 13, 1 }, { 1, 13 }, { 13, 13 } }) do
    expect(place_of(t, seat), "start").equals(corner)
    stand(t, seat, 7, 7)
    t.join(seat)
    t.step()
    expect(place_of(t, seat), "join").equals(corner)
    stand(t, seat, 7, 7)
    Helpers.bomb(t, seat, 7, 7, 1)
    t.step(1 + 48)
    expect(place_of(t, seat), "respawn").equals(corner)
  end
end)

test("corners stay clear, however many bricks there are", { params = { bricks = 1 } }, function(t)
  for _, clear in ipairs({ cell(1, 1), cell(2, 1), cell(1, 2), cell(13, 13), cell(12, 13), cell(13, 12) }) do
    expect(t.state.tiles[clear]).equals(Field.FLOOR)
  end
  expect(t.state.tiles[cell(3, 1)]).equals(Field.BRICK)
end)

test("a player moves 4 px a tick, and a move always runs to the next cell", BARE, function(t)
  t.hold(1, "right")
  t.step()
  t.hold(1)
  for tick = 1, 12 do
    expect(t.state.players[1].x).equals(48 + 4 * math.min(tick, 8))
    t.step()
  end
end)

test("a move starts only on a cell", BARE, function(t)
  t.hold(1, "right")
  t.step(3)
  t.hold(1, "left")
  t.step(5)
  expect(place_of(t, 1)).equals({ 2, 1 })
  t.step(4)
  expect(place_of(t, 1)).equals({ 1.5, 1 })
end)

test("of several directions held the newest wins, and no move is diagonal", BARE, function(t)
  for _, case in ipairs({ { "right", "down", { 3, 4 } }, { "down", "right", { 4, 3 } }, { "up", "left", { 2, 3 } } }) do
    t.hold(1, case[1])
    t.step()
    stand(t, 1, 3, 3)
    t.hold(1, case[1], case[2])
    t.step(8)
    expect(place_of(t, 1)).equals(case[3])
    t.hold(1)
    t.step()
  end
end)

test("when the newest direction is let go, the one before it counts again", BARE, function(t)
  t.hold(1, "right")
  t.step(9)
  t.hold(1, "right", "down")
  t.step(7 + 16)
  t.hold(1, "right")
  t.step(8)
  expect(place_of(t, 1)).equals({ 4, 3 })
end)

test("walls, bricks and bombs block", BARE, function(t)
  Helpers.brick(t, 2, 1)
  Helpers.bomb(t, 2, 1, 2, 100)
  for _, direction in ipairs({ "up", "left", "right", "down" }) do
    t.hold(1, direction)
    t.step(2)
    expect(place_of(t, 1), direction).equals({ 1, 1 })
  end
end)

test("a bomb does not block an invincible player", { params = { bricks = 0 } }, function(t)
  Helpers.bomb(t, 2, 2, 1, 100)
  t.hold(1, "right")
  t.step(16)
  expect(place_of(t, 1)).equals({ 3, 1 })
end)

test("players who arrive on a power-up together both get it", BARE, function(t)
  t.state.tiles[cell(2, 1)] = Field.MORE_REACH
  stand(t, 2, 3, 1)
  t.hold(1, "right")
  t.hold(2, "left")
  t.step(8)
  expect({ t.state.players[1].extra_reach, t.state.players[2].extra_reach }).equals({ 1, 1 })
  expect(t.state.tiles[cell(2, 1)]).equals(Field.FLOOR)
end)
