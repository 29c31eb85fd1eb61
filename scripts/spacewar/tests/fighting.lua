local Helpers = require("tests.helpers")

local DUEL, put, aim, destroy = Helpers.DUEL, Helpers.put, Helpers.aim, Helpers.destroy

-- Shoots at seat 2 on every tick, and counts the ticks until a shot does harm.
local function ticks_to_next_hit(t)
  local hits, ticks = #t.events("hit"), 0
  repeat
    aim(t, 1, 2)
    t.step()
    ticks = ticks + 1
  until #t.events("hit") > hits or ticks > 200
  return ticks
end

test("Action fires straight ahead, and a hit scores 100", DUEL, function(t)
  put(t, 1, 0, 0, -600, 0)
  local rival = put(t, 2, 0, 0, 0, 0)
  t.hold(1, "action")
  t.step_until(function()
    return rival.shield < 10
  end, 12)
  expect({ t.events("hit")[1].seat, t.events("hit")[1].target }).equals({ 1, 2 })
  expect({ t.match.seats[1].score, t.state.players[1].shield }).equals({ 100, 10 })
end)

test("a gun fires every 8 ticks, and a shot ends with its range", DUEL, function(t)
  put(t, 1, 0, 0, -1500, 0)
  put(t, 2, 1000, 0, 0, 0)
  t.hold(1, "action")
  t.step(17)
  expect(#t.state.shots).equals(3)
  t.hold(1)
  t.step(20)
  expect(t.state.shots).equals({})
end)

test("the fastest shot cannot jump over a ship", { params = { seats = 2, shot_speed = 300 } }, function(t)
  put(t, 1, 0, 0, -450, 0)
  local rival = put(t, 2, 0, 0, 0, 0)
  t.hold(1, "action")
  t.step(2)
  expect(rival.shield).equals(9)
end)

test("a shield of 10 loses a point a hit, and at 0 the ship dies for 1000 points", DUEL, function(t)
  local ship = t.state.players[2]
  for left = 9, 0, -1 do
    expect(ship.alive).is_true()
    ship.safe_until = 0
    aim(t, 1, 2)
    t.step()
    expect(ship.shield).equals(left)
  end
  expect(ship.alive).is_false()
  expect({ t.events("kill")[1].seat, t.events("kill")[1].target }).equals({ 1, 2 })
  expect(t.match.seats[1].score).equals(9 * 100 + 1000)
end)

test("a ship is invincible for 24 ticks after a hit", DUEL, function(t)
  ticks_to_next_hit(t)
  expect(ticks_to_next_hit(t)).equals(24)
end)

test("a ship comes back with a full shield, invincible for 72 ticks", DUEL, function(t)
  local ship = t.state.players[2]
  destroy(t, 1, 2)
  t.step_until(function()
    return ship.alive
  end, 48)
  expect(ship.shield).equals(10)
  expect(ticks_to_next_hit(t)).equals(72)
end)

test("of shots that land together one counts, and no seat is favoured", { params = { seats = 3 } }, function(t)
  local ship = t.state.players[3]
  for _ = 1, 200 do
    ship.shield, ship.safe_until = 10, 0
    put(t, 1, -1000, 0, 0, 0)
    put(t, 2, 1000, 0, 0, 0)
    aim(t, 1, 3)
    aim(t, 2, 3)
    t.step()
    expect(ship.shield).equals(9)
  end
  expect(t.match.seats[1].score + t.match.seats[2].score).equals(200 * 100)
  expect(t.match.seats[1].score).near(100 * 100, 25 * 100)
end)

test("two ships can shoot each other down in the same tick", DUEL, function(t)
  local first, second = put(t, 1, 0, 0, -300, 0), put(t, 2, 0, 0, 300, math.pi)
  first.shield, second.shield = 1, 1
  t.hold(1, "action")
  t.hold(2, "action")
  t.step(8)
  expect({ first.alive, second.alive }).equals({ false, false })
  expect({ t.match.seats[1].score, t.match.seats[2].score }).equals({ 1000, 1000 })
end)
