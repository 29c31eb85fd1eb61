-- What pengo looks and sounds like: penguins in bobble hats, on a frozen lake.

local Effects = require("lib.effects")
local Figures = require("lib.figures")
local Grid = require("lib.grid")

local View = {
  frames = { penguin_front = 4, penguin_back = 4, penguin_side = 4, lake = 4, bank = 2, dazed = 2 },
  sounds = {
    push = { wave = "noise", pitch = 2500, to = 6000, seconds = 0.18, attack = 0.03, volume = 0.14 },
    thud = { wave = "sine", pitch = 190, to = 70, seconds = 0.1, volume = 0.3 },
    shatter = {
      { wave = "noise", pitch = 7000, to = 2500, seconds = 0.12, volume = 0.1 },
      { wave = "sine", notes = { 2637, 3136, 2349 }, seconds = 0.14, volume = 0.1 },
    },
    knockout = {
      { wave = "noise", pitch = 900, to = 150, seconds = 0.15, volume = 0.35 },
      { wave = "square", pitch = 880, to = 200, seconds = 0.4, volume = 0.2, vibrato = 0.5 },
    },
    combo = { wave = "square", notes = { 659, 784, 988, 1319, 1568 }, seconds = 0.45, volume = 0.25 },
    warning = { wave = "sine", notes = { 1319, 988, 1319, 988 }, seconds = 0.7, volume = 0.25 },
    refill = { wave = "triangle", notes = { 784, 988, 1175, 1568, 1976 }, seconds = 0.35, volume = 0.3 },
  },
}

local LAYER = { lake = 0, ice = 1, fallen = 2, sliders = 3, penguins = 4 }
local BANK = 24 -- pixels of snow around the field
local SNOW = "#e8f3ff"
local LAKE = { { "lake", 1 }, { "lake", 2 }, { "lake", 3 }, { "lake", 4 } } -- two shades, then each with marks
local ICE = { [true] = "ice" }

local lake = {} -- it depends on the size alone, so it is worked out once

local function draw_lake(scene, grid)
  if not lake[1] then
    for cell = 1, grid.count do
      local column, row = grid.column[cell], grid.row[cell]
      lake[cell] = 1 + (column + row) % 2 + ((column * column + 2 * row * row + column * row) % 5 == 1 and 2 or 0)
    end
  end
  local side = grid.size * Grid.CELL
  scene.field({ x = -BANK, y = -BANK, width = side + 2 * BANK, height = side + 2 * BANK, background = SNOW })
  scene.tiles({ key = 1, cells = lake, columns = grid.size, rows = grid.size, legend = LAKE, layer = LAYER.lake })
end

-- Each side of the bank is a row of drifts, turned to face the lake. A pine hides each corner.
local function draw_bank(scene, grid)
  local side = grid.size * Grid.CELL
  local middle, reach = side / 2, side / 2 + 4
  for quarter = 0, 3 do
    local angle = quarter * math.pi / 2
    local cos, sin = math.cos(angle), math.sin(angle)
    for drift = 1, grid.size, 2 do
      local along = (drift - 0.5) * Grid.CELL - middle
      local x, y = middle + along * cos + reach * sin, middle + along * sin - reach * cos
      scene.sprite({ art = "bank", frame = drift % 4 == 1 and 1 or 2, x = x, y = y, angle = angle })
    end
  end
  for corner = 0, 3 do
    local x, y = corner % 2 == 0 and -20 or side + 20, corner < 2 and -20 or side + 20
    scene.rect({ x = x, y = y, width = 32, height = 32, corner = 4, color = SNOW })
    x, y = corner % 2 == 0 and -11 or side + 11, corner < 2 and -6 or side + 6
    scene.sprite({ art = "pine", x = x, y = y })
  end
end

local function draw_ice(scene, state, grid)
  scene.tiles({ key = 2, cells = state.ice, columns = grid.size, rows = grid.size, legend = ICE, layer = LAYER.ice })
  if state.coming then
    for _, cell in ipairs(state.coming.cells) do
      scene.sprite({ art = "frost", x = grid.x[cell], y = grid.y[cell], blink = 3, layer = LAYER.lake })
    end
  end
  for _, slider in ipairs(state.sliders) do
    local key, x, y, layer = 1000 + slider.start, slider.x, slider.y, LAYER.sliders
    local angle = math.atan2(Grid.DY[slider.facing], Grid.DX[slider.facing])
    scene.sprite({ key = -key, art = "streak", seat = slider.seat, x = x, y = y, angle = angle, layer = layer })
    scene.sprite({ key = key, art = "ice", x = x, y = y, layer = layer })
  end
end

local function draw_player(scene, match, seat, player)
  local sprite = Figures.walker(player, "penguin", player.to_go > 0 or player.heading)
  sprite.layer = LAYER.penguins
  if match.tick < player.busy_until - match.params.push_time / 2 then -- it lunges as it pushes
    sprite.x, sprite.y = sprite.x + 8 * Grid.DX[player.facing], sprite.y + 8 * Grid.DY[player.facing]
  end
  Figures.draw(scene, match, seat, player, sprite)
  Figures.lives(scene, match, seat, player, "penguin_front", 96)
  if not player.alive then
    scene.sprite({ art = "dazed", seat = seat, x = player.x, y = player.y - 2, fps = 6, layer = LAYER.fallen })
  end
end

-- What each kind of event sets off.
local EFFECTS, burst = {}, Effects.burst

function EFFECTS.shatter(scene, event, match)
  local ticks = match.params.spark_time
  burst(scene, event, { art = "shard", count = 9, speed = { 1, 4 }, ticks = ticks, gravity = 0.25, radius = 5 })
end

function EFFECTS.thud(scene, event)
  burst(scene, event, { count = 8, speed = { 2, 4 }, ticks = 8, radius = 1.5, color = "#fff", drag = 0.1 })
end

function EFFECTS.knockout(scene, event, match)
  Effects.sparks(scene, event, match.params, { radius = 3, seat = event.target })
  scene.shake({ strength = 2 * event.count, ticks = 6 })
end
EFFECTS.combo = EFFECTS.knockout

function View.draw(scene, state, match, events)
  local grid = Grid.of(match.params.size)
  draw_lake(scene, grid)
  draw_bank(scene, grid)
  draw_ice(scene, state, grid)
  for seat, player in ipairs(state.players) do
    draw_player(scene, match, seat, player)
  end
  Effects.play(scene, match, events, EFFECTS, View.sounds)
end

return View
