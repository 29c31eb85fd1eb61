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
  about = "Drop a bomb, get round a corner, and catch your rivals in the flames. A rival is worth a hundred bricks, "
    .. "but some bricks hide longer flames or an extra bomb. Bombs block the way and set each other off.",
  tick_rate = 24,
  seats = { default = 4, min = 2, max = 4 },
  buttons = { "up", "down", "left", "right", "action" },
  duration = 180,
  params = {
    size = { default = 15, min = 7, max = 31, step = 2, restart = true, doc = "Cells a side, with the outer wall" },
    bricks = { default = 0.5, min = 0, max = 1, restart = true, doc = "Share of the floor that starts as bricks" },
    speed = { default = 4, min = 1, max = 16, doc = "Pixels that a player moves in a tick; a cell is 32" },
    lives = { default = 5, min = 1, max = 99, doc = "A person's lives" },
    respawn_delay = { default = 48, min = 1, max = 240, doc = "Ticks from a hit to the return" },
    invincibility = { default = 24, min = 0, max = 240, doc = "Ticks of safety after a respawn or a join" },
    bombs = { default = 2, min = 1, max = 8, doc = "Bombs that a player may have out at once" },
    fuse = { default = 72, min = 24, max = 240, doc = "Ticks from a bomb's drop to its blast" },
    reach = { default = 2, min = 1, max = 12, doc = "Cells that flames reach in each direction" },
    flame_time = { default = 12, min = 1, max = 48, doc = "Ticks that flames last" },
    powerup_chance = { default = 0.15, min = 0, max = 1, doc = "Chance that a brick leaves a power-up" },
    powerup_limit = { default = 3, min = 0, max = 8, doc = "Power-ups of each kind that a player can hold" },
    regrow_below = { default = 20, min = 0, max = 200, doc = "Bricks grow back when fewer than this are left" },
    regrow_share = { default = 0.4, min = 0, max = 1, doc = "Share of the bare floor on which they grow" },
    regrow_warning = { default = 48, min = 1, max = 240, doc = "Ticks of warning before they do" },
    regrow_clearance = { default = 3, min = 1, max = 8, doc = "No brick grows within this many cells of a player" },
    brick_points = { default = 10, min = 0, max = 1000, doc = "Points for a brick" },
    kill_points = { default = 1000, min = 0, max = 10000, doc = "Points for a rival" },
    sparks = { default = 24, min = 0, max = 100, doc = "Sparks that a hit player throws" },
    classic_bomb_odds = { default = 3, min = 1, max = 20, doc = "`classic` bombs one time in this many that it can" },
    classic_bombs = { default = 2, min = 0, max = 8, doc = "Bombs that `classic` has out at once, at most" },
  },
  events = {
    kill = { text = "{seat} blew up {target}", drama = 0.8, death = true },
    accident = { text = "{target} stood too close", drama = 0.6, death = true },
    powerup = { drama = 0.2 },
    blast = { drama = 0.1 },
    warning = { text = "The bricks are growing back" },
    brick = {},
    drop = {},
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
  Walker.listen(state.players, match)
  Lives.respawn(state, match, Players.place)
  Bombs.drop(state, match, grid)
  Players.move(state, match, grid)
  Players.collect(state, match)
  Bombs.explode(state, match, grid)
  Bombs.burn_players(state, match)
  Bricks.regrow(state, match, grid)
end

return Game
