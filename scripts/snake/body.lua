-- A snake's body: the most recent positions of its head, one a tick.
--
-- A point is named by its age: 0 is the head, and `size - 1` the tip of the tail. The points lie in a ring, where the
-- newest overwrites the oldest, so that a long snake moves as cheaply as a short one.

local Body = {}

---@class Body
---@field xs number[]
---@field ys number[]
---@field size integer How many points it has.
---@field head integer The index of the newest point. Older ones come before it, and wrap round to the end.
---@field stride number No two neighbouring points are further apart than this.

---@return Body
function Body.new()
  return { xs = {}, ys = {}, size = 0, head = 0, stride = 0 }
end

---Adds a new head, and drops the oldest point if there are already `length` of them.
---@param body Body
---@param x number
---@param y number
---@param stride number How far the head has moved.
---@param length number
function Body.push(body, x, y, stride, length)
  local head = body.head + 1
  if body.size < length then
    table.insert(body.xs, head, x)
    table.insert(body.ys, head, y)
    body.size = body.size + 1
  else
    head = head > body.size and 1 or head
    body.xs[head], body.ys[head] = x, y
  end
  body.head, body.stride = head, math.max(body.stride, stride)
end

---@param body Body
---@param age integer
---@return number x
---@return number y
local function point(body, age)
  local index = body.head - age
  if index < 1 then
    index = index + body.size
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
