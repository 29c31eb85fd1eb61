-- Paints the field 300 times over, which is more than a painter will. Only the last time is green.
local View = {}

function View.draw(scene)
  scene.field({ width = 640, height = 480 })
  for layer = 1, 300 do
    scene.rect({ x = 320, y = 240, width = 640, height = 480, color = layer < 300 and "#00f" or "#0f0" })
  end
end

return View
