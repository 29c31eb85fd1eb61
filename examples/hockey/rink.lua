-- The rink's shape. Its centre is (0, 0).

local Rink = {
  END = 380, -- from the centre to a goal line
  SIDE = 220, -- from the centre to the side boards
  CORNER = 90, -- radii
  SKATER = 14,
  PUCK = 6,
}

---The direction along x in which a team attacks.
---@param team integer
---@return integer
function Rink.attack(team)
  return team == 1 and 1 or -1
end

---@return number
function Rink.distance(a, b)
  return math.sqrt((a.x - b.x) ^ 2 + (a.y - b.y) ^ 2)
end

---Keeps a moving circle inside the boards.
---@param body { x: number, y: number, vx: number, vy: number }
---@param radius number
---@param spring number The share of its speed into the boards that it gets back.
function Rink.bounce(body, radius, spring)
  -- The rink is everywhere within CORNER of an inner rectangle.
  local inner_x, inner_y = Rink.END - Rink.CORNER, Rink.SIDE - Rink.CORNER
  local dx, dy = body.x - math.clamp(body.x, -inner_x, inner_x), body.y - math.clamp(body.y, -inner_y, inner_y)
  local distance = math.sqrt(dx ^ 2 + dy ^ 2)
  local over = distance + radius - Rink.CORNER
  if over > 0 then
    dx, dy = dx / distance, dy / distance
    local kick = (1 + spring) * math.max(0, body.vx * dx + body.vy * dy)
    body.x, body.y, body.vx, body.vy = body.x - dx * over, body.y - dy * over, body.vx - dx * kick, body.vy - dy * kick
  end
end

return Rink
