local Checks = require("lib.checks")
local Field = require("field")
local Helpers = require("tests.helpers")

local bomb, brick, cell, stand = Helpers.bomb, Helpers.brick, Helpers.cell, Helpers.stand

local function classic(bombs)
  return { npcs = { "classic" }, params = { bricks = 0, regrow_below = 0, invincibility = 0, classic_bombs = bombs } }
end

-- Arranges the same situation many times over, and counts where seat 1 goes and whether it drops a bomb.
local function choices(t, rounds, arrange)
  local counts = { up = 0, down = 0, left = 0, right = 0, wait = 0, bomb = 0 }
  local player = t.state.players[1]
  for _ = 1, rounds do
    t.state.bombs = {}
    arrange()
    local start, bombs = player.cell, #t.state.bombs
    t.step(8)
    local choice = player.cell == start and "wait" or player.facing
    counts[choice], counts.bomb = counts[choice] + 1, counts.bomb + #t.state.bombs - bombs
  end
  return counts
end

test("classic picks at random, and does not turn back while there is another way", classic(0), function(t)
  local counts = choices(t, 150, function()
    stand(t, 1, 7, 7, "right")
  end)
  expect({ counts.left, counts.wait }).equals({ 0, 0 })
  for _, direction in ipairs({ "up", "down", "right" }) do
    expect(counts[direction], direction).near(50, 20)
  end
end)

test("classic turns back when that is the only way", classic(0), function(t)
  brick(t, 3, 1)
  expect(choices(t, 10, function()
    stand(t, 1, 2, 1, "right")
  end).left).equals(10)
end)

test("from a safe cell classic steps only onto safe cells, and waits if there is none", classic(2), function(t)
  expect(choices(t, 20, function()
    stand(t, 1, 6, 7, "right")
    bomb(t, 2, 5, 5, 100)
    bomb(t, 2, 7, 5, 100)
  end).wait).equals(20)
end)

test(
  "in danger classic takes a way that leads to safety, not counting one back through its cell",
  classic(0),
  function(t)
    brick(t, 5, 1)
    expect(choices(t, 20, function()
      stand(t, 1, 3, 1, "right")
      bomb(t, 2, 2, 1, 100)
    end).down).equals(20)
    expect(choices(t, 20, function()
      stand(t, 1, 4, 1, "right")
      bomb(t, 2, 2, 1, 100)
    end).left).equals(20)
  end
)

test("classic drops a bomb one time in three, and leaves by a way that escapes it", classic(2), function(t)
  brick(t, 3, 1)
  local counts = choices(t, 300, function()
    stand(t, 1, 1, 1, "left") -- it would not turn back to the right, where there is no shelter either
  end)
  expect(counts.bomb).near(100, 30)
  expect(counts.down).equals(300)
end)

test("classic drops no bomb that it could not escape", classic(2), function(t)
  brick(t, 3, 1)
  brick(t, 1, 3)
  expect(choices(t, 40, function()
    stand(t, 1, 1, 1)
  end).bomb).equals(0)
end)

test("classic has at most 2 bombs out, whatever it has picked up", classic(2), function(t)
  t.state.players[1].extra_bombs = 3
  expect(choices(t, 40, function()
    stand(t, 1, 7, 7)
    bomb(t, 1, 3, 11, 100)
    bomb(t, 1, 11, 3, 100)
  end).bomb).equals(0)
end)

for _, npc in ipairs({ "classic", "ace" }) do
  test(npc .. " never gets stuck", { npcs = { npc, npc, npc, npc } }, function(t)
    Checks.nobody_is_stuck(t, 90)
  end)

  test(npc .. " does not blow itself up when left alone", { npcs = { npc }, params = { seats = 2 } }, function(t)
    t.state.tiles[cell(12, 1)], t.state.tiles[cell(13, 2)] = Field.WALL, Field.WALL -- seat 2 is out of reach
    t.step(60 * 24)
    expect(#t.events("accident")).equals(0)
    expect(#t.events("brick")).at_least(15)
  end)
end

test("ace outscores classic", { npcs = { "ace", "classic", "classic", "ace" } }, function(t)
  t.step(180 * 24)
  local seats = t.match.seats
  expect(seats[1].score + seats[4].score).at_least(seats[2].score + seats[3].score + 1)
end)
