-- Which bodies can kill a snake: now for the rules, and a little way ahead for the rules and the NPCs alike.

local Body = require("body")

local Danger = {}

---Whether the body in seat `other` would kill the head in `seat` if it were at (x, y). `other` may be `seat` itself.
---@param seat integer
---@param other integer
---@param x number
---@param y number
---@param margin number Widens the body.
---@param ticks integer Also counts the points that turn deadly within this time.
---@return boolean
local function kills(state, seat, other, x, y, margin, ticks, params)
  local snake = state.players[other]
  local reach, age = 2 * params.radius, params.neck
  if other == seat then
    reach, age = params.radius, math.max(age, math.floor(snake.body.size / 2))
  end
  return snake.alive and Body.touches(snake.body, x, y, reach + margin, math.max(0, age - ticks))
end
Danger.kills = kills

---The seats whose bodies a snake could run into within some ticks, however it steers. Usually there are none.
---@param seat integer
---@param ticks integer Up to `neck`, the answer is complete: points laid in that time are still harmless at its end.
---@param margin number Widens every body.
---@return integer[]
function Danger.ahead(state, seat, ticks, margin, params)
  local x, y, range, seats = state.players[seat].x, state.players[seat].y, margin + ticks * params.speed, {}
  local reach = range + 2 * params.radius + 1
  for other, snake in ipairs(state.players) do
    -- Most bodies would be out of reach even if they were stretched straight towards this head.
    local near = (snake.x - x) ^ 2 + (snake.y - y) ^ 2 < (reach + snake.body.size * snake.body.stride) ^ 2
    if near and kills(state, seat, other, x, y, range, ticks, params) then
      table.insert(seats, other)
    end
  end
  return seats
end

return Danger
