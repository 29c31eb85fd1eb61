-- Bomber: blast through the bricks, and catch your rivals in the flames.

local Bombs = require("bombs")
local Bricks = require("bricks")
local Field = require("field")
local Grid = require("lib.grid")
local Lives = require("lib.lives")
local Players = require("players")
local Walker = require("lib.walker")

local Game = {
  title = "Bomber",
  about = "Action drops a bomb: get round a corner, and catch your rivals in the flames. A rival scores 1000 and a "
    .. "brick 10, and some bricks hide longer flames or an extra bomb. Bombs block the way and set each other off.",
  tick_rate = 24,
  seats = { default = 4, min = 2, max = 4 },
  buttons = { "up", "down", "left", "right", "action" },
  duration = 180,
  params = require("params"),
  events = {
    kill = { text = "{seat} blew up {target}", drama = 0.8, death = true },
    accident = { text = "{target} stood too close", drama = 0.6, death = true },
    powerup = { drama = 0.2 },
    blast = { drama = 0.1 },
    warning = { text = "The bricks are growing back" },
    brick = {},
    regrow = {},
  },
}

function Game.init(match)
  local grid = Grid.of(match.params.size)
  local tiles = Field.generate(grid, match.params.bricks)
  return {
    tiles = tiles, -- by cell; field.lua names the values
    bricks = Bricks.count(tiles),
    sprouts = nil, -- { cells, due_at } while new bricks are announced
    players = {}, -- by seat: the fields of lib.walker and lib.lives, extra_bombs and extra_reach
    bombs = {}, -- { cell, seat, reach, explodes_at }
    blasts = {}, -- { cells, seat, ends_at }, oldest first
    burns_until = table.create(grid.count, 0), -- by cell: the tick at which its flames are out
  }
end

function Game.join(state, seat, match)
  state.players[seat] = { pressed_at = {} }
  Lives.start(state.players[seat], match)
  Players.place(state, seat, match)
  Lives.disown(state.bombs, seat)
  Lives.disown(state.blasts, seat)
end

function Game.tick(state, match)
  local grid = Grid.of(match.params.size)
  local pressed = Walker.listen(state.players, match)
  Lives.respawn(state, match, Players.place)
  if pressed then
    Bombs.drop(state, match)
  end
  Players.move(state, match, grid)
  Players.collect(state, match)
  Bombs.explode(state, match, grid)
  Bombs.burn_players(state, match)
  Bricks.regrow(state, match, grid)
end

return Game
