-- The numbers that a designer can change: `--set NAME=VALUE`, or the studio.

return {
  size = { default = 4000, min = 1500, max = 10000, restart = true, doc = "Length of the cube's side" },
  launch_distance = {
    default = 0.6,
    min = 0.1,
    max = 0.9,
    doc = "Where ships start, from the centre (0) to a face (1)",
  },

  person_speed = { default = 16, min = 2, max = 48, doc = "Units a tick for a person's ship" },
  npc_speed = { default = 8, min = 2, max = 48, doc = "Units a tick for an NPC's ship" },
  turn = { default = 0.045, min = 0.02, max = 0.15, doc = "Radians a tick while a direction is held" },
  steepest = { default = 1.25, min = 0.5, max = 1.5, doc = "The steepest climb or dive, in radians" },
  ship_radius = { default = 44, min = 15, max = 120, doc = "How near a shot must pass to hit" },

  shot_speed = { default = 72, min = 50, max = 300, doc = "Units a tick for a shot" },
  shot_range = { default = 1400, min = 400, max = 5000, doc = "How far a shot flies" },
  reload = { default = 8, min = 2, max = 72, doc = "Ticks from one shot to the next" },

  shield = { default = 10, min = 1, max = 20, doc = "Hits that destroy a ship" },
  hit_invincibility = { default = 24, min = 0, max = 120, doc = "Ticks of safety after a hit" },
  invincibility = { default = 72, min = 0, max = 240, doc = "Ticks of safety after a respawn or a join" },
  lives = { default = 3, min = 1, max = 99, doc = "A person's lives" },
  respawn_delay = { default = 48, min = 0, max = 240, doc = "Ticks from a ship's end to the next one's launch" },

  hit_points = { default = 100, min = 0, max = 1000, doc = "Points for a hit" },
  kill_points = { default = 1000, min = 0, max = 10000, doc = "Points for the hit that destroys a ship" },

  sparks = { default = 30, min = 0, max = 200, doc = "Sparks in an explosion" },
  spark_speed_min = { default = 8, min = 0, max = 40, doc = "Units a tick for the slowest spark" },
  spark_speed_max = { default = 15, min = 0, max = 40, doc = "Units a tick for the fastest spark" },
  spark_time = { default = 12, min = 1, max = 72, doc = "Ticks for which a spark lasts" },
}
