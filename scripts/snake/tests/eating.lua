local Helpers = require("tests.helpers")

local duel, lay, serve = Helpers.duel, Helpers.lay, Helpers.serve

test("50 pieces of food lie at random places, with a radius of 2 to 5 and a light colour", { seeds = 5 }, function(t)
  local radii, colors, quarters = {}, {}, {}
  expect(#t.state.food).equals(50)
  for _, piece in ipairs(t.state.food) do
    radii[piece.radius], colors[piece.color] = true, true
    quarters[math.floor(piece.x / 601) + 2 * math.floor(piece.y / 401) + 1] = true
    for channel in piece.color:gmatch("%x%x") do
      expect(tonumber(channel, 16), piece.color).at_least(128)
    end
  end
  expect(radii).equals({ [2] = true, [3] = true, [4] = true, [5] = true })
  expect(quarters).equals({ true, true, true, true })
  expect(next(colors, next(colors)), "a second colour").is_true()
end)

test("eaten food is made up to 50 in the same tick", { params = { seats = 2 } }, function(t)
  local piece = t.state.food[25]
  lay(t, 1, piece.x - 2, piece.y, 0, 10)
  t.step()
  expect(table.find(t.state.food, piece)).is_false()
  expect(#t.state.food).equals(50)
end)

test("a head that touches food eats it, grows by twice its radius and scores a point", duel(), function(t)
  for radius = 2, 5 do
    local snake = lay(t, 1, 300, 300, 0, 60)
    lay(t, 2, 900, 700, 0, 60)
    serve(t, 303 + 6 + radius, 300, radius)
    t.step()
    expect({ #t.state.food, snake.length }, "a pixel short").equals({ 1, 60 })
    t.step()
    expect({ #t.state.food, snake.length }, "touching").equals({ 0, 60 + 2 * radius })
  end
  expect(t.match.seats[1].score).equals(4)
end)

test("heads that reach a piece in the same tick both eat it", duel(), function(t)
  local left, right = lay(t, 1, 290, 300, 0, 60), lay(t, 2, 310, 300, math.pi, 60)
  serve(t, 300, 300, 3)
  t.step()
  expect({ left.length, right.length, #t.state.food }).equals({ 66, 66, 0 })
end)

test("food stays when a player leaves", function(t)
  local before = table.clone(t.state.food)
  t.leave(1)
  t.step()
  for _, piece in ipairs(before) do
    local eaten = false
    for _, event in ipairs(t.events("eat")) do
      eaten = eaten or (event.x == piece.x and event.y == piece.y)
    end
    expect(eaten or table.find(t.state.food, piece)).is_true()
  end
end)
