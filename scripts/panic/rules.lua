-- Panic: dig holes for the enemies, and drop them far enough.

local Enemies = require("enemies")
local Lives = require("lib.lives")
local Players = require("players")
local Spade = require("spade")
local Stages = require("stages")

local Game = {
  title = "Panic",
  about = "Climb up, and hold Dig to make a hole. When an enemy gets stuck in it, hold Fill to drop it. It must fall "
    .. "as many floors as it has eyes, so line your holes up. In a tight spot, jump down one yourself.",
  tick_rate = 24,
  seats = { default = 2, min = 1, max = 4 },
  buttons = { "up", "down", "left", "right", "dig", "fill" },
  keys = { dig = "KeyZ", fill = "KeyX" },
  duration = 180,
  params = require("params"),
  events = {
    kill = { text = "{seat} dropped a {color} enemy", drama = 0.7 },
    caught = { text = "A {color} enemy caught {target}", drama = 0.6, death = true },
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
