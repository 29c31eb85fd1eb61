local View = {}

function View.draw(scene, state)
  scene.field({ width = 400, height = 400, background = "#111" })
  for place in pairs(state.food) do
    local x, y = place:match("(%d+),(%d+)")
    scene.circle({ x = tonumber(x) * 10 + 5, y = tonumber(y) * 10 + 5, radius = 3, color = "#fc3" })
  end
  for seat, snake in pairs(state.snakes) do
    for _, part in pairs(snake.body) do
      scene.rect({ x = part.x * 10 + 5, y = part.y * 10 + 5, width = 9, height = 9, seat = seat })
    end
  end
end

return View
