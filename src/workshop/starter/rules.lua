-- The rules: what happens. Everyone runs for coins, and a big one is worth five.
-- While `grandstand serve` runs, saving any file here changes the match that is being played.

local SIZE = 480 -- the field is this many pixels square
local REACH = 20 -- a runner picks up a coin within this many pixels

---@type Game
local Game = {
  title = "Starter",
  about = "Run for the coins. The big ones are worth five.",
  tick_rate = 24,
  seats = { default = 4, min = 1, max = 8 },
  buttons = { "up", "down", "left", "right" },
  duration = 60,
  -- Each of these gets a control in the studio, and can be set or swept from the command line.
  params = {
    speed = { default = 4, min = 1, max = 10, doc = "Pixels that a runner makes in a tick" },
    coins = { default = 6, min = 1, max = 30, doc = "Coins on the field" },
    big_chance = { default = 0.15, min = 0, max = 1, doc = "How likely a new coin is to be a big one" },
  },
  -- Event lines, statistics, highlights and the director's shots all come from these.
  events = {
    coin = { drama = 0.1 },
    big_coin = { text = "{seat} grabbed a big coin", drama = 0.6 },
  },
}

local function random_place()
  return math.random(REACH, SIZE - REACH), math.random(REACH, SIZE - REACH)
end

local function move_runners(state, match)
  for seat, runner in ipairs(state.runners) do
    local input = match.seats[seat].input
    local dx = (input.right and 1 or 0) - (input.left and 1 or 0)
    local dy = (input.down and 1 or 0) - (input.up and 1 or 0)
    local step = match.params.speed / math.max(1, math.sqrt(dx * dx + dy * dy))
    runner.x = math.clamp(runner.x + dx * step, REACH, SIZE - REACH)
    runner.y = math.clamp(runner.y + dy * step, REACH, SIZE - REACH)
  end
end

-- Everyone within reach scores, so that no seat gains from being handled first.
local function pick_up_coins(state, match)
  for index = #state.coins, 1, -1 do
    local coin, taken = state.coins[index], false
    for seat, runner in ipairs(state.runners) do
      if (runner.x - coin.x) ^ 2 + (runner.y - coin.y) ^ 2 <= REACH ^ 2 then
        match.score(seat, coin.big and 5 or 1)
        match.emit(coin.big and "big_coin" or "coin", { seat = seat, x = coin.x, y = coin.y })
        taken = true
      end
    end
    if taken then
      table.remove(state.coins, index)
    end
  end
end

local function scatter_coins(state, match)
  while #state.coins < match.params.coins do
    local x, y = random_place()
    table.insert(state.coins, { x = x, y = y, big = math.random() < match.params.big_chance })
  end
end

-- The state is plain data: tables, numbers, strings and booleans.
function Game.init(match)
  local state = { size = SIZE, runners = {}, coins = {} }
  scatter_coins(state, match)
  return state
end

-- Called for each seat at the start, and again whenever someone new takes it.
function Game.join(state, seat)
  local x, y = random_place()
  state.runners[seat] = { x = x, y = y }
end

function Game.tick(state, match)
  move_runners(state, match)
  pick_up_coins(state, match)
  scatter_coins(state, match)
end

return Game
