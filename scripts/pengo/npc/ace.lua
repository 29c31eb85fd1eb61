-- Guesses where each rival will step next, fires when the odds are good, and heads for blocks that have rivals behind
-- them, keeping out of their line of fire.

local Grid = require("lib.grid")
local Ice = require("ice")
local Lanes = require("lanes")
local Lives = require("lib.lives")
local Walker = require("lib.walker")

local WORTH_A_SHOT = 0.45 -- rivals that it expects to hit
local POINT_BLANK = 2 -- cells within which nobody can dodge
local DISCOUNTS = { 0.7, 0.5, 0.35, 0.25 } -- what a chance is worth, by the steps to it; it looks no farther
local RANGE = 10 -- cells beyond which a rival is no target
local RESTLESS = 2 -- seconds without a push after which it shoves any block, to stir things up
local CROWDED = 0.2 -- what a step onto a rival costs: one block would get both
local EXPOSED = 0.4 -- what a step into a line of fire costs

return function(seat, match)
  local grid = Grid.of(match.params.size)
  local search = Grid.searcher(grid)
  local function blank()
    return table.create(grid.count)
  end
  local visited_at = table.create(grid.count, -math.huge)
  -- By cell: rivals there now, rivals expected after their next move, how good it is to stand there, and if it is unsafe.
  local here, soon, promise, exposed = blank(), blank(), blank(), blank()
  local state
  local pushed_at, turned_back = match.tick, false

  local function add(map, cell, amount)
    map[cell] = (map[cell] or 0) + amount
  end

  -- Behind the first block in each direction from a target is a place to shoot at it from.
  local function mark_stands(target, odds)
    for _, direction in ipairs(Grid.DIRECTIONS) do
      local ahead, ice = grid.next[direction], state.ice
      local block = ahead[target]
      while block and not ice[block] do
        block = ahead[block]
      end
      if block and Ice.is_open(state, ahead[block]) then
        add(promise, ahead[block], odds)
      end
    end
  end

  -- A rival is expected to take any open way but back.
  local function study(rival)
    local ways = {}
    for _, direction in ipairs(Grid.DIRECTIONS) do
      local cell = grid.next[direction][rival.cell]
      if Ice.is_open(state, cell) and direction ~= Grid.OPPOSITE[rival.facing] then
        table.insert(ways, cell)
      end
    end
    ways[1] = ways[1] or rival.cell
    add(here, rival.cell, 1)
    for _, cell in ipairs(ways) do
      add(soon, cell, 1 / #ways)
      mark_stands(cell, 1 / #ways)
    end
  end

  local function expose(cell)
    exposed[cell] = true
  end

  local function survey(me)
    for _, map in ipairs({ here, soon, promise, exposed }) do
      table.clear(map)
    end
    for other, rival in ipairs(state.players) do
      if other ~= seat and rival.alive then
        if not Lives.is_invincible(rival, match) and Grid.distance(grid, me.cell, rival.cell) <= RANGE then
          study(rival)
        end
        -- Only a rival in about the same row or column can cover the next step.
        for _, direction in ipairs(Grid.DIRECTIONS) do
          local across = Grid.DX[direction] == 0 and grid.column or grid.row
          if math.abs(across[rival.cell] - across[me.cell]) <= 1 then
            Lanes.each(state, grid, rival.cell, direction, expose)
          end
        end
      end
    end
  end

  local function best_shot(me)
    local best, best_odds = nil, WORTH_A_SHOT
    for _, direction in ipairs(Grid.DIRECTIONS) do
      local certain, likely = 0, 0
      Lanes.each(state, grid, me.cell, direction, function(cell, distance)
        certain = certain + (distance <= POINT_BLANK and here[cell] or 0)
        likely = likely + (soon[cell] or 0)
      end)
      if math.max(certain, likely) > best_odds then
        best, best_odds = direction, math.max(certain, likely)
      end
    end
    return best
  end

  -- What counts against a step, whatever it leads to. Turning back twice running would be jitter.
  local function drawback(me, direction)
    local cell = grid.next[direction][me.cell]
    local turning = direction == Grid.OPPOSITE[me.facing] and (turned_back and 10 or 0.05) or 0
    return (exposed[cell] and EXPOSED or 0) + CROWDED * (soon[cell] or 0) + turning - 0.01 * math.random()
  end

  local function is_open(cell, steps)
    return DISCOUNTS[steps] and not state.ice[cell]
  end

  -- The first step towards the most promising cell. With no promise anywhere, it goes where it has not been lately.
  local function best_step(me)
    local best, best_value, now, drawbacks = nil, -math.huge, match.tick, {}
    search(me.cell, is_open, function(cell, steps, first)
      if steps == 1 then
        drawbacks[first] = drawback(me, first)
      end
      local staleness = math.min(now - visited_at[cell], 240) / 240
      local value = (promise[cell] or 0) * DISCOUNTS[steps] + 0.05 * staleness - drawbacks[first]
      if value > best_value then
        best, best_value = first, value
      end
    end)
    return best, best_value
  end

  -- A block beside it, by preference the one ahead.
  local function way_through(me)
    local found = nil
    for _, direction in ipairs(Grid.DIRECTIONS) do
      local cell = grid.next[direction][me.cell]
      if cell and state.ice[cell] and (not found or direction == me.facing) then
        found = direction
      end
    end
    return found
  end

  return Walker.npc(seat, match, function(new_state, me)
    state = new_state
    visited_at[me.cell] = match.tick
    survey(me)
    local push, step = best_shot(me), nil
    if not push then
      local value
      step, value = best_step(me)
      local restless = match.tick - pushed_at >= RESTLESS * match.tick_rate
      push = (value < 0.03 or restless) and way_through(me)
    end
    pushed_at, turned_back = push and match.tick or pushed_at, step == Grid.OPPOSITE[me.facing]
    return push or step, push
  end)
end
