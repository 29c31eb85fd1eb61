-- Reads the ball early, and often blocks.

return require("tactics")({ reaction = 8, wobble = 28, blocks = 0.5 })
