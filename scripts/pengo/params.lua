-- The numbers that a designer can change: `--set NAME=VALUE`, or the studio.

return {
  size = { default = 15, min = 7, max = 31, step = 2, restart = true, doc = "Cells a side" },
  speed = { default = 4, min = 1, max = 16, doc = "Pixels that a player moves in a tick; a cell is 32" },
  block_speed = { default = 16, min = 4, max = 32, doc = "Pixels that a block slides in a tick" },
  push_time = { default = 8, min = 1, max = 48, doc = "Ticks that a push keeps a player standing" },
  hit_range = { default = 24, min = 17, max = 32, doc = "A sliding block hits a rival within this many pixels" },

  lives = { default = 5, min = 1, max = 99, doc = "A person's lives" },
  respawn_delay = { default = 48, min = 1, max = 240, doc = "Ticks from a knock-out to the return" },
  invincibility = { default = 72, min = 0, max = 240, doc = "Ticks of safety after a respawn or a join" },

  refill_below = { default = 45, min = 0, max = 200, doc = "New ice comes when fewer blocks than this are left" },
  refill_warning = { default = 48, min = 1, max = 240, doc = "Ticks of warning before new ice comes" },

  kill_points = { default = 1000, min = 0, max = 10000, doc = "Points for a rival" },
  combo_factor = { default = 2, min = 1, max = 4, doc = "Each more rival in one slide is worth this many times more" },

  sparks = { default = 24, min = 0, max = 100, doc = "Sparks that a knock-out throws" },
  spark_speed_min = { default = 8, min = 0, max = 30, doc = "Pixels a tick of the slowest spark" },
  spark_speed_max = { default = 15, min = 0, max = 30, doc = "Pixels a tick of the fastest spark" },
  spark_time = { default = 12, min = 1, max = 48, doc = "Ticks until sparks and broken ice vanish" },
}
