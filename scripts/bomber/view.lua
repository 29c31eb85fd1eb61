-- What bomber looks and sounds like: moles in hard hats, on a castle lawn.

local Effects = require("lib.effects")
local Field = require("field")
local Figures = require("lib.figures")
local Grid = require("lib.grid")

local View = {
  frames = { mole_front = 4, mole_back = 4, mole_side = 4, ground = 6, bomb = 4, powerup = 2, flame = 9 },
  sounds = {
    drop = { wave = "sine", pitch = 320, to = 140, seconds = 0.09, volume = 0.35 },
    blast = {
      { wave = "noise", pitch = 1400, to = 120, seconds = 0.45, volume = 0.4 },
      { wave = "sine", pitch = 110, to = 36, seconds = 0.35, volume = 0.55 },
    },
    hit = { wave = "square", notes = { 784, 622, 494, 370, 247 }, seconds = 0.5, volume = 0.25, vibrato = 0.3 },
    powerup = { wave = "triangle", notes = { 523, 659, 784, 1047 }, seconds = 0.28, volume = 0.4 },
    warning = { wave = "triangle", notes = { 440, 330, 440, 330 }, seconds = 0.6, volume = 0.3 },
    regrow = { wave = "noise", pitch = 200, to = 700, seconds = 0.25, volume = 0.3 },
  },
}

local LAYER = { ground = 0, things = 1, bombs = 2, flames = 3, moles = 4, air = 5 }

-- The frames of art/ground.svg.
local LAWN, MOWN, DAISIES, PILLAR, RAMPART, IVY = 1, 2, 3, 4, 5, 6
local GROUND = {}
for frame = 1, View.frames.ground do
  GROUND[frame] = { "ground", frame }
end
local THINGS = {
  [Field.BRICK] = "brick",
  [Field.MORE_REACH] = { "powerup", 1 },
  [Field.MORE_BOMBS] = { "powerup", 2 },
}

local function ground_at(grid, tiles, cell)
  local column, row, last = grid.column[cell], grid.row[cell], grid.size - 1
  local adorned = (column * column + 3 * row * row + column * row) % 7 == 2
  if column == 0 or row == 0 or column == last or row == last then
    return adorned and IVY or RAMPART
  elseif tiles[cell] == Field.WALL then
    return PILLAR
  elseif (column + row) % 2 == 1 then
    return MOWN
  end
  return adorned and DAISIES or LAWN
end

local ground = {} -- it depends on the size alone, so it is worked out once

local function draw_field(scene, state, match, grid)
  if not ground[1] then
    for cell = 1, grid.count do
      ground[cell] = ground_at(grid, state.tiles, cell)
    end
  end
  local size = grid.size
  scene.field({ width = size * Grid.CELL, height = size * Grid.CELL, background = "#2c3350" })
  scene.tiles({ key = 1, cells = ground, columns = size, rows = size, legend = GROUND, layer = LAYER.ground })
  scene.tiles({ key = 2, cells = state.tiles, columns = size, rows = size, legend = THINGS, layer = LAYER.things })
  for seat = 1, match.params.seats do
    local corner = Field.corner(grid, seat)
    scene.sprite({ art = "burrow", seat = seat, x = grid.x[corner], y = grid.y[corner], layer = LAYER.things })
  end
  if state.sprouts then
    for _, cell in ipairs(state.sprouts.cells) do
      scene.sprite({ art = "sprout", x = grid.x[cell], y = grid.y[cell], blink = 3, layer = LAYER.things })
    end
  end
end

-- A bomb throbs, and in its last second it races and glows.
local function draw_bomb(scene, match, grid, bomb)
  local x, y = grid.x[bomb.cell], grid.y[bomb.cell]
  local urgent = bomb.explodes_at - match.tick <= match.tick_rate
  scene.sprite({ art = "bomb", seat = bomb.seat, x = x, y = y - 3, fps = urgent and 20 or 6, layer = LAYER.bombs })
  if bomb.explodes_at - match.params.fuse == match.tick then
    scene.sound("drop")
  end
  if urgent then
    scene.sprite({ art = "heat", x = x, y = y + 1, blink = 6, layer = LAYER.bombs })
  end
end

-- art/flame.svg has three frames each of the core, an arm and a tip, from fierce to dying. The last two point right.
local CORE, ARM, TIP = 0, 3, 6

local function draw_blast(scene, match, grid, blast)
  local left = (blast.ends_at - match.tick) / match.params.flame_time
  local age = left > 0.5 and 1 or left > 0.2 and 2 or 3
  local cells = blast.cells
  local x0, y0 = grid.x[cells[1]], grid.y[cells[1]]
  for index = 2, #cells do
    local cell, following = cells[index], cells[index + 1]
    local x, y = grid.x[cell], grid.y[cell]
    local piece = following and Grid.distance(grid, cell, following) == 1 and ARM or TIP
    local angle = math.atan2(y - y0, x - x0)
    scene.sprite({ art = "flame", frame = piece + age, x = x, y = y, angle = angle, layer = LAYER.flames })
  end
  scene.sprite({ art = "flame", frame = CORE + age, x = x0, y = y0, scale = 1.2, layer = LAYER.moles })
end

local function draw_player(scene, match, seat, player)
  local sprite = Figures.walker(player, "mole", player.to_go > 0 or next(match.seats[seat].input) ~= nil)
  sprite.layer = LAYER.moles
  Figures.draw(scene, match, seat, player, sprite)
  Figures.lives(scene, match, seat, player, "mole_front", 96)

  -- A hit mole floats away as a ghost.
  local age = not player.alive and match.tick - player.died_at
  if age and age < 36 then
    local y, opacity = player.y - 5 - age, age < 24 and 1 or 0.5
    scene.sprite({ key = -seat, art = "ghost", seat = seat, x = player.x, y = y, opacity = opacity, layer = LAYER.air })
  end
end

-- What each kind of event sets off.
local EFFECTS, burst = {}, Effects.burst

function EFFECTS.blast(scene, event)
  burst(scene, event, { count = 10, speed = { 1, 5 }, ticks = 12, color = "#ffe680", fade_to = "#f0502a", drag = 0.1 })
end

function EFFECTS.brick(scene, event)
  burst(scene, event, { art = "rubble", count = 7, speed = { 2, 5 }, ticks = 14, gravity = 0.45, radius = 4 })
end

function EFFECTS.powerup(scene, event)
  burst(scene, event, { count = 14, speed = { 2, 3 }, ticks = 10, color = "#fff6c2", glow = true, drag = 0.1 })
end

function EFFECTS.kill(scene, event, match)
  burst(scene, event, { count = match.params.sparks, speed = { 3, 9 }, ticks = 14, seat = event.target, drag = 0.1 })
  scene.shake({ strength = 4, ticks = 8 })
  scene.sound("hit")
end
EFFECTS.accident = EFFECTS.kill

function View.draw(scene, state, match, events)
  local grid = Grid.of(match.params.size)
  draw_field(scene, state, match, grid)
  for _, bomb in ipairs(state.bombs) do
    draw_bomb(scene, match, grid, bomb)
  end
  for _, blast in ipairs(state.blasts) do
    draw_blast(scene, match, grid, blast)
  end
  for seat, player in ipairs(state.players) do
    draw_player(scene, match, seat, player)
  end
  Effects.play(scene, match, events, EFFECTS, View.sounds)
end

return View
