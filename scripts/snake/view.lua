-- How snake looks and sounds.

local Effects = require("lib.effects")
local Figures = require("lib.figures")
local Lives = require("lib.lives")

local View = {
  frames = { head = 2 },
  sounds = {
    gulp = { wave = "sine", pitch = 620, to = 1240, seconds = 0.07, volume = 0.35 },
    chime = { wave = "triangle", notes = { 392, 523, 784 }, seconds = 0.24, volume = 0.3 },
    death = {
      { wave = "noise", pitch = 1800, to = 200, seconds = 0.25, volume = 0.35 },
      { wave = "triangle", notes = { 659, 554, 466, 392, 311, 233 }, seconds = 0.3, volume = 0.45 },
    },
  },
}

local FLASH_COLORS = { "#ff4d5e", "#ffa53d", "#fff04d", "#4dff88", "#4dc3ff", "#c86bff" }
local FOOD_LAYER, SNAKE_LAYER = 1, 2

local function draw_field(scene, state)
  local width, height = state.width, state.height
  local x, y, rim = width / 2, height / 2, 10
  scene.field({
    x = -rim,
    y = -rim,
    width = width + 2 * rim,
    height = height + 2 * rim,
    background = "#060a14",
    follow = state.area > 1,
    zoom = 1.6 * math.sqrt(state.area),
  })
  scene.sprite({ art = "floor", x = x, y = y, width = width, height = height })
  scene.rect({
    x = x,
    y = y,
    width = width + 8,
    height = height + 8,
    corner = 8,
    thickness = 8,
    color = "#ff5d8f",
    opacity = 0.2,
  })
  scene.rect({ x = x, y = y, width = width + 3, height = height + 3, corner = 4, thickness = 3, color = "#ff5d8f" })
end

local function draw_food(scene, state)
  local sprite = { art = "food", layer = FOOD_LAYER, pulse = 0.2 }
  for _, piece in ipairs(state.food) do
    sprite.x, sprite.y, sprite.scale, sprite.color = piece.x, piece.y, piece.radius / 4, piece.color
    scene.sprite(sprite)
  end
end

local function flash_color(snake, match)
  local share = (match.tick - snake.died_at) / match.params.flash
  return FLASH_COLORS[1 + math.floor(share * #FLASH_COLORS)]
end

local function draw_snake(scene, seat, snake, match)
  local body, radius = snake.body, match.params.radius
  if body.size == 0 then
    -- Keeps a following camera where the snake died.
    scene.circle({ key = seat, seat = seat, figure = true, hidden = true, x = snake.x, y = snake.y, radius = radius })
    return
  end
  scene.path({
    key = seat,
    seat = seat,
    figure = true,
    layer = SNAKE_LAYER,
    xs = body.xs,
    ys = body.ys,
    last = body.head,
    count = body.size,
    ring = body.ring,
    thickness = 2 * radius,
    outline = "#060a14",
    shine = 0.22,
    taper = true,
    stripes = "#f4f7ff",
    color = not snake.alive and flash_color(snake, match) or nil,
    blink = snake.alive and Lives.is_invincible(snake, match),
    art = "head",
    frame = snake.alive and 1 or 2,
    scale = radius / 5,
  })
end

local function die(scene, event)
  local sparks = { count = 40, speed = { 1, 7 }, ticks = 40, radius = 3, drag = 0.07, glow = true }
  sparks.seat = event.target
  Effects.burst(scene, event, sparks)
  scene.sound("death")
end

local EFFECTS = { kill = die, crash = die, tangle = die }

function EFFECTS.eat(scene, event)
  scene.sound({ name = "gulp", only = event.seat })
end

function EFFECTS.hatch(scene, event)
  Effects.burst(scene, event, { seat = event.seat, count = 16, speed = { 2, 2 }, ticks = 24, drag = 0.06, glow = true })
  scene.sound({ name = "chime", only = event.seat })
end

function View.draw(scene, state, match, events)
  draw_field(scene, state)
  draw_food(scene, state)
  for seat, snake in ipairs(state.players) do
    draw_snake(scene, seat, snake, match)
    Figures.lives(scene, match, seat, snake, "life")
  end
  Effects.play(scene, match, events, EFFECTS, View.sounds)
end

return View
