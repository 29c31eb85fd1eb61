local Court = require("court")

---Starts a rally with the ball as given, last played by `seat`, and everyone out of the way.
local function arrange(t, ball, seat, kind, count)
  for _, player in ipairs(t.state.players) do
    player.x = Court.SIDE[player.team] * 370
  end
  t.state.phase = "rally"
  t.state.ball = { x = ball.x, y = ball.y, vx = ball.vx or 0, vy = 0 }
  t.state.touch = { seat = seat, team = t.match.seats[seat].team, kind = kind, count = count, tick = -100 }
end

local function play_until(t, phase)
  t.step_until(function()
    return t.state.phase == phase
  end, 600)
end

local function team_scores(t)
  return { t.match.teams[1].score, t.match.teams[2].score }
end

test("a player stays in their own half", function(t)
  t.hold(3, "right")
  t.step(100)
  expect(t.state.players[3].x).at_most(-Court.BODY)
end)

test("a serve that nobody makes goes by itself, and clears the net", { seeds = 10 }, function(t)
  local team = t.state.touch.team
  play_until(t, "rally")
  expect(Court.team_at((Court.forecast(t.state.ball, t.match.params.gravity, 0)))).differs(team)
end)

test("a ball that lands is a point for the other team, which serves", function(t)
  arrange(t, { x = 100, y = -50 }, 3, "bump", 3)
  play_until(t, "serve")
  expect(team_scores(t)).equals({ 1, 0 })
  expect(t.match.seats[3].score).equals(1)
  expect(t.state.touch.team).equals(1)
end)

test("the net stops a low ball, however fast", function(t)
  arrange(t, { x = -20, y = -100, vx = 60 }, 1, "spike", 1)
  t.step()
  expect(#t.events("net")).equals(1)
  expect(t.state.ball.x).at_most(0)
end)

test("a team has no fourth touch", function(t)
  arrange(t, { x = -370, y = -150 }, 1, "bump", 3)
  play_until(t, "cheer")
  expect(t.events("bump")).equals({})
  expect(team_scores(t)).equals({ 0, 1 })
end)

test("a set stays in the team's half, and the third touch goes over", function(t)
  for count, team in ipairs({ 1, 2 }) do
    arrange(t, { x = -370, y = -60 }, 1, "bump", count)
    t.step()
    expect(Court.team_at((Court.forecast(t.state.ball, t.match.params.gravity, 0)))).equals(team)
  end
end)

test("action in the air is a spike", function(t)
  arrange(t, { x = -80, y = -260 }, 3, "bump", 1)
  t.state.players[1].x = -80
  t.hold(1, "up", "action")
  play_until(t, "cheer")
  expect(t.events("spike")[1].seat).equals(1)
  expect(team_scores(t)).equals({ 1, 0 })
end)

test("a jump at the net blocks a spike", function(t)
  arrange(t, { x = -40, y = -170, vx = 11 }, 1, "spike", 2)
  t.state.players[2].x, t.state.players[2].y = 40, -160
  play_until(t, "cheer")
  expect(t.events("block")[1].target).equals(1)
  expect(team_scores(t)).equals({ 0, 1 })
end)

test("a spike is played if it is met squarely, and otherwise scores for the spiker", function(t)
  for y, kind in pairs({ [-60] = "shank", [-35] = "bump" }) do
    arrange(t, { x = 335, y = y, vx = 13 }, 1, "spike", 2)
    t.step()
    expect(t.state.touch.kind).equals(kind)
    if kind == "shank" then
      play_until(t, "cheer")
    end
  end
  expect(t.match.seats[1].score).equals(1)
end)

test("the first team to 7 wins", function(t)
  t.score_team(1, 6)
  t.score_team(2, 6)
  arrange(t, { x = -100, y = -50 }, 2, "bump", 3)
  t.step_until(t.finished, 200)
  for _, line in ipairs(t.results()) do
    expect(line.rank <= 2, "seat " .. line.seat).equals(line.seat % 2 == 0)
  end
end)

test("NPCs keep up rallies, with spikes and points", { npcs = table.create(4, "classic") }, function(t)
  t.step(60 * t.match.tick_rate)
  expect(#t.events("bump"), "bumps").at_least(10)
  expect(#t.events("spike"), "spikes").at_least(5)
  expect(#t.events("point"), "points").at_least(1)
end)
