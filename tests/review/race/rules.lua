-- A game simple enough that a test can work out any moment of it by hand.
local Game = {
  title = "Race",
  tick_rate = 20,
  seats = { default = 2, min = 1, max = 4 },
  buttons = { "right", "action" },
  duration = 10,
  params = {
    speed = { default = 2, min = 1, max = 8, doc = "Units a tick" },
    lives = { default = 2, min = 1, max = 9, doc = "Zaps that a person can take" },
    track = { default = 200, min = 100, max = 400, restart = true, doc = "Units a lap" },
  },
  events = {
    zap = { text = "{seat} zapped {target}", drama = 0.9, death = true },
    lap = { text = "{seat} ran a lap", drama = 0.2 },
  },
}

function Game.init()
  return { runners = {} }
end

function Game.join(state, seat)
  state.runners[seat] = { x = 0, zapped = 0 }
end

local function zap(state, match, seat)
  local target = seat % #state.runners + 1
  local victim = state.runners[target]
  match.emit("zap", { seat = seat, target = target, x = victim.x, y = 50 })
  match.score(seat, 100)
  victim.x, victim.zapped = 0, victim.zapped + 1
  if victim.zapped >= match.params.lives and match.seats[target].human then
    match.release(target)
  end
end

function Game.tick(state, match)
  for seat, runner in ipairs(state.runners) do
    if match.seats[seat].input.right then
      runner.x = runner.x + match.params.speed
    end
    if runner.x >= match.params.track then
      runner.x = 0
      match.score(seat, 10)
      match.emit("lap", { seat = seat })
    end
    if match.seats[seat].pressed.action then
      zap(state, match, seat)
    end
  end
end

return Game
