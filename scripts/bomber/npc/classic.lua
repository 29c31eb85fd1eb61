-- Wanders at random, keeps out of the bombs' reach, and drops one now and then if it could get away.

local Field = require("field")
local Grid = require("lib.grid")
local List = require("lib.list")
local Walker = require("lib.walker")

return function(seat, match)
  local grid = Grid.of(match.params.size)
  local search = Grid.searcher(grid)

  -- Maps by cell. A mark counts only if it equals `now`, so they never need wiping.
  local threatened, blocked = table.create(grid.count, -1), table.create(grid.count, -1)
  local now, tiles = 0, {}
  local traced = {}

  local function mark_reach(bomb)
    for index = 1, Field.trace(grid, tiles, bomb, traced) do
      threatened[traced[index]] = now
    end
  end

  local function survey(state, player)
    now, tiles = match.tick, state.tiles
    for _, bomb in ipairs(state.bombs) do
      mark_reach(bomb)
      blocked[bomb.cell] = now
    end
    for _, blast in ipairs(state.blasts) do
      for _, cell in ipairs(blast.cells) do
        blocked[cell] = now
      end
    end
    -- A way out does not lead back through its own cell.
    blocked[player.cell] = now
  end

  local function is_open(cell)
    return tiles[cell] < Field.BRICK and blocked[cell] ~= now
  end

  local function is_safe(cell)
    return threatened[cell] ~= now
  end

  -- Those of the directions in which a safe cell can be reached. With `at_once`, it must be the very next.
  local function ways_out(player, directions, at_once)
    local ways = {}
    for _, direction in ipairs(directions) do
      local cell = grid.next[direction][player.cell]
      if is_open(cell) and (is_safe(cell) or (not at_once and search(cell, is_open, is_safe))) then
        table.insert(ways, direction)
      end
    end
    return ways
  end

  local function feels_like_bombing(state, player)
    local params = match.params
    return math.random(params.classic_bomb_odds) == 1
      and Field.bombs_of(state, seat) < math.min(params.classic_bombs, params.bombs + player.extra_bombs)
      and not Field.has_bomb(state, player.cell)
  end

  return Walker.npc(seat, match, function(state, player)
    survey(state, player)
    local candidates = ways_out(player, Grid.DIRECTIONS, is_safe(player.cell))

    if feels_like_bombing(state, player) then
      mark_reach({ cell = player.cell, reach = match.params.reach + player.extra_reach })
      local escape = List.pick(ways_out(player, candidates))
      if escape then
        return escape, true
      end
    end
    return Walker.onward(player, candidates)
  end)
end
