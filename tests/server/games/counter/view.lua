local View = { sounds = { beep = { wave = "square", pitch = 440, seconds = 0.05 } } }

function View.draw(scene, state, match)
  scene.field({ width = 1000, height = 1000 })
  for seat, x in ipairs(state.x) do
    scene.circle({ key = seat, x = 500 + x, y = 300 * seat, radius = 20, seat = seat, figure = true })
  end
  for dot = 1, match.params.noise do
    scene.circle({ key = 10 + dot, x = math.random(1000), y = math.random(1000), radius = math.random(50) })
  end
end

return View
