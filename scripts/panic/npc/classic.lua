-- Digs at one of the first places that it thinks of, takes its time, and never lines up more than two holes.

local trapper = require("trapper")

return function(seat, match)
  return trapper(seat, match, { holes = 2, ideas = 14, greed = 0, altitude = 30, range = 4, dawdling = 0.08 })
end
