-- How spacewar looks and sounds.

local Effects = require("lib.effects")
local Figures = require("lib.figures")
local Hud = require("lib.hud")
local Lives = require("lib.lives")
local Radar = require("lib.radar")

local View = {
  meshes = require("meshes"),
  sounds = {
    laser = { wave = "saw", pitch = 1500, to = 260, seconds = 0.14, volume = 0.2 },
    hit = {
      { wave = "noise", pitch = 5000, to = 900, seconds = 0.1, volume = 0.2 },
      { wave = "triangle", pitch = 330, to = 150, seconds = 0.14, volume = 0.3 },
    },
    scored = { wave = "sine", notes = { 1319, 1760 }, seconds = 0.12, volume = 0.3 },
    kill = {
      { wave = "noise", pitch = 1600, to = 70, seconds = 0.9, volume = 0.55 },
      { wave = "sine", pitch = 130, to = 32, seconds = 0.7, volume = 0.6 },
    },
  },
}

local SKY_LAYER, GRID_LAYER = -2, -1
local MESH_RADIUS = 44 -- the `ship_radius` that the ship's mesh is drawn for

local function draw_space(scene, params)
  local size = params.size
  scene.field({
    width = size,
    height = size,
    depth = size,
    x = -size / 2,
    y = -size / 2,
    z = -size / 2,
    background = "#040611",
    follow = true,
    distance = 7 * params.ship_radius,
    rise = 0,
  })
  scene.stars({ layer = SKY_LAYER, count = 700, radius = 0.7, color = "#b9c8ff" })
  scene.stars({ layer = SKY_LAYER, count = 90, radius = 1.3, color = "#fff2d9" })
  scene.stars({ count = 70, radius = 2, spread = 1400, color = "#9fd8ff", opacity = 0.6 })
  scene.sprite({
    layer = SKY_LAYER,
    art = "planet",
    x = 5 * size,
    y = -size,
    z = 6 * size,
    width = 5 * size,
    height = 2.5 * size,
  })
  scene.mesh({ layer = GRID_LAYER, mesh = "grid", scale = size, color = "#2f6bd8", opacity = 0.35, thickness = 0.7 })
  scene.mesh({ layer = GRID_LAYER, mesh = "edges", scale = size, color = "#6ee7ff", opacity = 0.6, thickness = 1.2 })
end

local function draw_ship(scene, seat, ship, match)
  scene.mesh({
    key = seat,
    seat = seat,
    figure = true,
    mesh = "ship",
    scale = match.params.ship_radius / MESH_RADIUS,
    min_size = 14,
    x = ship.x,
    y = ship.y,
    z = ship.z,
    yaw = ship.yaw,
    pitch = ship.pitch,
    bank = 0.6 * ship.turning,
    hidden = not ship.alive,
    blink = Lives.is_invincible(ship, match),
  })
end

local function draw_shot(scene, shot)
  scene.mesh({
    key = -shot.id,
    seat = shot.seat,
    mesh = "shot",
    min_size = 6,
    x = shot.x,
    y = shot.y,
    z = shot.z,
    forward = shot.forward,
  })
end

local function draw_cockpit(scene, seat, ship, match)
  local shield = { seat = seat, hud = "bottom-left", x = 16, y = -20, label = "SHIELD" }
  Hud.bar(scene, shield, ship.shield / match.params.shield)
  Figures.lives(scene, match, seat, ship, "life")
  scene.sprite({ art = "sight", hud = "center", only = seat, hidden = not ship.alive })
  if ship.alive and ship.turning_back then
    scene.text({ text = "TURNING BACK", hud = "center", only = seat, y = 84, size = 12, color = "#ffd166" })
  end
end

local EFFECTS = {}

function EFFECTS.fire(scene, event)
  scene.sound({ name = "laser", only = event.seat })
end

function EFFECTS.hit(scene, event)
  Effects.burst(scene, event, { count = 10, speed = { 6, 14 }, ticks = 7, radius = 3, color = "#bff3ff", glow = true })
  scene.sound({ name = "scored", only = event.seat })
end

function EFFECTS.kill(scene, event, match)
  local params = match.params
  Effects.burst(scene, event, {
    count = params.sparks,
    speed = { math.min(params.spark_slowest, params.spark_fastest), params.spark_fastest },
    ticks = params.spark_life,
    radius = 8,
    color = "#fff3b0",
    fade_to = "#ff4d2e",
    glow = true,
  })
end

function View.draw(scene, state, match, events)
  draw_space(scene, match.params)
  for seat, ship in ipairs(state.players) do
    draw_ship(scene, seat, ship, match)
    draw_cockpit(scene, seat, ship, match)
  end
  for _, shot in ipairs(state.shots) do
    draw_shot(scene, shot)
  end
  Effects.play(scene, match, events, EFFECTS, View.sounds)
  Radar.draw(scene, state.players, match.params.size, "blip")
end

return View
