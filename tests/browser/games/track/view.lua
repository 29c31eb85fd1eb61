local View = {}

local LANE_COLORS = { "#ff0000", "#0000ff", "#ff00ff", "#00ffff" }

function View.draw(scene, state)
  scene.field({ width = 400, height = 400, background = "#202020" })
  scene.rect({ key = 0, x = 20 + state.swept % 360, y = 40, width = 12, height = 40, color = "#00ff00" })
  for seat, runner in ipairs(state.runners) do
    local y = 80 + 70 * seat
    scene.rect({ x = runner.x, y = y, width = 24, height = 24, color = LANE_COLORS[seat], key = seat })
    scene.circle({ x = runner.x, y = y, radius = 4, seat = seat, figure = true, key = seat })
  end
end

return View
