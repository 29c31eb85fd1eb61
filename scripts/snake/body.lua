-- A snake's body: the most recent positions of its head, one a tick.
--
-- A point is named by its age: 0 is the head, and `size - 1` the tip of the tail. The points lie in a ring, where the
-- newest overwrites the oldest, so that a long snake moves as cheaply as a short one.

local Body = {}

---@class Body
---@field xs number[]
---@field ys number[]
---@field ring integer The length of `xs` and `ys`.
---@field size integer How many of those points are the body.
---@field head integer The index of the newest point. Older ones come before it, and wrap round to the end.
---@field stride number No two neighbouring points are further apart than this.

---@return Body
function Body.new()
  return { xs = { 0 }, ys = { 0 }, ring = 1, size = 0, head = 0, stride = 0 }
end

---Adds a new head, and drops the oldest point if there are already `length` of them.
---@param body Body
---@param x number
---@param y number
---@param stride number How far the head has moved.
---@param length number
function Body.push(body, x, y, stride, length)
  if body.size < length then
    if body.size == body.ring then
      -- With a second copy after the first, every point is as far behind the head as it was.
      table.move(body.xs, 1, body.ring, body.ring + 1)
      table.move(body.ys, 1, body.ring, body.ring + 1)
      body.ring = 2 * body.ring
    end
    body.size = body.size + 1
  end
  local head = body.head < body.ring and body.head + 1 or 1
  body.xs[head], body.ys[head], body.head, body.stride = x, y, head, math.max(body.stride, stride)
end

---@param body Body
---@param age integer
---@return number x
---@return number y
local function point(body, age)
  local index = body.head - age
  if index < 1 then
    index = index + body.ring
  end
  return body.xs[index], body.ys[index]
end
Body.point = point

---Whether a point that is at least `age` ticks old lies within `reach` of (x, y).
---
---It is exact, but looks at very few points: if one is 300 px out of reach and they lie 2 px apart, the next 150
---cannot be within reach either.
---@param body Body
---@param x number
---@param y number
---@param reach number
---@param age integer
---@return boolean
function Body.touches(body, x, y, reach, age)
  while age < body.size do
    local point_x, point_y = point(body, age)
    local gap = math.sqrt((point_x - x) ^ 2 + (point_y - y) ^ 2) - reach
    if gap < 0 then
      return true
    end
    age = age + 1 + math.floor(gap / body.stride)
  end
  return false
end

return Body
