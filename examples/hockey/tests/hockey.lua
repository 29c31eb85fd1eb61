local DUEL = { params = { seats = 2 } }

-- Gives the puck to a skater, who stands at (x, y) and faces `angle`.
local function carry(t, seat, x, y, angle)
  local skater, puck = t.state.skaters[seat], t.state.puck
  skater.x, skater.y, skater.angle = x, y, angle
  puck.x, puck.y = x, y
  t.step()
  expect(puck.carrier).equals(seat)
end

local function shoot_until_goal(t, seat)
  t.hold(seat, "action")
  t.step_until(function()
    return t.state.goal
  end, 60)
end

test("a goal scores for the team and the shooter, and a face-off follows", DUEL, function(t)
  carry(t, 1, 200, 0, 0)
  shoot_until_goal(t, 1)
  expect({ t.match.teams[1].score, t.match.teams[2].score, t.match.seats[1].score }).equals({ 1, 0, 1 })
  t.step(60)
  expect({ t.state.puck.x, t.state.puck.y, t.state.skaters[1].x }).equals({ 0, 0, -90 })
end)

test("an own goal scores for the other team, and for no skater", DUEL, function(t)
  carry(t, 1, -200, 0, math.pi)
  shoot_until_goal(t, 1)
  expect({ t.match.teams[2].score, t.match.seats[1].score, #t.events("own_goal") }).equals({ 1, 0, 1 })
end)

test("a shot wide of the goal comes back off the boards", DUEL, function(t)
  carry(t, 1, 200, 100, 0)
  t.hold(1, "action")
  t.step(20)
  expect(t.state.puck.vx).at_most(-1)
  expect(t.state.goal).is_false()
end)

test("a rival steals the puck, and a team-mate does not", function(t)
  carry(t, 1, 0, -150, 0)
  t.state.skaters[3].x, t.state.skaters[3].y = 30, -140
  t.step()
  expect(t.state.puck.carrier).equals(1)
  t.state.skaters[2].x, t.state.skaters[2].y = 30, -160
  t.step()
  expect(t.state.puck.carrier).equals(2)
end)

test(
  "an NPC scores against someone who stands still",
  { seeds = 5, params = { seats = 2 }, npcs = { "classic" } },
  function(t)
    t.state.skaters[2].y = 180
    t.step_until(function()
      return t.match.teams[1].score > 0
    end, 300)
  end
)
