-- Players: where they start, and how they run, climb and fall.

local Holes = require("holes")
local Tower = require("tower")

local Players = {}

local CELL, HALF = Tower.CELL, Tower.HALF
local START = { 0, -1, 1, -2 } -- by seat: columns from the middle of the ground floor
local BRINK = 8 -- a player this near an open hole's middle drops

---Puts a player at their start.
function Players.place(state, seat, match)
  local player = state.players[seat]
  Tower.stand(match.params, player, 1, (math.floor(match.params.columns / 2) + START[seat]) * CELL + HALF)
  player.facing, player.moving, player.fall = START[seat] < 0 and -1 or 1, false, nil
  player.tool, player.busy_until = nil, 0
end

---Whether a player can act on their buttons.
---@return boolean
function Players.is_ready(player, match)
  return player.alive and not player.fall and match.tick >= player.busy_until
end

local function climb(state, params, player, direction)
  local ladder = Tower.ladder_from(state, player, direction, params.snap)
  if ladder then
    local step = direction == "up" and -params.speed or params.speed
    player.x, player.y = ladder.x, math.clamp(player.y + step, ladder.top, ladder.foot)
    player.floor = Tower.floor_near(params, player.y, 0)
  end
  return ladder ~= nil
end

-- How far a player can run: to the floor's end, or to the edge of a hole that is not open.
local function room_ahead(state, params, player)
  local room = player.facing > 0 and Tower.width(params) - HALF - player.x or player.x - HALF
  for _, hole in ipairs(state.holes) do
    local ahead = (hole.x - player.x) * player.facing
    if hole.floor == player.floor and ahead > 0 and not Holes.is_open(params, hole) then
      room = math.min(room, math.max(ahead - CELL, 0))
    end
  end
  return room
end

local function run(state, params, player, facing)
  local floor = player.floor or Tower.floor_near(params, player.y, params.snap)
  if floor then
    Tower.stand(params, player, floor, player.x)
    player.facing = facing
    player.x = player.x + facing * math.min(params.speed, room_ahead(state, params, player))
  end
end

---Up and down work on a ladder, left and right on a floor. A player near enough snaps onto either. Climbing wins, so
---that holding a diagonal takes the next ladder.
function Players.move(state, match)
  for seat, player in ipairs(state.players) do
    local input, x, y = match.seats[seat].input, player.x, player.y
    if Players.is_ready(player, match) then
      local climbed = input.up ~= input.down and climb(state, match.params, player, input.up and "up" or "down")
      if not climbed and input.left ~= input.right then
        run(state, match.params, player, input.left and -1 or 1)
      end
    end
    player.moving = player.x ~= x or player.y ~= y
  end
end

---An open hole drops a player one floor, and on through any that is open below.
function Players.fall(state, match)
  for seat, player in ipairs(state.players) do
    if not player.fall or Holes.fall(match, player) then
      local hole = Holes.near(state, player.floor, player.x, BRINK)
      if hole and Holes.is_open(match.params, hole) then
        Holes.drop(match, player, hole.x)
        match.emit("fall", { seat = seat, x = player.x, y = player.y })
      else
        player.fall = nil
      end
    end
  end
end

return Players
