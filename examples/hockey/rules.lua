-- Hockey: two teams, one puck.

local Puck = require("puck")
local Rink = require("rink")

local Game = {
  title = "Hockey",
  about = "Skate into the puck to take it, from the ice or from a rival. Action shoots it the way you face: at the "
    .. "goal, or to a team-mate. Red attacks to the right, and the team with more goals wins.",
  tick_rate = 30,
  seats = { default = 6, min = 2, max = 10 },
  buttons = { "up", "down", "left", "right", "action" },
  duration = 120,
  teams = { { name = "Red", color = "#e5484d" }, { name = "Blue", color = "#2f7df6" } },
  params = {
    push = { default = 0.5, min = 0.1, max = 1.5, doc = "Speed that a skater gains in a tick" },
    glide = { default = 0.9, min = 0.7, max = 0.96, doc = "Share of its speed that a skater keeps each tick" },
    burden = { default = 0.85, min = 0.5, max = 1.2, doc = "Share of the push that is left to whoever has the puck" },
    shot = { default = 15, min = 6, max = 24, doc = "Pixels a tick at which a shot starts" },
    reach = { default = 20, min = 14, max = 40, doc = "Distance from which a skater takes the puck" },
    recovery = { default = 20, min = 4, max = 90, doc = "Ticks until whoever lost the puck can take it again" },
    goal = { default = 130, min = 50, max = 220, doc = "Width of a goal's mouth" },
    celebration = { default = 60, min = 1, max = 150, doc = "Ticks from a goal to the face-off" },
  },
  events = {
    shot = { drama = 0.2 },
    steal = { drama = 0.3 },
    goal = { text = "{seat} scores!", drama = 1 },
    own_goal = { text = "{seat} scores an own goal", drama = 0.9 },
  },
}

local function line_up(state, seat, match)
  local attack = Rink.attack(match.seats[seat].team)
  local place = math.ceil(seat / 2) - 1 -- in its team, from 0
  state.skaters[seat] = {
    x = -attack * (90 + 50 * place),
    y = (place % 2 == 0 and attack or -attack) * math.min(place, 1) * 90,
    vx = 0,
    vy = 0,
    angle = attack > 0 and 0 or math.pi,
    ready_at = 0,
  }
end

local function face_off(state, match)
  for seat in ipairs(match.seats) do
    line_up(state, seat, match)
  end
  state.puck, state.goal = Puck.drop(), nil
end

local function skate(state, match)
  local params = match.params
  for seat, skater in ipairs(state.skaters) do
    local input = match.seats[seat].input
    local dx = (input.right and 1 or 0) - (input.left and 1 or 0)
    local dy = (input.down and 1 or 0) - (input.up and 1 or 0)
    if dx ~= 0 or dy ~= 0 then
      local angle, push = math.atan2(dy, dx), params.push * (state.puck.carrier == seat and params.burden or 1)
      skater.vx, skater.vy = skater.vx + push * math.cos(angle), skater.vy + push * math.sin(angle)
      skater.angle = skater.angle + math.clamp((angle - skater.angle + math.pi) % (2 * math.pi) - math.pi, -0.25, 0.25)
    end
    skater.vx, skater.vy = skater.vx * params.glide, skater.vy * params.glide
    skater.x, skater.y = skater.x + skater.vx, skater.y + skater.vy
    Rink.bounce(skater, Rink.SKATER, 0.3)
  end
end

-- A bump changes speeds and not places, so the order of the pairs makes no difference.
local function bump_skaters(state)
  for seat, a in ipairs(state.skaters) do
    for other = seat + 1, #state.skaters do
      local b = state.skaters[other]
      local distance = Rink.distance(a, b)
      if distance > 0 and distance < 2 * Rink.SKATER then
        local force = 0.25 * (2 * Rink.SKATER - distance) / distance
        local dx, dy = (b.x - a.x) * force, (b.y - a.y) * force
        a.vx, a.vy, b.vx, b.vy = a.vx - dx, a.vy - dy, b.vx + dx, b.vy + dy
      end
    end
  end
end

local function score_goal(state, match)
  local puck = state.puck
  if math.abs(puck.x) > Rink.END then
    local team, seat = puck.x > 0 and 1 or 2, puck.touched_by
    local own = seat ~= nil and match.seats[seat].team ~= team
    match.score_team(team, 1)
    if seat and not own then
      match.score(seat, 1)
    end
    match.emit(own and "own_goal" or "goal", { seat = seat, x = math.round(puck.x), y = math.round(puck.y) })
    state.goal = { team = team, tick = match.tick }
  end
end

function Game.init(match)
  local state = { skaters = {} }
  face_off(state, match)
  return state
end

function Game.tick(state, match)
  skate(state, match)
  bump_skaters(state)
  if not state.goal then
    Puck.take(state, match)
    Puck.shoot(state, match)
    Puck.move(state, match.params)
    score_goal(state, match)
  elseif match.tick >= state.goal.tick + match.params.celebration then
    face_off(state, match)
  end
end

return Game
