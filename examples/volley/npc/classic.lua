-- Is slow to see a spike coming, and seldom blocks.

return require("tactics")({ reaction = 18, wobble = 40, blocks = 0.3 })
