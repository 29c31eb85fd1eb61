-- Pengo: penguins shove blocks of ice at each other.

local Blocks = require("blocks")
local Grid = require("lib.grid")
local Ice = require("ice")
local Lives = require("lib.lives")
local Players = require("players")
local Walker = require("lib.walker")

local Game = {
  title = "Pengo",
  about = "Face a block of ice and push it: it slides until something stops it, and flattens every rival on the way. "
    .. "Each more in one slide is worth double. A block with no room to slide breaks, which opens a path.",
  tick_rate = 24,
  seats = { default = 8, min = 2, max = 16 },
  buttons = { "up", "down", "left", "right", "action" },
  duration = 180,
  params = {
    size = { default = 15, min = 7, max = 31, step = 2, restart = true, doc = "Cells a side" },
    speed = { default = 4, min = 1, max = 16, doc = "Pixels that a player moves in a tick; a cell is 32" },
    block_speed = { default = 16, min = 4, max = 32, doc = "Pixels that a block slides in a tick" },
    push_time = { default = 8, min = 1, max = 48, doc = "Ticks that a push keeps a player standing" },
    hit_range = { default = 24, min = 17, max = 32, doc = "A sliding block hits a rival within this many pixels" },
    lives = { default = 5, min = 1, max = 99, doc = "A person's lives" },
    respawn_delay = { default = 48, min = 1, max = 240, doc = "Ticks from a knock-out to the return" },
    invincibility = { default = 72, min = 0, max = 240, doc = "Ticks of safety after a respawn or a join" },
    refill_below = { default = 30, min = 0, max = 200, doc = "New ice comes when fewer blocks than this are left" },
    refill_warning = { default = 48, min = 1, max = 240, doc = "Ticks of warning before it does" },
    kill_points = { default = 1000, min = 0, max = 10000, doc = "Points for a rival" },
    combo_factor = { default = 2, min = 1, max = 4, doc = "Each more rival in one slide is worth this many times more" },
    sparks = { default = 24, min = 0, max = 100, doc = "Sparks that a knock-out throws" },
    spark_speed_min = { default = 8, min = 0, max = 30, doc = "Pixels a tick of the slowest spark" },
    spark_speed_max = { default = 15, min = 0, max = 30, doc = "Pixels a tick of the fastest spark" },
    spark_time = { default = 12, min = 1, max = 48, doc = "Ticks until sparks and broken ice vanish" },
  },
  events = {
    knockout = { text = "{seat} flattened {target}", drama = 0.7, death = true },
    combo = { text = "{seat} got {target} too: {count} in one slide!", drama = 1, death = true },
    warning = { text = "Fresh ice is on its way" },
    push = { drama = 0.1 },
    shatter = {},
    thud = {},
    refill = {},
  },
}

function Game.init(match)
  local grid = Grid.of(match.params.size)
  local state = {
    ice = table.create(grid.count, false), -- by cell: whether a block stands there
    blocks = 0, -- how many do
    coming = nil, -- { cells, due_at } while new ice is announced
    sliders = {}, -- blocks on the move: the fields of lib.walker, seat, victims, and their start cell
    players = {}, -- by seat: the fields of lib.walker and lib.lives, heading, wants_push and busy_until
  }
  for _, cell in ipairs(Ice.fresh_cells(state, grid)) do
    Ice.set(state, cell, true)
  end
  return state
end

function Game.join(state, seat, match)
  state.players[seat] = { pressed_at = {} }
  Lives.start(state.players[seat], match)
  Players.place(state, seat, match)
  Lives.disown(state.sliders, seat)
end

function Game.tick(state, match)
  local grid = Grid.of(match.params.size)
  Walker.listen(state.players, match)
  Lives.respawn(state, match, Players.place)
  Players.turn(state, match)
  Blocks.push(state, match, grid)
  Players.move(state, match, grid)
  Blocks.slide(state, match, grid)
  Blocks.knock_out(state, match)
  Ice.refill(state, match, grid)
end

return Game
