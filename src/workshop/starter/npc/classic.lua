-- An NPC: it holds the same buttons as a person. This one runs for the nearest coin.

local function nearest_coin(state, runner)
  local nearest, least = runner, math.huge -- with no coin, it stays where it is
  for _, coin in ipairs(state.coins) do
    local distance = (coin.x - runner.x) ^ 2 + (coin.y - runner.y) ^ 2
    if distance < least then
      nearest, least = coin, distance
    end
  end
  return nearest
end

-- Called when the NPC takes a seat. Locals declared in here would be its memory.
---@type Npc
return function(seat, match)
  -- Returns the buttons to hold, and for how many ticks.
  return function(state)
    local runner = state.runners[seat]
    local coin = nearest_coin(state, runner)
    local dx, dy, slack = coin.x - runner.x, coin.y - runner.y, match.params.speed
    return { left = dx < -slack, right = dx > slack, up = dy < -slack, down = dy > slack }, math.random(1, 3)
  end
end
