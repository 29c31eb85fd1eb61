-- Volley: beach volleyball, seen from the side.

local Court = require("court")

local FALL = 0.45 -- a player's gravity
local SERVE_TICKS, CHEER_TICKS, RECOVER_TICKS = 150, 80, 15
local SET_PEAK, LOB_PEAK = -350, -290
local BLOCK_RANGE = 70

local Game = {
  title = "Volley",
  about = "Beach volleyball. Up jumps. Get under the ball to set it up, and hold Action to hit it over: "
    .. "in the air, that is a spike. Jump at the net to block one, or meet it squarely, or it will glance off "
    .. "you. A team has three touches.",
  tick_rate = 60,
  seats = { default = 4, min = 2, max = 6 },
  teams = { { name = "Coral", color = "#ff6b57" }, { name = "Lagoon", color = "#2fd0e0" } },
  buttons = { "left", "right", "up", "action" },
  params = {
    points = { default = 7, min = 1, max = 25, doc = "Points that win the match" },
    speed = { default = 4, min = 2, max = 8, step = 0.5, doc = "Pixels that a player runs in a tick" },
    jump = { default = 11.5, min = 8, max = 14, doc = "A player's speed on leaving the sand" },
    gravity = { default = 0.28, min = 0.1, max = 0.4, doc = "How fast the ball's fall quickens" },
    dig = { default = 16, min = 0, max = 42, doc = "A spike must head this near to a player's middle to be played" },
    spike = { default = 13, min = 6, max = 20, doc = "Pixels that a spike flies in a tick, at most" },
  },
  events = {
    serve = { drama = 0.1 },
    bump = { drama = 0.1 },
    net = { drama = 0.2 },
    spike = { drama = 0.4 },
    shank = { drama = 0.5 },
    block = { text = "{seat} blocks {target}", drama = 0.7 },
    point = { text = "{seat} scores", drama = 0.8 },
    fault = { text = "{seat} drops it", drama = 0.5 },
  },
}

local function other(team)
  return 3 - team
end

---Gives the ball to the team's next server. Its players take turns.
local function prepare_serve(state, match, team)
  local seat = state.last_server[team]
  repeat
    seat = seat % #state.players + 1
  until match.seats[seat].team == team
  state.last_server[team] = seat
  state.phase, state.deadline = "serve", match.tick + SERVE_TICKS
  state.touch = { seat = seat, team = team, count = 0, tick = match.tick }
  local server = state.players[seat]
  server.x = Court.SIDE[team] * (Court.HALF - 60)
  state.ball = { x = server.x, y = server.y - 60, vx = 0, vy = 0 }
end

local function move(player, input, params)
  local side = Court.SIDE[player.team]
  local run = (input.right and 1 or 0) - (input.left and 1 or 0)
  player.x = side * math.clamp((player.x + run * params.speed) * side, Court.BODY + 4, Court.HALF - Court.BODY)
  if input.up and player.y == -Court.BODY then
    player.vy = -params.jump
  end
  player.vy = player.vy + FALL
  player.y = math.min(player.y + player.vy, -Court.BODY)
  if player.y == -Court.BODY then
    player.vy = 0
  end
end

---A block is a free touch. `rival` is the seat that sent the ball over, if this is the first touch since.
local function note_touch(state, match, seat, kind)
  local last, team = state.touch, state.players[seat].team
  local ours = last.team == team
  local count, rival = ours and last.count + 1 or 1, not ours and last.seat or nil
  state.touch = { seat = seat, team = team, kind = kind, count = kind == "block" and 0 or count, tick = match.tick }
  state.touch.rival = rival
  match.emit(kind, { seat = seat, target = kind == "block" and rival or nil, x = state.ball.x, y = state.ball.y })
end

local function serve(state, match)
  local seat, ball = state.touch.seat, state.ball
  local server = state.players[seat]
  ball.x, ball.y = server.x, server.y - 60
  if match.seats[seat].pressed.action or match.tick >= state.deadline then
    Court.lob(ball, match.params.gravity, -Court.SIDE[server.team] * math.random(120, 360), LOB_PEAK)
    state.phase = "rally"
    note_touch(state, match, seat, "serve")
  end
