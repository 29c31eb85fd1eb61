local Helpers = require("tests.helpers")

local clear, hole, stand, use = Helpers.clear, Helpers.hole, Helpers.stand, Helpers.use

-- Sticks an enemy in a hole on floor 5, in front of seat 1.
local function trap(t, color, depth)
  local top = hole(t, 5, 128, depth)
  local enemy = Helpers.enemy(t, color, 5, 128)
  stand(t, 5, 96)
  t.step()
  expect(top.occupied).is_true()
  return enemy, top
end

for needed, color in ipairs({ "yellow", "pink", "blue" }) do
  test("a " .. color .. " enemy dies from a fall of " .. needed .. " or more floors, and not from less", function(t)
    for floors = 1, 4 do
      clear(t)
      for below = 1, floors - 1 do
        hole(t, 5 - below, 128)
      end
      local enemy = trap(t, color)
      use(t, "fill", 3)
      t.step(30)
      expect(enemy.floor, "where it lands").equals(5 - floors)
      expect(#t.state.enemies, "enemies after " .. floors).equals(floors >= needed and 1 or 2)
    end
  end)
end

test("two short falls do not add up", function(t)
  clear(t)
  local enemy = trap(t, "pink")
  use(t, "fill", 3)
  hole(t, 4, 128)
  stand(t, 4, 96)
  t.step_until(function()
    return enemy.escapes_at
  end, 50)
  use(t, "fill", 3)
  expect({ enemy.floor, #t.events("kill") }).equals({ 3, 0 })
end)

test("an enemy falls on only through finished holes straight below", function(t)
  for _, below in ipairs({ { 128, 2 }, { 144, 3 } }) do
    clear(t)
    hole(t, 4, below[1], below[2])
    local enemy = trap(t, "pink")
    use(t, "fill", 3)
    expect(enemy.floor).equals(4)
  end
end)

test("a hole with an enemy in it can be filled only if it was finished", function(t)
  clear(t)
  local _, top = trap(t, "yellow", 2)
  use(t, "fill", 2)
  expect(top.depth).equals(2)
end)

test("an enemy climbs out after 5 s, or 1 s if the hole was unfinished", function(t)
  for depth, ticks in ipairs({ 24, 24, 120 }) do
    clear(t)
    local enemy = trap(t, "yellow", depth)
    expect(t.step_until(function()
      return not enemy.escapes_at
    end)).equals(ticks)
    expect(t.state.holes).equals({})
  end
end)

test("the last enemy's death has a sound and scores, and clears the stage for a harder one", function(t)
  clear(t)
  t.state.enemies = {}
  trap(t, "yellow")
  use(t, "fill", 2)
  Helpers.hold(t, "fill", 1)
  t.step_until(function()
    return t.events("kill")[1]
  end, 10)
  expect(t.drawn("sound")[1].name).equals("kill")
  expect({ t.match.seats[1].score, t.match.seats[2].score, #t.events("clear") }).equals({ 500, 0, 1 })
  t.step(48)
  expect({ t.state.stage, #t.state.enemies, t.state.enemies[1].color }).equals({ 2, 5, "pink" })
end)

test("an enemy kills on touch, but not from a hole", function(t)
  clear(t)
  trap(t, "yellow")
  local player = stand(t, 5, 120)
  t.step(5)
  expect(player.alive).is_true()
  stand(t, 4, 200)
  Helpers.enemy(t, "yellow", 4, 240)
  t.step(20)
  expect(player.alive).is_false()
end)

test("no seat wins a tie: chance says who fills last", function(t)
  for _ = 1, 40 do
    clear(t)
    trap(t, "yellow")
    stand(t, 5, 160, -1, 2)
    t.hold(2, "fill")
    use(t, "fill", 2)
    t.hold(2)
    t.step(8)
  end
  expect(t.match.seats[1].score + t.match.seats[2].score).equals(40 * 500)
  expect(t.match.seats[1].score).near(20 * 500, 10 * 500)
end)
