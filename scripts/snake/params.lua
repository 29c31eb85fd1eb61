-- Every number that the rules use. Distances are in pixels, and times in ticks.

local Food = require("food")

return {
  width = { default = 1200, min = 400, max = 3000, restart = true, doc = "Width of the standard field" },
  height = { default = 800, min = 400, max = 3000, restart = true, doc = "Height of the standard field" },
  crowd = { default = 8, min = 4, max = 64, restart = true, doc = "Seats beyond which the field and its food grow" },

  speed = { default = 2, min = 0.5, max = 6, doc = "Pixels a tick" },
  turn = { default = 0.1, min = 0.02, max = 0.3, doc = "Radians a tick while Left or Right is held" },
  radius = { default = 6, min = 2, max = 16, doc = "Half a snake's thickness" },
  start_length = { default = 60, min = 10, max = 600, doc = "Points in a new snake's body" },
  neck = { default = 30, min = 0, max = 120, doc = "Newest points of a body, which harm no one" },

  food = { default = 50, min = 0, max = 300, doc = "Pieces that the food is made up to, on a standard field" },
  food_smallest = { default = 2, min = 1, max = Food.LARGEST, doc = "Radius of the smallest food" },
  food_largest = { default = 5, min = 1, max = Food.LARGEST, doc = "Radius of the largest food" },
  growth = { default = 2, min = 0, max = 10, doc = "Length gained, as a multiple of the food's radius" },
  flash = { default = 16, min = 0, max = 120, doc = "Ticks for which a dead snake flashes before it turns into food" },
  remains_spacing = { default = 8, min = 4, max = 64, doc = "Points of a dead snake for each piece of food it leaves" },

  lives = { default = 3, min = 1, max = 99, doc = "A person's lives" },
  respawn_delay = { default = 120, min = 0, max = 600, doc = "Ticks from a death to the next snake" },
  invincibility = { default = 90, min = 0, max = 600, doc = "Ticks for which no body can kill a new snake" },
  clearance = { default = 100, min = 20, max = 200, doc = "Distance from walls and rivals at which a snake starts" },

  food_points = { default = 1, min = 0, max = 100, doc = "Score for a piece of food" },
  kill_points = { default = 100, min = 0, max = 1000, doc = "Score for a rival who runs into you" },
}
