-- The view: what a tick looks like. It reads the state and cannot change it.

---@type View
local View = {
  sounds = {
    coin = { wave = "square", notes = { 988, 1319 }, seconds = 0.12, volume = 0.25 },
    big_coin = { wave = "square", notes = { 784, 988, 1319, 1568 }, seconds = 0.3, volume = 0.3 },
  },
}

function View.draw(scene, state, _match, events)
  scene.field({ width = state.size, height = state.size, background = "#1b2838" })
  for _, coin in ipairs(state.coins) do
    local radius = coin.big and 12 or 7
    scene.circle({ x = coin.x, y = coin.y, radius = radius, color = "#ffc93c" })
    scene.circle({ x = coin.x, y = coin.y, radius = radius * 0.6, thickness = 1.5, color = "#c98a12" })
  end
  -- `key` lets a runner glide, `seat` gives it that seat's colour, and `figure` puts the holder's name on it.
  for seat, runner in ipairs(state.runners) do
    scene.sprite({ key = seat, art = "runner", x = runner.x, y = runner.y, seat = seat, figure = true })
  end
  for _, event in ipairs(events) do
    if event.kind == "coin" or event.kind == "big_coin" then
      scene.particles({ x = event.x, y = event.y, count = event.kind == "coin" and 8 or 24, color = "#ffc93c" })
      scene.sound(event.kind)
    end
  end
end

return View
