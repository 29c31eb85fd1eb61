-- A game whose every answer is known: each seat scores a point a tick, and walks as its buttons say.

local Game = {
  title = "Counter",
  tick_rate = 20,
  seats = 2,
  buttons = { "left", "right" },
  duration = 600,
  params = { noise = { default = 0, min = 0, max = 2000, doc = "Dots that jump about, to make the feed large" } },
  events = { beat = { text = "Beat {count}", drama = 0.9 } },
}

function Game.init()
  return { x = { 0, 0 } }
end

function Game.tick(state, match)
  for number, seat in ipairs(match.seats) do
    state.x[number] = state.x[number] + (seat.input.right and 1 or 0) - (seat.input.left and 1 or 0)
    match.score(number, 1)
  end
  if match.tick % 10 == 0 then
    match.emit("beat", { count = match.tick / 10, seat = 1 })
  end
end

return Game
