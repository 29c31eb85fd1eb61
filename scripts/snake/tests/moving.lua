local Body = require("body")
local Helpers = require("tests.helpers")

local duel, lay = Helpers.duel, Helpers.lay

test("a match runs at 60 ticks a second for 3 minutes, with 8 seats on a field of 1200 by 800", function(t)
  expect({ t.match.tick_rate, t.match.params.duration, #t.match.seats }).equals({ 60, 180, 8 })
  expect({ t.state.width, t.state.height }).equals({ 1200, 800 })
end)

test("the field and its food grow with the seats", { params = { seats = 32 } }, function(t)
  expect({ t.state.width, t.state.height, #t.state.food }).equals({ 2400, 1600, 200 })
end)

test("a snake moves at a constant speed in any direction, turning or not", duel(), function(t)
  local snake = lay(t, 1, 300, 300, 0.7, 60)
  lay(t, 2, 900, 700, 0, 60)
  for tick = 1, 20 do
    local x, y = snake.x, snake.y
    t.step()
    local angle = 0.7 + 0.1 * math.max(0, tick - 10)
    expect(snake.x - x).near(2 * math.cos(angle), 1e-9)
    expect(snake.y - y).near(2 * math.sin(angle), 1e-9)
    if tick == 10 then
      t.hold(1, "right")
    end
  end
end)

test("Left and Right turn 0.1 rad a tick, and cancel each other", duel(), function(t)
  local snake = lay(t, 1, 300, 300, 2, 60)
  lay(t, 2, 900, 700, 0, 60)
  t.hold(1, "right")
  t.step(5)
  expect(math.atan2(snake.dy, snake.dx)).near(2.5, 1e-9)
  t.hold(1, "left")
  t.step(8)
  expect(math.atan2(snake.dy, snake.dx)).near(1.7, 1e-9)
  t.hold(1, "left", "right")
  t.step(3)
  expect(math.atan2(snake.dy, snake.dx)).near(1.7, 1e-9)
end)

test("the body is the head's most recent positions, one a tick, as many as its length", duel(), function(t)
  local snake, trail = lay(t, 1, 300, 300, 0, 20), {}
  lay(t, 2, 300, 700, 0, 60)
  for tick = 1, 90 do
    snake.length = tick < 33 and 20 or 45
    t.hold(1, tick % 20 < 10 and "left" or "right")
    t.step()
    table.insert(trail, 1, { snake.x, snake.y })
    expect(snake.body.size).equals(math.clamp(tick - 12, 20, 45))
    for age = 0, math.min(#trail, snake.body.size) - 1 do
      expect({ Body.point(snake.body, age) }).equals(trail[age + 1])
    end
  end
end)

test(
  "skipping far points never misses a touch, even when the speed changes",
  { seeds = 3, npcs = { "classic", "classic" }, params = { seats = 2, start_length = 300 } },
  function(t)
    t.set("speed", 5)
    t.step(60)
    t.set("speed", 1)
    t.step(60)
    local snake, touches = t.state.players[1], 0
    for x = snake.x - 200, snake.x + 200, 13 do
      for y = snake.y - 200, snake.y + 200, 13 do
        local touching = false
        for age = 30, snake.body.size - 1 do
          local point_x, point_y = Body.point(snake.body, age)
          touching = touching or (point_x - x) ^ 2 + (point_y - y) ^ 2 < 12 ^ 2
        end
        expect(Body.touches(snake.body, x, y, 12, 30)).equals(touching)
        touches = touches + (touching and 1 or 0)
      end
    end
    expect(touches).at_least(5)
  end
)
