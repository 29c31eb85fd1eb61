-- Arranges panic's stage for a test.

local Enemies = require("enemies")
local Tower = require("tower")

local Helpers = {}

---Leaves no holes, one ladder from floor 2 to 3 at x = 400, and one enemy asleep on the roof, so that the stage goes on.
function Helpers.clear(t)
  local params = t.match.params
  t.state.enemies, t.state.holes = {}, {}
  t.state.ladders = { { x = 400, floor = 2, foot = Tower.floor_y(params, 2), top = Tower.floor_y(params, 3) } }
  Helpers.enemy(t, "yellow", 6, 464).wakes_at = 1e6
end

---Stands seat 1, or another, on a floor. They face right unless `facing` is -1.
function Helpers.stand(t, floor, x, facing, seat)
  local player = t.state.players[seat or 1]
  Tower.stand(t.match.params, player, floor, x)
  player.facing, player.safe_until = facing or 1, 0
  return player
end

function Helpers.hole(t, floor, x, depth)
  local hole = { floor = floor, x = x, depth = depth or 3, occupied = false, secure = false }
  table.insert(t.state.holes, hole)
  return hole
end

---An enemy that is awake, and heads left.
function Helpers.enemy(t, color, floor, x)
  local enemy = Enemies.add(t.state, t.match, color, floor, x)
  enemy.wakes_at, enemy.heading = 0, "left"
  return enemy
end

---Has seat 1 hold a button for some ticks.
function Helpers.hold(t, button, ticks)
  t.hold(1, button)
  t.step(ticks)
  t.hold(1)
end

---Has seat 1 dig or fill some times.
function Helpers.use(t, tool, times)
  Helpers.hold(t, tool, (times or 1) * t.match.params.dig_time)
end

return Helpers
