local Checks = require("lib.checks")

Checks.seats({
  lives = 5,
  respawn_delay = 48,
  invincibility = 24,
  attack = function(t, seat)
    table.insert(
      t.state.blasts,
      { seat = 2, cells = { t.state.players[seat].cell, t.state.players[seat].from }, ends_at = t.match.tick + 2 }
    )
  end,
})
