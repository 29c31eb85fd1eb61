-- How spacewar looks and sounds.

local Effects = require("lib.effects")
local Figures = require("lib.figures")
local Hud = require("lib.hud")
local Lives = require("lib.lives")
local Radar = require("lib.radar")
local Vec3 = require("lib.vec3")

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

local STAR_LAYER, SKY_LAYER, GRID_LAYER = -3, -2, -1
local CENTRE = { x = 0, y = 0, z = 0 }
local MESH_RADIUS = 44 -- the `ship_radius` that the ship's mesh is drawn for

-- Landmarks far outside the cube, by which a pilot can tell one way from another. Widths are in radians.
local SKY = {
  { art = "nebula", yaw = 1.0, pitch = -0.2, width = 1.7, color = "#7a4dff" },
  { art = "nebula", yaw = 2.7, pitch = -0.45, width = 1.6, color = "#16b8c9" },
  { art = "nebula", yaw = -2.1, pitch = 0.1, width = 1.7, color = "#e0459b" },
  { art = "nebula", yaw = -0.6, pitch = -0.45, width = 1.5, color = "#2f6bff" },
  { art = "planet", yaw = 0.1, pitch = -0.12, width = 0.62 },
}

local function draw_space(scene, params)
  local size = params.size
  scene.field({
    width = size,
    height = size,
    depth = size,
    x = -size / 2,
    y = -size / 2,
    z = -size / 2,
    background = "#070a1e",
    follow = true,
    distance = 8 * params.ship_radius,
    rise = 0,
  })
  for _, sight in ipairs(SKY) do
    local place = Vec3.along(CENTRE, Vec3.direction(sight.yaw, sight.pitch), 40 * size)
    local width, color = sight.width * 40 * size, sight.color
    scene.sprite({
      layer = SKY_LAYER,
      art = sight.art,
      x = place.x,
      y = place.y,
      z = place.z,
      width = width,
      height = width * 0.6,
      color = color,
    })
  end
  scene.stars({ layer = STAR_LAYER, count = 900, radius = 0.9, color = "#c4d2ff" })
  scene.stars({ layer = STAR_LAYER, count = 140, radius = 1.5, color = "#fff2d9" })
  scene.stars({ count = 120, radius = 1.3, spread = 1400, color = "#9fd8ff", opacity = 0.7 })
  scene.mesh({ layer = GRID_LAYER, mesh = "grid", scale = size, color = "#2f6bd8", opacity = 0.5, thickness = 0.7 })
  scene.mesh({ layer = GRID_LAYER, mesh = "edges", scale = size, color = "#6ee7ff", opacity = 0.6, thickness = 1.2 })
end

-- An invincible ship blinks if it is new, and shows its shield if it has just been hit.
local function draw_ship(scene, seat, ship, match)
  local invincible, damaged = Lives.is_invincible(ship, match), ship.shield < match.params.shield
  scene.mesh({
    key = seat,
    seat = seat,
    figure = true,
    mesh = invincible and damaged and "shielded_ship" or "ship",
    scale = match.params.ship_radius / MESH_RADIUS,
    min_size = 22,
    x = ship.x,
    y = ship.y,
    z = ship.z,
    yaw = ship.yaw,
    pitch = ship.pitch,
    bank = 0.6 * ship.turning,
    hidden = not ship.alive,
    blink = invincible and not damaged,
  })
end

local function draw_shot(scene, shot)
  scene.mesh({
    key = -shot.id,
    seat = shot.seat,
    mesh = "shot",
    min_size = 12,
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

-- What each kind of event sets off.
local EFFECTS = {}

function EFFECTS.fire(scene, event)
  scene.sound({ name = "laser", only = event.seat })
end

function EFFECTS.hit(scene, event)
  Effects.burst(scene, event, { count = 10, speed = { 6, 14 }, ticks = 7, radius = 3, color = "#bff3ff", glow = true })
  scene.sound({ name = "scored", only = event.seat })
end

function EFFECTS.kill(scene, event, match)
  Effects.sparks(scene, event, match.params, { radius = 8, color = "#fff3b0", fade_to = "#ff4d2e", glow = true })
  Effects.burst(scene, event, { art = "fire", count = 9, speed = { 1, 5 }, ticks = 22, radius = 95, glow = true })
  local wreckage = { art = "shard", seat = event.target, count = 12, speed = { 3, 8 }, ticks = 44, radius = 12 }
  Effects.burst(scene, event, wreckage)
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
