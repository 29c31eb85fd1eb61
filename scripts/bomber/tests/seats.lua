local Checks = require("lib.checks")

Checks.seats({
  lives = 5,
  respawn_delay = 48,
  invincibility = 24,
  attack = function(t, seat)
    local player, ends_at = t.state.players[seat], t.match.tick + 2
    table.insert(t.state.blasts, { seat = 2, cells = { player.cell, player.from }, ends_at = ends_at })
    t.state.burns_until[player.cell], t.state.burns_until[player.from] = ends_at, ends_at
  end,
})
