local Body = require("body")
local Checks = require("lib.checks")
local Helpers = require("tests.helpers")

local duel, lay = Helpers.duel, Helpers.lay

local function crash(t, seat)
  lay(t, seat, 1199, 300, 0, 60)
  t.step()
end

test("a snake comes back after 2 s, with the starting length, clear of walls and rivals", { seeds = 20 }, function(t)
  local snake = t.state.players[1]
  crash(t, 1)
  t.step(119)
  expect(snake.alive).is_false()
  t.step()
  expect({ snake.alive, snake.length }).equals({ true, 60 })
  expect(math.min(snake.x, snake.y, 1200 - snake.x, 800 - snake.y)).at_least(100)
  for seat = 2, 8 do
    expect(Body.touches(t.state.players[seat].body, snake.x, snake.y, 100, 0)).is_false()
  end
end)

test("a person who has lost 3 lives hands the seat to an NPC", duel(), function(t)
  for life = 1, 3 do
    expect(t.match.seats[1].human).is_true()
    crash(t, 1)
    expect(t.state.players[1].lives).equals(3 - life)
    t.step(121)
  end
  expect(t.match.seats[1].human).is_false()
  expect(t.state.players[1].alive).is_true()
end)

test("an NPC never runs out of lives", { params = { seats = 2, lives = 1 }, npcs = { "classic" } }, function(t)
  for _ = 1, 3 do
    crash(t, 1)
    expect(t.state.players[1].alive).is_false()
    t.step(120)
    expect(t.state.players[1].alive).is_true()
  end
end)

test(
  "a newcomer starts afresh, blinks, carries their name and cannot be hit",
  { params = { seats = 2, food = 0 }, npcs = { "classic" } },
  function(t)
    lay(t, 1, 300, 300, 0, 200)
    Helpers.serve(t, 302, 300, 2)
    t.step()
    t.join(1)
    t.step()
    local snake, figure = t.state.players[1], t.drawn("path")[1]
    expect({ t.match.seats[1].score, snake.length, snake.lives }).equals({ 0, 60, 3 })
    expect({ figure.seat, figure.figure, figure.blink }).equals({ 1, true, true })

    lay(t, 2, snake.x, snake.y + 80, math.pi / 2, 100)
    t.step()
    expect(snake.alive).is_true()
    snake.safe_until = 0
    t.step()
    expect(snake.alive).is_false()
  end
)

for _, npc in ipairs({ "classic", "ace" }) do
  test(
    npc .. " eats, and left alone does not kill itself",
    { seeds = 3, params = { seats = 2 }, npcs = { npc } },
    function(t)
      t.set("respawn_delay", 600)
      for _ = 1, 2 do
        crash(t, 2)
        t.step(600)
      end
      expect(t.match.seats[1].score).at_least(8)
      for _, event in ipairs(t.events()) do
        expect(event.target, event.kind).differs(1)
      end
    end
  )
end

test("no NPC is stuck for 10 s", { npcs = { "classic", "ace" } }, function(t)
  Checks.nobody_is_stuck(t, 40)
end)
