-- Waddles about at random. It usually takes a shot that it stumbles on, and shoves other blocks for the fun of it.

local Grid = require("lib.grid")
local Ice = require("ice")
local Lanes = require("lanes")
local List = require("lib.list")
local Walker = require("lib.walker")

local TAKES_SHOT = 0.7 -- chance of pushing a block that has a rival in its way
local SHOVES = 0.25 -- chance of pushing one for no reason

return function(seat, match)
  local grid = Grid.of(match.params.size)

  local function has_shot(state, player, direction)
    local found = false
    Lanes.each(state, grid, player.cell, direction, function(cell)
      found = found or Ice.has_player(state, cell)
    end)
    return found
  end

  return Walker.npc(seat, match, function(state, player)
    local open, blocks = {}, {}
    for _, direction in ipairs(Grid.DIRECTIONS) do
      local cell = grid.next[direction][player.cell]
      if cell and not state.ice[cell] then
        table.insert(open, direction)
      elseif cell and has_shot(state, player, direction) and math.random() < TAKES_SHOT then
        return direction, true
      elseif cell then
        table.insert(blocks, direction)
      end
    end

    -- In a dead end it would as soon break out as turn back.
    if blocks[1] and (not open[1] or math.random() < (open[2] and SHOVES or 0.5)) then
      return List.pick(blocks), true
    end
    return Walker.onward(player, open)
  end)
end
