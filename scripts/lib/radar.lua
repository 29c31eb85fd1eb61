-- For 3D views: a radar in the picture's bottom right corner. It shows the field from above, and heights beside it.
--
-- Everyone shares one, with a ring round their own blip. A radar that turned with each pilot would move every blip on
-- every tick, once for each seat, and cost more bytes than the game itself.

local Radar = {}

local LAYER = 100
local INK = "#6ee7ff"
local SIDE = 104
local MAP_X, MAP_Y = -82, -64 -- the middle of the map
local HEIGHTS_X, HEIGHTS_WIDTH = -18, 12

local function at(x, y, node)
  node.hud, node.layer, node.x, node.y = "bottom-right", LAYER, x, y
  return node
end

-- Whole HUD units keep a blip still, and free to send, on most ticks.
local function scaled(coordinate, size)
  return math.round(coordinate / size * (SIDE - 6))
end

local function draw_panel(scene, x, width)
  scene.rect(at(x, MAP_Y, { width = width, height = SIDE, corner = 4, color = "#050b18", opacity = 0.72 }))
  scene.rect(at(x, MAP_Y, { width = width, height = SIDE, corner = 4, color = INK, opacity = 0.45, thickness = 1 }))
end

local function draw_frame(scene)
  draw_panel(scene, MAP_X, SIDE)
  draw_panel(scene, HEIGHTS_X, HEIGHTS_WIDTH)
  scene.rect(at(MAP_X, MAP_Y, { width = SIDE, height = 1, color = INK, opacity = 0.16 }))
  scene.rect(at(MAP_X, MAP_Y, { width = 1, height = SIDE, color = INK, opacity = 0.16 }))
  for ring = 1, 2 do
    scene.circle(at(MAP_X, MAP_Y, { radius = ring * SIDE / 5, thickness = 1, color = INK, opacity = 0.16 }))
  end
end

local function draw_blip(scene, seat, player, size, art)
  local x, y = MAP_X + scaled(player.x, size), MAP_Y - scaled(player.z, size)
  local key = "radar" .. seat
  scene.sprite(at(x, y, { key = key, seat = seat, art = art, angle = math.round(player.yaw * 4) / 4 }))
  scene.circle(at(x, y, { key = key, only = seat, radius = 7, thickness = 1, color = "#fff" }))
  scene.rect(at(HEIGHTS_X, MAP_Y - scaled(player.y, size), { key = key, seat = seat, width = 8, height = 2 }))
end

---Draws the radar.
---@param players { x: number, y: number, z: number, yaw: number, alive: boolean }[] By seat.
---@param size number The side of the field, a cube whose centre is (0, 0, 0).
---@param art string A blip: an arrow that points up, painted with `currentColor`.
function Radar.draw(scene, players, size, art)
  draw_frame(scene)
  for seat, player in ipairs(players) do
    if player.alive then
      draw_blip(scene, seat, player, size, art)
    end
  end
end

return Radar
