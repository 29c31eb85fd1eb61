local Helpers = require("tests.helpers")
local Vec3 = require("lib.vec3")

local DUEL, put = Helpers.DUEL, Helpers.put

test("a match runs at 24 ticks a second for 3 minutes, with 8 seats in a cube of 4000", function(t)
  local field = t.drawn("field")[1]
  expect({ t.match.tick_rate, t.match.params.duration, #t.match.seats }).equals({ 24, 180, 8 })
  expect({ field.width, field.height, field.depth }).equals({ 4000, 4000, 4000 })
end)

test(
  "a person's ship makes 16 units a tick, and an NPC's 8",
  { params = { seats = 2 }, npcs = { [2] = "classic" } },
  function(t)
    for seat, speed in ipairs({ 16, 8 }) do
      local ship = t.state.players[seat]
      local before = table.clone(ship)
      t.step()
      expect(Vec3.distance(before, ship)).near(speed, 1e-9)
    end
  end
)

test("a ship flies where it points, with no inertia and no gravity", DUEL, function(t)
  local ship = put(t, 1, 0, 0, 0, 0)
  t.step(10)
  expect({ ship.x, ship.y, ship.z }).equals({ 0, 0, 160 })
  t.hold(1, "right", "down")
  for _ = 1, 20 do
    local before = table.clone(ship)
    t.step()
    expect(Vec3.distance(ship, Vec3.along(before, Vec3.direction(ship.yaw, ship.pitch), 16))).near(0, 1e-9)
  end
end)

for _, case in ipairs({ { "up", "y", -1 }, { "down", "y", 1 }, { "left", "x", -1 }, { "right", "x", 1 } }) do
  local button, axis, sign = case[1], case[2], case[3]
  test(button .. " turns a ship towards " .. (sign < 0 and "-" or "+") .. axis, DUEL, function(t)
    local ship = put(t, 1, 0, 0, 0, 0)
    t.hold(1, button)
    t.step(10)
    expect(ship[axis] * sign).at_least(30)
    expect(ship[axis == "x" and "y" or "x"]).equals(0)
  end)
end

test("the cube's faces turn a ship back, whatever its pilot holds", { seeds = 5 }, function(t)
  t.hold(1, "up")
  t.hold(2, "down")
  t.hold(3, "up", "left")
  local nearest = math.huge
  for _ = 1, 600 do
    t.step()
    for _, ship in ipairs(t.state.players) do
      local room = 2000 - math.max(math.abs(ship.x), math.abs(ship.y), math.abs(ship.z))
      nearest = math.min(nearest, room)
    end
  end
  expect(nearest).at_least(0)
  expect(nearest).at_most(400)
end)

test("a ship that meets a face head on comes back into the cube", DUEL, function(t)
  local ship = put(t, 1, 0, 0, 1400, 0)
  t.step(150)
  expect(ship.z).at_most(1500)
end)
