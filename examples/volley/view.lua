-- How volley looks and sounds: jellies on a beach at sunset.

local Court = require("court")
local Effects = require("lib.effects")

local SKY, SAND = 400, 50
local SAND_COLOR, SHADOW = "#f7d9a0", "#5a3320"

local View = {
  frames = { player = 3 },
  sounds = {
    serve = { wave = "sine", pitch = 260, to = 520, seconds = 0.12 },
    bump = { wave = "sine", pitch = 220, to = 330, seconds = 0.08 },
    net = { wave = "triangle", pitch = 110, to = 70, seconds = 0.15 },
    spike = {
      { wave = "noise", seconds = 0.1 },
      { wave = "saw", pitch = 700, to = 140, seconds = 0.2, volume = 0.3 },
    },
    shank = { wave = "sine", pitch = 600, to = 150, seconds = 0.25, vibrato = 0.6 },
    block = { wave = "square", pitch = 150, to = 90, seconds = 0.12 },
    point = { wave = "triangle", notes = { 523, 659, 784, 1047 }, seconds = 0.4 },
    fault = { wave = "triangle", notes = { 330, 262, 196 }, seconds = 0.4 },
  },
}

local function draw_shadow(scene, key, thing, radius)
  local width = 2 * radius * math.max(0.4, 1 + thing.y / 600)
  scene.rect({ key = key, x = thing.x, y = 2, width = width, height = 7, corner = 4, color = SHADOW, opacity = 0.3 })
end

local function draw_player(scene, state, seat, player)
  local beaten = state.phase == "cheer" and state.scorers ~= player.team
  draw_shadow(scene, seat, player, Court.BODY)
  scene.sprite({
    key = seat,
    art = "player",
    frame = beaten and 3 or player.y < -Court.BODY and 2 or 1,
    x = player.x,
    y = player.y,
    flip = player.team == 2,
    seat = seat,
    figure = true,
    layer = 1,
  })
end

local function draw_ball(scene, state)
  local ball = state.ball
  draw_shadow(scene, "ball", ball, Court.BALL)
  if state.phase == "rally" and state.touch.kind == "spike" then
    scene.particles({ x = ball.x, y = ball.y, count = 2, speed = 0.5, radius = 8, color = "#ffd45e", glow = true })
  end
  scene.sprite({ key = "ball", art = "ball", x = ball.x, y = ball.y, angle = ball.x / 40, layer = 2 })
end

---The touches that the team in play has left, or a call to serve.
local function draw_notice(scene, state)
  local touch = state.touch
  if state.phase == "serve" then
    scene.text({ text = "{name} to serve", seat = touch.seat, x = 0, y = -300, size = 26 })
  elseif state.phase == "rally" and touch.kind ~= "serve" then
    for index = 1, 3 do
      local x = Court.SIDE[touch.team] * Court.HALF / 2 + (index - 2) * 20
      scene.circle({ x = x, y = 28, radius = 6, color = SHADOW, thickness = index > touch.count and 2 or nil })
    end
  end
end

local function kick_up_sand(scene, event)
  local sand = { count = 40, speed = { 1, 6 }, gravity = 0.2, ticks = 45, radius = 3, color = SAND_COLOR }
  sand.angle, sand.spread = -math.pi / 2, 1.8
  Effects.burst(scene, event, sand)
end

local function smack(scene, event)
  Effects.burst(scene, event, { count = 14, speed = { 2, 5 }, ticks = 16, radius = 3 })
  scene.shake({ strength = 3 })
end

local EFFECTS = { point = kick_up_sand, fault = kick_up_sand, spike = smack, block = smack }

function View.draw(scene, state, match, events)
  scene.field({ x = -Court.HALF, y = -SKY, width = 2 * Court.HALF, height = SKY + SAND, background = "#2b2457" })
  scene.sprite({ art = "beach", x = 0, y = (SAND - SKY) / 2 })
  scene.sprite({ art = "net", x = 0, y = Court.NET_TOP / 2 })
  for seat, player in ipairs(state.players) do
    draw_player(scene, state, seat, player)
  end
  draw_ball(scene, state)
  draw_notice(scene, state)
  Effects.play(scene, match, events, EFFECTS, View.sounds)
end

return View
