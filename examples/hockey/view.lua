-- How hockey looks and sounds.

local Effects = require("lib.effects")
local Rink = require("rink")

local horn = {
  { wave = "saw", pitch = 220, seconds = 0.9, volume = 0.25 },
  { wave = "saw", pitch = 277, seconds = 0.9, volume = 0.25 },
  { wave = "noise", pitch = 2000, seconds = 1.6, attack = 0.3, volume = 0.2 },
}

local View = {
  sounds = {
    shot = { wave = "noise", pitch = 4000, to = 800, seconds = 0.08, volume = 0.4 },
    steal = { wave = "triangle", pitch = 200, to = 120, seconds = 0.08, volume = 0.4 },
    goal = horn,
    own_goal = horn,
  },
}

local function confetti(scene, event)
  Effects.burst(scene, event, { seat = event.seat, count = 70, speed = { 2, 12 }, ticks = 45, radius = 3, drag = 0.06 })
  scene.shake({ strength = 5 })
end

local EFFECTS = { goal = confetti, own_goal = confetti }

function EFFECTS.steal(scene, event)
  Effects.burst(scene, event, { color = "#8fb8de", count = 8, speed = { 1, 3 }, ticks = 10 })
end

local function draw_rink(scene, match)
  scene.field({ x = -420, y = -240, width = 840, height = 480, background = "#101a2b" })
  scene.sprite({ art = "rink", x = 0, y = 0 })
  for index, team in ipairs(match.teams) do
    local net = { x = -Rink.attack(index) * (Rink.END + 14), width = 32, height = match.params.goal, corner = 6 }
    net.color = "#dbe9f7"
    scene.rect(net)
    net.color, net.thickness = team.color, 4
    scene.rect(net)
  end
end

function View.draw(scene, state, match, events)
  draw_rink(scene, match)
  for seat, skater in ipairs(state.skaters) do
    local x, y = skater.x, skater.y
    scene.sprite({ key = seat, seat = seat, figure = true, art = "skater", x = x, y = y, angle = skater.angle })
  end
  scene.circle({ key = "puck", x = state.puck.x, y = state.puck.y, radius = Rink.PUCK, color = "#10151f" })
  if state.goal then
    scene.text({ text = "GOAL!", hud = "center", size = 80, color = match.teams[state.goal.team].color })
  end
  Effects.play(scene, match, events, EFFECTS, View.sounds)
end

return View
