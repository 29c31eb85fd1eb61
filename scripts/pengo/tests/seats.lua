local Checks = require("lib.checks")

Checks.seats({
  lives = 5,
  respawn_delay = 48,
  invincibility = 72,
  attack = function(t, seat)
    local player = t.state.players[seat]
    local slider = { seat = 2, victims = 0, start = player.cell, cell = player.cell, facing = "right", to_go = 1 }
    slider.x, slider.y = player.x, player.y
    t.state.sliders = { slider }
  end,
})

for _, npc in ipairs({ "classic", "ace" }) do
  test(npc .. " never gets stuck", { npcs = table.create(8, npc) }, function(t)
    Checks.nobody_is_stuck(t, 60)
    expect(#t.events("knockout")).at_least(10)
  end)
end

test("ace outscores classic", { npcs = { "ace", "classic", "classic", "ace" }, params = { seats = 4 } }, function(t)
  t.step(180 * 24)
  local seats = t.match.seats
  expect(seats[1].score + seats[4].score).at_least(seats[2].score + seats[3].score + 1)
end)
