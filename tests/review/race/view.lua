local View = {
  sounds = { zap = { wave = "square", pitch = 440, seconds = 0.2 } },
}

function View.draw(scene, state, match, events)
  scene.field({ width = match.params.track, height = 100, background = "#000080" })
  for seat, runner in ipairs(state.runners) do
    local color = seat == 1 and "#ff0000" or "#00ff00"
    scene.rect({ key = seat, x = runner.x, y = seat * 50 - 25, width = 20, height = 20, color = color })
    scene.circle({ key = seat, x = runner.x, y = seat * 50 - 25, radius = 1, seat = seat, figure = true })
  end
  for _, event in ipairs(events) do
    if event.kind == "zap" then
      scene.sound("zap")
    end
  end
end

return View
