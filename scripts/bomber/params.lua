-- The numbers that a designer can change: `--set NAME=VALUE`, or the studio.

return {
  size = { default = 15, min = 7, max = 31, step = 2, restart = true, doc = "Cells a side, with the outer wall" },
  bricks = { default = 0.5, min = 0, max = 1, restart = true, doc = "Share of the floor that starts as bricks" },

  speed = { default = 4, min = 1, max = 16, doc = "Pixels that a player moves in a tick; a cell is 32" },
  lives = { default = 5, min = 1, max = 99, doc = "A person's lives" },
  respawn_delay = { default = 48, min = 1, max = 240, doc = "Ticks from a hit to the return" },
  invincibility = { default = 24, min = 0, max = 240, doc = "Ticks of safety after a respawn or a join" },

  bombs = { default = 2, min = 1, max = 8, doc = "Bombs that a player may have out at once" },
  fuse = { default = 72, min = 24, max = 240, doc = "Ticks from a bomb's drop to its blast" },
  reach = { default = 2, min = 1, max = 12, doc = "Cells that flames reach in each direction" },
  flame_time = { default = 12, min = 1, max = 48, doc = "Ticks that flames last" },

  powerup_chance = { default = 0.15, min = 0, max = 1, doc = "Chance that a brick leaves a power-up" },
  powerup_limit = { default = 3, min = 0, max = 8, doc = "Power-ups of each kind that a player can hold" },

  regrow_below = { default = 20, min = 0, max = 200, doc = "Bricks grow back when fewer than this are left" },
  regrow_share = { default = 0.4, min = 0, max = 1, doc = "Share of the bare floor on which bricks grow back" },
  regrow_warning = { default = 48, min = 1, max = 240, doc = "Ticks of warning before bricks grow back" },
  regrow_clearance = { default = 3, min = 1, max = 8, doc = "No brick grows within this many cells of a player" },

  brick_points = { default = 10, min = 0, max = 1000, doc = "Points for a brick" },
  kill_points = { default = 1000, min = 0, max = 10000, doc = "Points for a rival" },
  sparks = { default = 24, min = 0, max = 100, doc = "Sparks that a hit player throws" },

  classic_bomb_odds = { default = 3, min = 1, max = 20, doc = "`classic` bombs one time in this many that it can" },
  classic_bombs = { default = 2, min = 0, max = 8, doc = "Bombs that `classic` has out at once, at most" },
}