end

---The seat that plays the ball now, if any: the nearest that touches it. Nobody has a fourth touch.
local function striker(state, match)
  local ball, touch = state.ball, state.touch
  local nearest, least = {}, (Court.BODY + Court.BALL) ^ 2
  for seat, player in ipairs(state.players) do
    local spent = touch.count == 3 or touch.kind == "serve" or match.tick < touch.tick + RECOVER_TICKS
    local gap = (ball.x - player.x) ^ 2 + (ball.y - player.y) ^ 2
    if gap <= least and not (player.team == touch.team and spent) then
      nearest, least = gap < least and {} or nearest, gap
      table.insert(nearest, seat)
    end
  end
  return #nearest > 0 and nearest[math.random(#nearest)] or nil
end

---Plays the ball, and returns the kind of touch. The further in front of the player it is, the further it goes.
local function strike(state, match, seat)
  local ball, player, touch, params = state.ball, state.players[seat], state.touch, match.params
  local forward = -Court.SIDE[player.team]
  local ahead = (ball.x - player.x) * forward / (Court.BODY + Court.BALL)
  local high, ours = ball.y < Court.NET_TOP, touch.team == player.team
  local attacks, defends = match.seats[seat].input.action, touch.kind == "spike" and not ours
  if defends and high and math.abs(player.x) < BLOCK_RANGE then
    ball.vx, ball.vy = -ball.vx * 0.6, 0
    return "block"
  elseif defends and Court.miss(ball, player) > params.dig then
    ball.vx, ball.vy = ball.vx * 0.5, -4
    return "shank"
  elseif high and attacks then
    Court.drive(ball, params.gravity, forward * math.clamp(260 + ahead * 300, 140, 380), params.spike)
    return "spike"
  elseif attacks or (ours and touch.count == 2) then
    Court.lob(ball, params.gravity, forward * (220 + ahead * 160), LOB_PEAK)
  else
    Court.lob(ball, params.gravity, forward * (-90 + ahead * 50), SET_PEAK)
  end
  return "bump"
end

---The point goes to the other half. A player has won it if theirs was the last touch, or a spike that was shanked.
local function award(state, match)
  local ball, touch = state.ball, state.touch
  local team = other(Court.team_at(ball.x))
  local seat = touch.kind == "shank" and touch.rival or touch.seat
  local won = state.players[seat].team == team
  match.score_team(team, 1)
  if won then
    match.score(seat, 1)
  end
  match.emit(won and "point" or "fault", { seat = seat, x = ball.x, y = ball.y })
  state.phase, state.deadline, state.scorers = "cheer", match.tick + CHEER_TICKS, team
end

local function rally(state, match)
  local ball = state.ball
  if Court.fly(ball, match.params.gravity) then
    match.emit("net", { x = ball.x, y = ball.y })
  end
  local seat = state.touch.kind ~= "shank" and striker(state, match)
  if seat then
    note_touch(state, match, seat, strike(state, match, seat))
  elseif ball.y >= -Court.BALL then
    ball.y = -Court.BALL
    award(state, match)
  end
end

local function cheer(state, match)
  if match.tick < state.deadline then
    return
  elseif match.teams[state.scorers].score >= match.params.points then
    match.finish()
  else
    prepare_serve(state, match, state.scorers)
  end
end

local PHASES = { serve = serve, rally = rally, cheer = cheer }

function Game.init(match)
  local state = { players = {}, last_server = {} }
  for seat, holder in ipairs(match.seats) do
    local x = Court.SIDE[holder.team] * 100 * math.ceil(seat / 2)
    state.players[seat] = { team = holder.team, x = x, y = -Court.BODY, vy = 0 }
    state.last_server[holder.team] = seat
  end
  prepare_serve(state, match, math.random(2))
  return state
end

function Game.tick(state, match)
  for seat, player in ipairs(state.players) do
    move(player, match.seats[seat].input, match.params)
  end
  PHASES[state.phase](state, match)
end

return Game
