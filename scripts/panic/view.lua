-- What panic looks and sounds like: small knights with spades, in a tower full of enemies.

local Effects = require("lib.effects")
local Figures = require("lib.figures")
local Holes = require("holes")
local Scenery = require("scenery")
local Tower = require("tower")

local View = {
  frames = {
    tower = 7,
    torch = 3,
    hole = 3,
    knight_run = 4,
    knight_climb = 2,
    knight = 5,
    yellow = 2,
    pink = 2,
    blue = 2,
  },
  sounds = {
    dig = {
      { wave = "noise", pitch = 1800, to = 500, seconds = 0.09, volume = 0.25 },
      { wave = "triangle", pitch = 260, to = 150, seconds = 0.07, volume = 0.3 },
    },
    fill = { wave = "triangle", pitch = 130, to = 280, seconds = 0.1, volume = 0.45 },
    fall = { wave = "sine", pitch = 1100, to = 400, seconds = 0.3, volume = 0.25 },
    drop = { wave = "sine", pitch = 1500, to = 300, seconds = 0.45, volume = 0.3, vibrato = 0.3 },
    trap = { wave = "square", notes = { 330, 220 }, seconds = 0.16, volume = 0.18 },
    escape = { wave = "saw", pitch = 110, to = 330, seconds = 0.25, volume = 0.18, vibrato = 0.5 },
    bounce = { wave = "sine", pitch = 150, to = 520, seconds = 0.22, volume = 0.35, vibrato = 0.6 },
    kill = {
      { wave = "noise", pitch = 900, to = 120, seconds = 0.2, volume = 0.35 },
      { wave = "square", notes = { 784, 1047, 1319 }, seconds = 0.24, delay = 0.08, volume = 0.2 },
    },
    caught = { wave = "square", notes = { 587, 554, 523, 392, 262 }, seconds = 0.7, volume = 0.22, vibrato = 0.3 },
    clear = {
      wave = "triangle",
      notes = { 523, 659, 784, 1047, 784, 1047, 1319 },
      seconds = 1,
      delay = 0.3,
      volume = 0.4,
    },
  },
}

local CELL = Tower.CELL
local LAYER = { holes = 1, ladders = 2, enemies = 3, players = 4, text = 5 }
local COLORS = { yellow = "#ffd23f", pink = "#ff7ab8", blue = "#56b4ff" }
local STANDING, SPADE_UP, SPADE_DOWN, FALLING, FAINTED = 1, 2, 3, 4, 5 -- the frames of art/knight.svg

local function draw_stage(scene, state, params)
  for _, hole in ipairs(state.holes) do
    local frame = Holes.is_finished(params, hole) and 3 or hole.depth > params.digs / 2 and 2 or 1
    scene.sprite({
      art = "hole",
      frame = frame,
      x = hole.x,
      y = Tower.floor_y(params, hole.floor) + 10,
      layer = LAYER.holes,
    })
  end
  for _, ladder in ipairs(state.ladders) do
    local y, height = (ladder.top + ladder.foot) / 2 - 3, ladder.foot - ladder.top + 6
    scene.sprite({ art = "ladder", x = ladder.x, y = y, width = CELL, height = height, layer = LAYER.ladders })
  end
  local text = "STAGE " .. state.stage .. (state.next_stage_at and " CLEARED!" or "")
  scene.text({ text = text, x = Tower.width(params) / 2, y = 22, size = 18, color = "#ffe9a8", layer = LAYER.text })
end

