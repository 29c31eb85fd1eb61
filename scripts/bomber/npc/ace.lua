-- Knows when each cell will burn. It digs for power-ups, closes in on rivals, and bombs them where they cannot run.

local Field = require("field")
local Forecast = require("forecast")
local Grid = require("lib.grid")
local Lives = require("lib.lives")
local Walker = require("lib.walker")

-- How much it likes a cell, for each thing that is there or nearby.
local APPEAL = { powerup = 8, brick = 1, rival = 14, dead_end = -4, just_visited = -1.5 }
local HORIZON = 12 -- steps that it plans ahead
local NEARBY = 4 -- cells within which a rival can be trapped, or can trap

return function(seat, match)
  local grid = Grid.of(match.params.size)
  local search = Grid.searcher(grid)
  local visited_at = table.create(grid.count, -math.huge)
  local state, me, rivals, beat

  local function look(new_state, player)
    state, me, rivals, beat = new_state, player, {}, Walker.ticks_a_cell(match)
    visited_at[me.cell] = match.tick
    for other, rival in ipairs(state.players) do
      if other ~= seat and rival.alive then
        table.insert(rivals, rival)
      end
    end
  end

  -- Makes the two tests of a search: can a runner get through a cell in time, and can they stay on it?
  local function route_tests(forecast)
    local now, tiles = match.tick, state.tiles
    local function can_pass(cell, steps)
      return steps <= HORIZON
        and tiles[cell] < Field.BRICK
        and not forecast.bombs[cell]
        and not Forecast.burns(forecast, cell, now + (steps - 0.5) * beat, now + (steps + 0.5) * beat)
    end
    local function can_stay(cell, steps)
      return not Forecast.burns(forecast, cell, now + (steps - 0.5) * beat, math.huge)
    end
    return can_pass, can_stay
  end

  local function nearest_rival(cell)
    local nearest = math.huge
    for _, rival in ipairs(rivals) do
      nearest = math.min(nearest, Grid.distance(grid, cell, rival.cell))
    end
    return nearest
  end

  -- Counts a cell's open sides, and the bricks beside it that no bomb has claimed.
  local function surroundings(forecast, cell)
    local exits, bricks = 0, 0
    for _, direction in ipairs(Grid.DIRECTIONS) do
      local side = grid.next[direction][cell]
      if state.tiles[side] == Field.BRICK and not forecast.starts[side] then
        bricks = bricks + 1
      elseif state.tiles[side] < Field.BRICK and not forecast.bombs[side] then
        exits = exits + 1
      end
    end
    return exits, bricks
  end

  local function appeal(forecast, cell)
    local exits, bricks = surroundings(forecast, cell)
    local distance = nearest_rival(cell)
    return APPEAL.brick * bricks
      + APPEAL.rival / (math.max(distance, 1) + 1)
      + (state.tiles[cell] ~= Field.FLOOR and APPEAL.powerup or 0)
      + (exits <= 1 and distance <= NEARBY and APPEAL.dead_end or 0)
      + (match.tick - visited_at[cell] < 6 * beat and APPEAL.just_visited or 0)
  end

  -- The first step towards the best cell on which it can stay, if there is one.
  local function best_step(forecast)
    local can_pass, can_stay = route_tests(forecast)
    local best, best_value = nil, -math.huge
    search(me.cell, can_pass, function(cell, steps, first)
      if can_stay(cell, steps) then
        local turning = first == Grid.OPPOSITE[me.facing] and 1 or 0
        local value = appeal(forecast, cell) - 0.3 * (steps + turning) + 0.2 * math.random()
        if value > best_value then
          best, best_value = first, value
        end
      end
    end)
    return best
  end

  -- With no refuge in sight, it heads for whatever burns last.
  local function last_resort(forecast)
    local best, latest = nil, forecast.starts[me.cell] or math.huge
    local can_pass = route_tests(forecast)
    for _, direction in ipairs(Grid.DIRECTIONS) do
      local cell = grid.next[direction][me.cell]
      if can_pass(cell, 1) and (forecast.starts[cell] or math.huge) > latest then
        best, latest = direction, forecast.starts[cell] or math.huge
      end
    end
    return best
  end

  local function is_trapped(forecast, rival)
    local can_pass, can_stay = route_tests(forecast)
    return not can_stay(rival.cell, 0) and not search(rival.cell, can_pass, can_stay)
  end

  -- Whether a bomb here does some good. Its last one is kept for a trap while rivals are near.
  local function is_worth_bombing(before, after, spare)
    local threatens = false
    for _, rival in ipairs(rivals) do
      if Grid.distance(grid, me.cell, rival.cell) <= NEARBY and not Lives.is_invincible(rival, match) then
        if is_trapped(after, rival) and not is_trapped(before, rival) then
          return true
        end
        threatens = threatens or after.starts[rival.cell] ~= nil
      end
    end
    local _, bricks = surroundings(before, me.cell)
    return (threatens or bricks > 0) and (spare > 1 or nearest_rival(me.cell) > NEARBY or not state.bombs[1])
  end

  return Walker.npc(seat, match, function(new_state, player)
    look(new_state, player)
    local params, forecast = match.params, Forecast.make(state, match, grid)

    local spare = params.bombs + me.extra_bombs - Field.bombs_of(state, seat)
    if spare > 0 and not forecast.bombs[me.cell] then
      local bomb = { cell = me.cell, reach = params.reach + me.extra_reach, explodes_at = match.tick + 1 + params.fuse }
      local with_bomb = Forecast.make(state, match, grid, bomb)
      local escape = is_worth_bombing(forecast, with_bomb, spare) and best_step(with_bomb)
      if escape then
        return escape, true
      end
    end
    return best_step(forecast) or last_resort(forecast)
  end)
end
