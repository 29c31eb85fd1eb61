-- Pengo: penguins shove blocks of ice at each other.

local Blocks = require("blocks")
local Grid = require("lib.grid")
local Ice = require("ice")
local Lives = require("lib.lives")
local Players = require("players")
local Walker = require("lib.walker")

local Game = {
  title = "Pengo",
  about = "Face a block of ice and push it with Action: it slides, and flattens every rival on the way. The first "
    .. "scores 1000, and each more doubles that. A block with no room to slide breaks, which opens a path.",
  tick_rate = 24,
  seats = { default = 8, min = 2, max = 16 },
  buttons = { "up", "down", "left", "right", "action" },
  duration = 180,
  params = require("params"),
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
