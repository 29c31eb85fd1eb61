-- For views: gauges pinned to the picture, for whoever plays or follows one seat.

local Hud = {}

---@class Gauge
---@field seat integer Who sees it.
---@field hud string The point of the picture that it is pinned to, such as `"bottom-left"`.
---@field x number Its left edge, from that point.
---@field y number
---@field label string

local LAYER = 100
local LABEL_WIDTH, BAR_WIDTH = 46, 110
local LOW = 0.3

---Draws a labelled bar, which turns red when little is left.
---@param gauge Gauge
---@param share number How full it is, from 0 to 1.
function Hud.bar(scene, gauge, share)
  local function pinned(node)
    node.hud, node.only, node.layer, node.y = gauge.hud, gauge.seat, LAYER, gauge.y
    return node
  end
  local function strip(width, color, opacity)
    local x = gauge.x + LABEL_WIDTH + width / 2
    scene.rect(pinned({ x = x, width = width, height = 8, corner = 2, color = color, opacity = opacity }))
  end

  scene.text(pinned({ text = gauge.label, x = gauge.x, size = 10, align = "left", color = "#a9b8d4" }))
  strip(BAR_WIDTH, "#ffffff", 0.15)
  if share > 0 then
    strip(BAR_WIDTH * math.min(share, 1), share > LOW and "#6ee7ff" or "#ff5d6c", 1)
  end
end

return Hud
