-- The numbers that a designer can change: `--set NAME=VALUE`, or the studio.

return {
  columns = { default = 15, min = 11, max = 25, step = 2, restart = true, doc = "Width in cells of 32 pixels" },
  floors = { default = 6, min = 4, max = 9, restart = true, doc = "Floors, with the ground" },
  floor_gap = { default = 3, min = 2, max = 4, restart = true, doc = "Cells from one floor to the next" },
  ladders = { default = 3, min = 1, max = 4, doc = "Ladders from each floor to the next, from the next stage" },

  speed = { default = 4, choices = { 1, 2, 4, 8, 16 }, doc = "Pixels that a player moves in a tick" },
  snap = { default = 8, min = 8, max = 15, doc = "A player snaps onto a ladder or a floor from this many pixels" },
  digs = { default = 3, min = 1, max = 6, doc = "Digs that finish a hole" },
  dig_time = { default = 8, min = 1, max = 24, doc = "Ticks that a dig or a fill takes" },
  hole_gap = { default = 16, min = 0, max = 64, doc = "More than this many pixels must be left between holes" },
  fall_time = { default = 0.3, min = 0.05, max = 2, doc = "Seconds that a fall of one floor takes" },

  lives = { default = 3, min = 1, max = 99, doc = "A person's lives" },
  respawn_delay = { default = 48, min = 1, max = 240, doc = "Ticks from being caught to the return" },
  invincibility = { default = 48, min = 0, max = 240, doc = "Ticks of safety after a respawn, a join or a new stage" },

  enemies = { default = 4, min = 1, max = 12, doc = "Enemies on the first stage" },
  more_enemies = { default = 1, min = 0, max = 4, doc = "Enemies that each later stage adds" },
  max_enemies = { default = 7, min = 1, max = 24, doc = "Enemies on a stage, at most" },
  pink_stage = { default = 2, min = 1, max = 20, doc = "The first stage with a pink enemy" },
  blue_stage = { default = 3, min = 1, max = 20, doc = "The first stage with a blue enemy" },

  enemy_speed = { default = 2, min = 0.5, max = 8, step = 0.25, doc = "Pixels that an enemy moves in a tick" },
  chase = { default = 0.95, min = 0, max = 1, doc = "Chance that an enemy at a ladder heads for a player" },
  alertness = { default = 0.15, min = 0, max = 1, doc = "Chance each half cell that an enemy may turn round" },
  touch_range = { default = 20, min = 8, max = 28, doc = "An enemy catches a player within this many pixels" },
  escape_time = { default = 120, min = 24, max = 480, doc = "Ticks that a finished hole holds an enemy" },
  shallow_escape_time = { default = 24, min = 1, max = 240, doc = "Ticks that a shallow hole holds an enemy" },
  daze_time = { default = 24, min = 0, max = 240, doc = "Ticks that an enemy rests when new, or after a fall" },

  yellow_fall = { default = 1, min = 1, max = 3, doc = "Floors that a yellow enemy must fall to die" },
  pink_fall = { default = 2, min = 1, max = 3, doc = "Floors that a pink enemy must fall to die" },
  blue_fall = { default = 3, min = 1, max = 3, doc = "Floors that a blue enemy must fall to die" },

  yellow_points = { default = 500, min = 0, max = 10000, doc = "Points for a yellow enemy" },
  pink_points = { default = 1000, min = 0, max = 10000, doc = "Points for a pink enemy" },
  blue_points = { default = 2000, min = 0, max = 10000, doc = "Points for a blue enemy" },
  stage_pause = { default = 48, min = 1, max = 240, doc = "Ticks from a cleared stage to the next" },
}
