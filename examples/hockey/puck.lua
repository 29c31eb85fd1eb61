-- The puck: loose on the ice, or on its carrier's stick.

local List = require("lib.list")
local Rink = require("rink")

local Puck = {}

local STICK, SLIDE, SPRING = 22, 0.98, 0.8

---A puck for a face-off. It drifts a little, so that no two are alike.
function Puck.drop()
  return { x = 0, y = 0, vx = math.random() - 0.5, vy = 4 * math.random() - 2 }
end

---Gives the puck to a skater who can reach it, unless a team-mate has it. Chance decides between several.
function Puck.take(state, match)
  local puck, takers = state.puck, {}
  local team = puck.carrier and match.seats[puck.carrier].team
  for seat, skater in ipairs(state.skaters) do
    local can_take = match.tick >= skater.ready_at and match.seats[seat].team ~= team
    if can_take and Rink.distance(skater, puck) < match.params.reach then
      table.insert(takers, seat)
    end
  end

  local taker = List.pick(takers)
  if taker then
    if puck.carrier then
      state.skaters[puck.carrier].ready_at = match.tick + match.params.recovery
      match.emit("steal", { seat = taker, target = puck.carrier, x = math.round(puck.x), y = math.round(puck.y) })
    end
    puck.carrier, puck.touched_by = taker, taker
  end
end

---Sends the puck the way its carrier faces, if they press Action.
function Puck.shoot(state, match)
  local puck, seat = state.puck, state.puck.carrier
  if seat and match.seats[seat].input.action then
    local skater, speed = state.skaters[seat], match.params.shot
    puck.vx, puck.vy, puck.carrier = speed * math.cos(skater.angle), speed * math.sin(skater.angle), nil
    skater.ready_at = match.tick + match.params.recovery
    match.emit("shot", { seat = seat, x = math.round(puck.x), y = math.round(puck.y) })
  end
end

---Moves the puck. Only a goal's mouth lets it through the boards.
function Puck.move(state, params)
  local puck = state.puck
  local carrier = state.skaters[puck.carrier]
  if carrier then
    puck.x, puck.y = carrier.x + STICK * math.cos(carrier.angle), carrier.y + STICK * math.sin(carrier.angle)
  else
    puck.x, puck.y, puck.vx, puck.vy = puck.x + puck.vx, puck.y + puck.vy, puck.vx * SLIDE, puck.vy * SLIDE
  end
  if math.abs(puck.y) > params.goal / 2 then
    Rink.bounce(puck, Rink.PUCK, SPRING)
  end
end

return Puck
