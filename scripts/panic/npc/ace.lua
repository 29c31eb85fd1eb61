-- Picks sheltered places, lines up as many holes as its prey takes, and races for any enemy that can be finished off.

local trapper = require("trapper")

return function(seat, match)
  return trapper(seat, match, { holes = 3, ideas = 50, greed = 30, altitude = 30, range = 30, dawdling = 0 })
end
