-- Players: where they appear, how they move, and what they pick up.

local Field = require("field")
local Grid = require("lib.grid")
local Lives = require("lib.lives")
local Walker = require("lib.walker")

local Players = {}

---Puts a player in their corner, without power-ups.
function Players.place(state, seat, match)
  local player, grid = state.players[seat], Grid.of(match.params.size)
  Walker.place(player, grid, Field.corner(grid, seat), "down")
  player.extra_bombs, player.extra_reach = 0, 0
end

-- Walls and bricks block. So do bombs, unless the player is invincible.
local function can_enter(state, match, player, cell)
  return state.tiles[cell] < Field.BRICK and (Lives.is_invincible(player, match) or not Field.has_bomb(state, cell))
end

---A player on a cell sets off in the newest direction held. One between two cells carries on.
function Players.move(state, match, grid)
  local speed = match.params.speed
  for seat, player in ipairs(state.players) do
    if player.alive then
      local direction = player.to_go == 0 and Walker.wanted(player, match.seats[seat].input)
      if direction then
        player.facing = direction
        if can_enter(state, match, player, grid.next[direction][player.cell]) then
          Walker.start(player, grid)
        end
      end
      if player.to_go > 0 then
        Walker.advance(player, speed)
      end
    end
  end
end

local FLOOR = Field.FLOOR
local BOOSTS = { [Field.MORE_REACH] = "extra_reach", [Field.MORE_BOMBS] = "extra_bombs" }

---A power-up goes to whoever arrives on it, and to all of them if they arrive together.
function Players.collect(state, match)
  local taken = nil
  for seat, player in ipairs(state.players) do
    local tile = state.tiles[player.cell]
    local boost = tile ~= FLOOR and player.to_go == 0 and player.alive and BOOSTS[tile]
    if boost then
      player[boost] = math.min(player[boost] + 1, match.params.powerup_limit)
      match.emit("powerup", { seat = seat, boost = boost, x = player.x, y = player.y })
      taken = taken or {}
      table.insert(taken, player.cell)
    end
  end
  if taken then
    for _, cell in ipairs(taken) do
      state.tiles[cell] = FLOOR
    end
  end
end

return Players
