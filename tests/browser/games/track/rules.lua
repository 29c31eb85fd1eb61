-- A game whose picture can be read back as numbers: a hand sweeps across the field, and each seat slides along a lane.
local Game = {
  title = "Track",
  about = "Slide along your lane.",
  tick_rate = 24,
  seats = { default = 2, min = 1, max = 4 },
  duration = 0,
  buttons = { "left", "right", "action", "quit" },
  keys = { quit = "KeyQ" },
  params = { pace = { default = 1, min = 0, max = 9, doc = "How far the hand moves in a tick" } },
  events = { lap = { text = "{seat} began lap {lap}", drama = 0.8 } },
}

local LAP = 120

function Game.init()
  return { swept = 0, runners = {} }
end

function Game.join(state, seat)
  state.runners[seat] = { x = 200 }
end

local function steer(runner, seat, match)
  local holder = match.seats[seat]
  local step = (holder.input.right and 4 or 0) - (holder.input.left and 4 or 0)
  runner.x = math.max(20, math.min(380, runner.x + step))
  if holder.pressed.action then
    match.score(seat, 10)
  end
  if holder.pressed.quit then
    match.release(seat)
  end
end

function Game.tick(state, match)
  state.swept = state.swept + match.params.pace
  for seat, runner in ipairs(state.runners) do
    steer(runner, seat, match)
  end
  if match.tick % LAP == 0 then
    match.emit("lap", { seat = 1, lap = match.tick / LAP + 1 })
    match.score(1, 1)
  end
  if match.tick % 24 == 0 then
    print("second", match.tick / 24)
  end
end

return Game
