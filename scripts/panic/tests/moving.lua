local Helpers = require("tests.helpers")
local Tower = require("tower")

local clear, hold, hole, stand = Helpers.clear, Helpers.hold, Helpers.hole, Helpers.stand

test(
  "the stage is 15 cells wide, with 6 floors 3 cells apart and ladders between neighbours",
  { seeds = 10 },
  function(t)
    local params, from = t.match.params, { 0, 0, 0, 0, 0 }
    expect({ Tower.width(params), params.floors }).equals({ 480, 6 })
    for _, ladder in ipairs(t.state.ladders) do
      expect({ ladder.foot, ladder.foot - ladder.top }).equals({ Tower.floor_y(params, ladder.floor), 96 })
      from[ladder.floor] = from[ladder.floor] + 1
    end
    expect(from).equals({ 3, 3, 3, 3, 3 })
  end
)

test("the first player starts in column 7 of the ground floor", function(t)
  expect({ t.state.players[1].x, t.state.players[1].floor }).equals({ 7 * 32 + 16, 1 })
end)

test("a player runs 4 px a tick, within the floor's ends", function(t)
  clear(t)
  local player = stand(t, 2, 240)
  hold(t, "left", 3)
  expect(player.x).equals(228)
  hold(t, "left", 100)
  expect(player.x).equals(16)
  hold(t, "right", 200)
  expect(player.x).equals(464)
end)

test("a player climbs 4 px a tick, only on a ladder and only between its floors", function(t)
  clear(t)
  local player = stand(t, 2, 400)
  local foot = player.y
  hold(t, "down", 3)
  expect(player.y).equals(foot)
  hold(t, "up", 3)
  expect(player.y).equals(foot - 12)
  hold(t, "up", 50)
  expect({ player.y, player.floor }).equals({ foot - 96, 3 })
  hold(t, "down", 50)
  expect({ player.y, player.floor }).equals({ foot, 2 })
end)

test("within 8 px of a ladder a player snaps onto it", function(t)
  clear(t)
  for _, case in ipairs({ { 388, 388 }, { 392, 400 }, { 408, 400 }, { 412, 412 } }) do
    local player = stand(t, 2, case[1])
    hold(t, "up", 1)
    expect({ player.x, player.floor == nil }).equals({ case[2], case[2] == 400 })
    t.step()
  end
end)

test("a player leaves a ladder sideways only within 8 px of a floor, and snaps onto it", function(t)
  clear(t)
  for _, case in ipairs({ { 2, 2 }, { 3 }, { 21 }, { 22, 3 } }) do
    local player, floor = stand(t, 2, 400), case[2]
    hold(t, "up", case[1])
    hold(t, "left", 1)
    expect({ player.x, player.floor }).equals({ floor and 396 or 400, floor })
    expect(not floor or player.y == Tower.floor_y(t.match.params, floor)).is_true()
  end
end)

test("a player cannot walk into an unfinished hole, or one that holds an enemy", function(t)
  clear(t)
  hole(t, 2, 320, 2)
  hole(t, 2, 160)
  Helpers.enemy(t, "yellow", 2, 160)
  local player = stand(t, 2, 240)
  hold(t, "right", 30)
  expect(player.x).equals(288)
  hold(t, "left", 40)
  expect({ player.x, player.floor }).equals({ 192, 2 })
end)

test("a finished, empty hole drops a player one floor in 0.3 s, and on through another below", function(t)
  clear(t)
  hole(t, 4, 160)
  for floors = 1, 2 do
    local player = stand(t, 4, 128)
    hold(t, "right", 6)
    expect(t.drawn("sound")[1].name).equals("fall")
    local ticks = t.step_until(function()
      return player.floor
    end)
    expect(ticks / 24).near(0.3 * floors, floors / 48)
    expect({ player.floor, player.x }).equals({ 4 - floors, 160 })
    hole(t, 3, 160)
  end
end)

test("the player has a four-frame run, facing either way", function(t)
  clear(t)
  for _, direction in ipairs({ "left", "right" }) do
    hold(t, direction, 2)
    local run = nil
    for _, sprite in ipairs(t.drawn("sprite")) do
      run = sprite.key == 1 and sprite or run
    end
    expect({ require("view").frames[run.art], run.fps > 0, run.flip }).equals({ 4, true, direction == "left" })
  end
end)
