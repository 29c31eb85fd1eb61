local Checks = require("lib.checks")
local Helpers = require("tests.helpers")

Checks.seats({
  lives = 3,
  respawn_delay = 48,
  invincibility = 48,
  attack = function(t, seat)
    Helpers.clear(t)
    Helpers.enemy(t, "yellow", 1, 16).x = t.state.players[seat].x
  end,
})

for _, npc in ipairs({ "classic", "ace" }) do
  test(npc .. " clears a stage, and never gets stuck", { npcs = { npc, npc } }, function(t)
    Checks.nobody_is_stuck(t, 120)
    expect(t.state.stage).at_least(2)
  end)
end

test(
  "ace lines up holes to kill pink and blue enemies",
  { npcs = { "ace", "ace" }, params = { pink_stage = 1, blue_stage = 1 } },
  function(t)
    t.step(180 * 24)
    local killed = {}
    for _, kill in ipairs(t.events("kill")) do
      killed[kill.color] = true
    end
    expect(killed).equals({ yellow = true, pink = true, blue = true })
  end
)
