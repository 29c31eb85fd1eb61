local Body = require("body")
local Danger = require("danger")
local Helpers = require("tests.helpers")

local duel, lay = Helpers.duel, Helpers.lay
local EAST, SOUTH, WEST, NORTH = 0, math.pi / 2, math.pi, -math.pi / 2

-- Whether seat 1 lives through a tick that ends with its head `gap` pixels beside seat 2's point of that age.
local function survives_rival(t, age, gap)
  lay(t, 2, 598, 300, EAST, 100)
  local snake = lay(t, 1, 600 - 2 * age, 300 + gap + 2, NORTH, 10)
  t.step()
  return snake.alive
end

-- Likewise for its own point of that age, in a body of that length.
local function survives_itself(t, length, age, gap)
  lay(t, 2, 900, 700, EAST, 10)
  local snake = lay(t, 1, 600, 300, EAST, length)
  local x, y = Body.point(snake.body, age - 1)
  snake.x, snake.y, snake.body.stride = x - 2, y + gap, 1000
  t.step()
  return snake.alive
end

for _, wall in ipairs({ { 1197, 400, EAST }, { 600, 797, SOUTH }, { 3, 400, WEST }, { 600, 3, NORTH } }) do
  test("a snake dies when it leaves the field near " .. wall[1] .. ", " .. wall[2], duel(), function(t)
    local snake = lay(t, 1, wall[1], wall[2], wall[3], 60)
    lay(t, 2, 300, 200, EAST, 10)
    t.step()
    expect(snake.alive).is_true()
    t.step()
    expect(snake.alive).is_false()
    expect(t.events("crash")[1].target).equals(1)
  end)
end

test("a rival's point kills within the sum of both radii, and its owner scores 100", duel(), function(t)
  expect(survives_rival(t, 50, 12.01)).is_true()
  expect(survives_rival(t, 50, 11.99)).is_false()
  expect({ t.events("kill")[1].seat, t.events("kill")[1].target }).equals({ 2, 1 })
  expect(t.match.seats[2].score).equals(100)
end)

test("the newest 30 points of a rival do not count", duel(), function(t)
  expect(survives_rival(t, 0, 0)).is_true()
  expect(survives_rival(t, 29, 11.99)).is_true()
  expect(survives_rival(t, 30, 11.99)).is_false()
end)

test("a snake's own point kills within one radius", duel(), function(t)
  expect(survives_itself(t, 200, 150, 6.01)).is_true()
  expect(survives_itself(t, 200, 150, 5.99)).is_false()
  expect(t.events("tangle")[1].target).equals(1)
  expect(t.match.seats[1].score).equals(0)
end)

test("a snake's own point kills only in the older half of its body", duel(), function(t)
  expect(survives_itself(t, 200, 99, 5.99)).is_true()
  expect(survives_itself(t, 200, 100, 5.99)).is_false()
end)

test("a snake's own newest 30 points do not count, even in its older half", duel(), function(t)
  expect(survives_itself(t, 40, 29, 5.99)).is_true()
  expect(survives_itself(t, 40, 30, 5.99)).is_false()
end)

test("two snakes that run into each other in the same tick both die, and both score", duel(), function(t)
  local east, west = lay(t, 1, 700, 300, EAST, 100), lay(t, 2, 600, 305, WEST, 100)
  t.step()
  expect({ east.alive, west.alive }).equals({ false, false })
  expect({ t.match.seats[1].score, t.match.seats[2].score }).equals({ 100, 100 })
end)

test("a dead snake stops, and harms no one", duel(), function(t)
  local dead = lay(t, 2, 1199, 300, EAST, 100)
  local snake = lay(t, 1, 1100, 320, NORTH, 10)
  t.step()
  local body = { table.clone(dead.body.xs), table.clone(dead.body.ys) }
  t.step(15)
  expect({ dead.body.xs, dead.body.ys }).equals(body)
  expect(snake.y).at_most(290)
  expect(snake.alive).is_true()
end)

test("a dead snake flashes through six colours for 16 ticks, then is food at every 8th point", duel(), function(t)
  local dead = lay(t, 1, 1199, 300, EAST, 100)
  lay(t, 2, 300, 700, EAST, 10)
  local colors = {}
  for _ = 1, 16 do
    t.step()
    local color = t.drawn("path")[1].color
    if not table.find(colors, color) then
      table.insert(colors, color)
    end
    expect({ dead.body.size, #t.state.food }).equals({ 100, 0 })
  end
  expect(#colors).equals(6)

  t.step()
  expect({ dead.body.size, #t.state.food }).equals({ 0, 13 })
  for index, piece in ipairs(t.state.food) do
    expect({ piece.x, piece.y }).equals({ math.min(1200, 1201 - 16 * (13 - index)), 300 })
  end
end)

test(
  "watching only nearby bodies misses no death",
  { npcs = { "classic" }, params = { invincibility = 0 } },
  function(t)
    for _ = 1, 1500 do
      t.step()
      for seat, snake in ipairs(t.state.players) do
        for other in ipairs(t.state.players) do
          if snake.alive and snake.body.size > 1 then
            expect(Danger.kills(t.state, seat, other, snake.x, snake.y, 0, 0, t.match.params)).is_false()
          end
        end
      end
    end
    expect(#t.events("kill")).at_least(3)
  end
)
