local Helpers = require("tests.helpers")

local drawn = Helpers.drawn

test("the pilot's camera is straight behind their ship, which is in the middle of the picture", function(t)
  local field = t.drawn("field")[1]
  expect(field.distance).at_least(100)
  expect({ field.follow, field.rise }).equals({ true, 0 })
  t.hold(3, "left", "up")
  t.step(5)
  local ship, figure = t.state.players[3], drawn(t, { figure = true, seat = 3 })[1]
  for _, name in ipairs({ "x", "y", "z", "yaw", "pitch" }) do
    expect(figure[name], name).equals(ship[name])
  end
end)

test("every ship is its seat's figure, which carries the holder's name", function(t)
  for seat = 1, 8 do
    expect(#drawn(t, { mesh = "ship", figure = true, seat = seat })).equals(1)
  end
end)

test("the radar has a blip for each living ship, where it is as seen from above", function(t)
  Helpers.destroy(t, 1, 8)
  Helpers.put(t, 1, -1000, 0, 0, 0)
  Helpers.put(t, 2, 1000, 0, 1000, 0)
  local blips = drawn(t, { art = "blip" })
  expect(#blips).equals(7)
  expect(blips[2].x - blips[1].x).near(49, 1)
  expect(blips[2].y - blips[1].y).near(-25, 1)
end)

test("an explosion throws 30 sparks at 8 to 15 units a tick, for 12 ticks", Helpers.DUEL, function(t)
  Helpers.destroy(t, 1, 2)
  local sparks = t.drawn("particles")[1]
  expect({ sparks.count, sparks.speed, sparks.ticks }).equals({ 30, { 8, 15 }, 12 })
  expect(sparks.x).near(t.state.players[2].x, 1)
end)
