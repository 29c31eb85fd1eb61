-- Players: where they appear, and how they move. They pass through each other.

local Grid = require("lib.grid")
local Ice = require("ice")
local List = require("lib.list")
local Walker = require("lib.walker")

local Players = {}

---Puts a player on a free cell chosen by chance, so that no seat has a better start.
function Players.place(state, seat, match)
  local player, grid = state.players[seat], Grid.of(match.params.size)
  local free = {}
  for cell, ice in ipairs(state.ice) do
    if not ice and not Ice.has_player(state, cell) then
      table.insert(free, cell)
    end
  end
  local cell = List.pick(free) or math.random(grid.count)
  Ice.set(state, cell, false) -- in case the whole field has frozen over
  Walker.place(player, grid, cell, "down")
  player.wants_push, player.busy_until = false, 0
end

---Reads the buttons. A player on a cell turns to the newest direction held, even if a block is there.
function Players.turn(state, match)
  for seat, player in ipairs(state.players) do
    local input = match.seats[seat].input
    local ready = player.to_go == 0 and match.tick >= player.busy_until
    if player.pressed_at.action == match.tick or (ready and input.action) then
      player.wants_push = true
    end
    player.heading = ready and Walker.wanted(player, input)
    player.facing = player.heading or player.facing
  end
end

---A player who is not pushing sets off if the cell ahead is open. One between two cells carries on.
function Players.move(state, match, grid)
  for _, player in ipairs(state.players) do
    if player.alive and match.tick >= player.busy_until then
      if player.heading and Ice.is_open(state, grid.next[player.heading][player.cell]) then
        Walker.start(player, grid)
      end
      Walker.advance(player, match.params.speed)
    end
  end
end

return Players
