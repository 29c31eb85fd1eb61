-- A point for each press, so that a benchmark can tell which frame shows it.

local Game = { title = "Echo", tick_rate = 60, seats = 1, buttons = { "action" }, duration = 0 }

function Game.init()
  return {}
end

function Game.tick(_state, match)
  match.score(1, match.seats[1].pressed.action and 1 or 0)
end

return Game
