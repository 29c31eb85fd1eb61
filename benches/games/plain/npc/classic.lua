return function()
  return function()
    local directions = { "up", "down", "left", "right" }
    return { [directions[math.random(#directions)]] = true }
  end
end