-- In a hole it sinks and struggles, with a bar for the time until it gets out.
local function draw_enemy(scene, match, enemy)
  local sprite =
    { key = 100 + enemy.id, art = enemy.color, x = enemy.x, y = enemy.y - 17, fps = 5, layer = LAYER.enemies }
  sprite.flip = enemy.heading == "left"
  if enemy.escapes_at then
    local left = math.min(1, (enemy.escapes_at - match.tick) / match.params.escape_time)
    sprite.y, sprite.fps = enemy.y - (left > 0.1 and 1 or 8), left > 0.3 and 10 or 20
    local width, color = 2 * math.ceil(14 * left), left > 0.3 and "#9bf07a" or "#ff5a4f"
    scene.rect({
      key = enemy.id,
      x = enemy.x,
      y = enemy.y + 26,
      width = width,
      height = 4,
      corner = 2,
      color = color,
      layer = LAYER.enemies,
    })
  elseif enemy.fall then
    sprite.angle = math.pi
  elseif match.tick < enemy.wakes_at then
    sprite.fps, sprite.blink = nil, true
  end
  scene.sprite(sprite)
end

local function pose(match, player)
  if player.fall then
    return { art = "knight", frame = FALLING }
  elseif not player.floor then
    return { art = "knight_climb", fps = player.moving and 8 or nil }
  elseif match.tick < player.busy_until then
    -- A dig goes in and lifts out, and a fill the other way round.
    local first_half = player.busy_until - match.tick > match.params.dig_time / 2
    return { art = "knight", frame = first_half == (player.tool == "dig") and SPADE_DOWN or SPADE_UP }
  elseif player.moving then
    return { art = "knight_run", fps = 12 }
  end
  return { art = "knight", frame = STANDING }
end

local function draw_player(scene, match, seat, player)
  local sprite = pose(match, player)
  sprite.x, sprite.y, sprite.flip, sprite.layer = player.x, player.y - 19, player.facing < 0, LAYER.players
  Figures.draw(scene, match, seat, player, sprite)
  Figures.lives(scene, match, seat, player, "knight")
  if not player.alive then
    scene.sprite({ art = "knight", frame = FAINTED, seat = seat, x = sprite.x, y = sprite.y, layer = LAYER.ladders })
  end
end

-- What each kind of event sets off.
local EFFECTS = {}

-- Throws particles upwards, fanned out over `spread` radians.
local function spray(scene, event, spread, particles)
  particles.angle, particles.spread = -math.pi / 2, spread
  Effects.burst(scene, event, particles)
end

function EFFECTS.dig(scene, event)
  spray(scene, event, 1.6, { count = 7, speed = { 2, 5 }, gravity = 0.6, color = "#d99a62" })
end

function EFFECTS.fill(scene, event)
  spray(scene, event, 3, { count = 6, speed = { 1, 2 }, ticks = 8, radius = 3, color = "#e8cfb0" })
end

function EFFECTS.bounce(scene, event)
  spray(scene, event, 3, { count = 6, speed = { 2, 3 }, ticks = 10, color = "#fff" })
end

function EFFECTS.kill(scene, event)
  local color = COLORS[event.color]
  spray(scene, event, 2.6, { count = 28, speed = { 3, 9 }, ticks = 20, radius = 3.5, gravity = 0.55, color = color })
  scene.shake({ strength = 3, ticks = 6 })
end

function EFFECTS.caught(scene, event)
  spray(scene, event, 3, { count = 18, speed = { 3, 7 }, ticks = 14, gravity = 0.3, seat = event.target })
  scene.shake({ strength = 4, ticks = 8 })
end

function EFFECTS.clear(scene, _, match)
  for index, color in ipairs({ COLORS.yellow, COLORS.pink, COLORS.blue }) do
    local firework =
      { count = 40, speed = { 2, 7 }, ticks = 40, gravity = 0.15, drag = 0.04, color = color, glow = true }
    Effects.burst(scene, { x = Tower.width(match.params) * index / 4, y = 50 }, firework)
  end
end

function View.draw(scene, state, match, events)
  Scenery.draw(scene, match.params)
  draw_stage(scene, state, match.params)
  for _, enemy in ipairs(state.enemies) do
    draw_enemy(scene, match, enemy)
  end
  for seat, player in ipairs(state.players) do
    draw_player(scene, match, seat, player)
  end
  Effects.play(scene, match, events, EFFECTS, View.sounds)
end

return View
