-- Panic: dig holes for the monsters, and drop them far enough.

local Enemies = require("enemies")
local Lives = require("lib.lives")
local Players = require("players")
local Spade = require("spade")
local Stages = require("stages")

local Game = {
  title = "Panic",
  about = "Dig a hole right through the floor, wait for a monster to get stuck in it, then fill it in to drop the "
    .. "monster. Yellow ones die from a fall of one floor, pink from two and blue from three, so line your holes up. "
    .. "Whoever fills last gets the points. In a tight spot, jump down a hole yourself.",
  tick_rate = 24,
  seats = { default = 2, min = 1, max = 4 },
  buttons = { "up", "down", "left", "right", "dig", "fill" },
  keys = { dig = "KeyZ", fill = "KeyX" },
  duration = 180,
  params = {
    columns = { default = 15, min = 11, max = 25, step = 2, restart = true, doc = "Width in cells of 32 pixels" },
    floors = { default = 6, min = 4, max = 9, restart = true, doc = "Floors, with the ground" },
    floor_gap = { default = 3, min = 2, max = 4, restart = true, doc = "Cells from one floor to the next" },
    ladders = { default = 3, min = 1, max = 4, doc = "Ladders from each floor to the next, from the next stage" },
    speed = { default = 4, choices = { 1, 2, 4, 8, 16 }, doc = "Pixels that a player moves in a tick" },
    snap = { default = 8, min = 8, max = 15, doc = "A player snaps onto a ladder or a floor from this many pixels" },
    digs = { default = 3, min = 1, max = 6, doc = "Digs that finish a hole" },
    dig_time = { default = 8, min = 1, max = 24, doc = "Ticks that a dig or a fill takes" },
    hole_gap = { default = 16, min = 0, max = 64, doc = "More than this many pixels must be left between holes" },
    fall_time = { default = 0.3, min = 0.05, max = 2, doc = "Seconds that a fall of one floor takes" },
    lives = { default = 3, min = 1, max = 99, doc = "A person's lives" },
    respawn_delay = { default = 48, min = 1, max = 240, doc = "Ticks from being caught to the return" },
    invincibility = { default = 48, min = 0, max = 240, doc = "Ticks of safety after a respawn, a join or a new stage" },
    enemies = { default = 3, min = 1, max = 12, doc = "Enemies on the first stage" },
    more_enemies = { default = 1, min = 0, max = 4, doc = "Enemies that each later stage adds" },
    max_enemies = { default = 7, min = 1, max = 24, doc = "Enemies on a stage, at most" },
    pink_stage = { default = 2, min = 1, max = 20, doc = "The first stage with a pink enemy" },
    blue_stage = { default = 3, min = 1, max = 20, doc = "The first stage with a blue enemy" },
    enemy_speed = { default = 2, min = 0.5, max = 8, step = 0.25, doc = "Pixels that an enemy moves in a tick" },
    chase = { default = 0.85, min = 0, max = 1, doc = "Chance that an enemy at a ladder heads for a player" },
    alertness = { default = 0.15, min = 0, max = 1, doc = "Chance on each half cell that it looks round without one" },
    touch_range = { default = 20, min = 8, max = 28, doc = "An enemy catches a player within this many pixels" },
    escape_time = { default = 120, min = 24, max = 480, doc = "Ticks that a finished hole holds an enemy" },
    shallow_escape_time = { default = 24, min = 1, max = 240, doc = "Ticks that an unfinished hole does" },
    daze_time = { default = 24, min = 0, max = 240, doc = "Ticks that an enemy rests when new, or after a fall" },
    yellow_fall = { default = 1, min = 1, max = 3, doc = "Floors that a yellow enemy must fall to die" },
    pink_fall = { default = 2, min = 1, max = 3, doc = "Floors that a pink enemy must fall to die" },
    blue_fall = { default = 3, min = 1, max = 3, doc = "Floors that a blue enemy must fall to die" },
    yellow_points = { default = 500, min = 0, max = 10000, doc = "Points for a yellow enemy" },
    pink_points = { default = 1000, min = 0, max = 10000, doc = "Points for a pink enemy" },
    blue_points = { default = 2000, min = 0, max = 10000, doc = "Points for a blue enemy" },
    stage_pause = { default = 48, min = 1, max = 240, doc = "Ticks from a cleared stage to the next" },
  },
  events = {
    kill = { text = "{seat} dropped a {color} monster", drama = 0.7 },
    caught = { text = "A {color} monster caught {target}", drama = 0.6, death = true },
    clear = { text = "Stage {stage} cleared!", drama = 0.4 },
    drop = { drama = 0.4 },
    trap = { drama = 0.3 },
    bounce = { drama = 0.2 },
    escape = { drama = 0.2 },
    dig = { drama = 0.1 },
    fill = { drama = 0.1 },
    fall = { drama = 0.1 },
    stage = {},
  },
}

function Game.init(match)
  local state = {
    stage = 0,
    next_stage_at = nil, -- set during the pause after a cleared stage
    ladders = {}, -- see tower.lua
    holes = {}, -- see holes.lua
    enemies = {}, -- see enemies.lua
    enemies_made = 0,
    players = {}, -- by seat: the fields of lib.lives, x, y, floor, facing (-1 or 1), moving, fall, tool and busy_until
  }
  Stages.begin(state, match)
  return state
end

function Game.join(state, seat, match)
  state.players[seat] = {}
  Lives.start(state.players[seat], match)
  Players.place(state, seat, match)
  Lives.disown(state.enemies, seat)
end

function Game.tick(state, match)
  Lives.respawn(state, match, Players.place)
  Spade.work(state, match)
  Players.move(state, match)
  Players.fall(state, match)
  Enemies.move(state, match)
  Enemies.bite(state, match)
  Stages.advance(state, match)
end

return Game
