-- The court's measures and the ball's flight, which the rules, the NPCs and the view share.
-- The net stands at x = 0. The sand is at y = 0, so everything above it has a negative y.
local Court = {
  HALF = 400,
  NET_TOP = -140,
  BALL = 14,
  BODY = 28,
  ---The sign of x in each team's half.
  SIDE = { -1, 1 },
}

local NET_BOUNCE = 0.3

---The team in whose half `x` lies.
function Court.team_at(x)
  return x < 0 and 1 or 2
end

---Moves a ball on by a tick. It bounces off the two ends of the court, and drops off the net.
---@return boolean netted
function Court.fly(ball, gravity)
  local from = ball.x
  ball.vy = ball.vy + gravity
  ball.x, ball.y = ball.x + ball.vx, ball.y + ball.vy
  local wall = Court.HALF - Court.BALL
  if math.abs(ball.x) > wall then
    ball.x, ball.vx = math.sign(ball.x) * wall, -ball.vx / 2
  end
  local side = Court.SIDE[Court.team_at(from)]
  if ball.y > Court.NET_TOP and ball.x * side < Court.BALL and ball.vx * side < 0 then
    ball.x, ball.vx = side * Court.BALL, -ball.vx * NET_BOUNCE
    return true
  end
  return false
end

---Where a ball will be when it has come down to the height `y`, and in how many ticks.
---@return number x, integer ticks
function Court.forecast(ball, gravity, y)
  local ghost, ticks = table.clone(ball), 0
  while ghost.y < y or ghost.vy < 0 do
    Court.fly(ghost, gravity)
    ticks = ticks + 1
  end
  return ghost.x, ticks
end

---How far from a point the ball would pass, if it flew straight on.
function Court.miss(ball, point)
  return math.abs((point.x - ball.x) * ball.vy - (point.y - ball.y) * ball.vx) / math.sqrt(ball.vx ^ 2 + ball.vy ^ 2)
end

---Sends a ball on an arc that peaks at the height `peak`, or where it is if that is higher, and lands at `x`.
function Court.lob(ball, gravity, x, peak)
  local top = math.min(peak, ball.y)
  local up, down = math.sqrt(2 * (ball.y - top) / gravity), math.sqrt(-2 * top / gravity)
  ball.vx, ball.vy = (x - ball.x) / (up + down), -gravity * up
end

---Sends a ball over the net, to land at `x`. From far back or low down it must go slower than `speed` to clear it.
function Court.drive(ball, gravity, x, speed)
  local to_net = math.clamp(ball.x / (ball.x - x), 0.05, 0.95) -- as a share of the way
  local lacking = math.max(0, ball.y * (1 - to_net) - (Court.NET_TOP - Court.BALL))
  local ticks = math.max(math.abs(x - ball.x) / speed, math.sqrt(2 * lacking / (gravity * to_net * (1 - to_net))))
  ball.vx, ball.vy = (x - ball.x) / ticks, -ball.y / ticks - gravity * ticks / 2
end

return Court
