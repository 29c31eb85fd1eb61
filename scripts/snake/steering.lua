-- What both NPCs know about steering: which way a place is, and how long a course stays safe.
--
-- A turn is -1 (left), 0 or 1 (right).

local Danger = require("danger")

local Steering = {}

-- NPCs decide once a beat, all on the same tick, because each tick on which any of them thinks has a cost.
local BEAT = 6
-- For this many beats after it has looked around, an NPC makes do with what it saw.
local LOOK_BEATS = 2

local BUTTONS = { [-1] = { left = true }, [1] = { right = true } }

---An NPC's answer: hold a turn until the next beat.
---@param turn integer
---@return table? buttons
---@return integer ticks
function Steering.hold(turn, match)
  return BUTTONS[turn], BEAT - match.tick % BEAT
end

---Where (x, y) is as the snake sees it.
---@param snake Snake
---@return number ahead
---@return number right
local function relative(snake, x, y)
  local dx, dy = x - snake.x, y - snake.y
  return dx * snake.dx + dy * snake.dy, dy * snake.dx - dx * snake.dy
end
Steering.relative = relative

---Where to go when there is nothing better.
---@return { x: number, y: number }
function Steering.middle(state)
  return { x = state.width / 2, y = state.height / 2 }
end

---The turn that brings a snake to face a place, and for how many beats to hold it.
---@param snake Snake
---@param place { x: number, y: number }
---@return integer turn
---@return integer beats
function Steering.toward(snake, place, params)
  local ahead, right = relative(snake, place.x, place.y)
  local beats = math.round(math.atan2(math.abs(right), ahead) / (params.turn * BEAT))
  return beats > 0 and (right < 0 and -1 or 1) or 0, beats
end

---What it costs a snake to go to a piece of food: the distance, and much more for turning back, which is how snakes tie
---themselves in knots. It is endless for food against a wall, or inside the turning circle, where it would be orbited.
---@param snake Snake
---@param piece Piece
---@param distance number In a straight line.
---@return number
function Steering.journey(state, snake, piece, distance, params)
  local circle = params.speed / params.turn
  local ahead, right = relative(snake, piece.x, piece.y)
  local from_wall = math.min(piece.x, piece.y, state.width - piece.x, state.height - piece.y)
  local from_pivot = math.sqrt(ahead ^ 2 + (math.abs(right) - circle) ^ 2)
  if from_wall < params.radius or from_pivot < circle - params.radius / 2 then
    return math.huge
  end
  return distance + 6 * circle * (1 - ahead / (distance + 1))
end

---@class Outlook How carefully an NPC drives, and what it has seen.
---@field seat integer
---@field beats integer How far it looks ahead.
---@field margin number How much room it wants to spare.
---@field foresight boolean Whether it allows for rivals' necks turning deadly on the way.
---@field nearby integer[]? The only seats whose bodies it can meet on a course that starts by the tick `seen_until`.
---@field seen_until integer?

local function look_around(outlook, state, match)
  if not outlook.nearby or match.tick > outlook.seen_until then
    local ticks = (outlook.beats + LOOK_BEATS) * BEAT
    outlook.nearby = Danger.ahead(state, outlook.seat, ticks, outlook.margin, match.params)
    outlook.seen_until = match.tick + LOOK_BEATS * BEAT
  end
  return outlook.nearby
end

---How many of an outlook's beats the snake would live if it held a turn for some beats, and then went straight.
---@param outlook Outlook
---@param turn integer
---@param turning integer
---@return integer
function Steering.safe_beats(outlook, state, turn, turning, match)
  local seat, margin, params = outlook.seat, outlook.margin, match.params
  local snake, nearby, step = state.players[seat], look_around(outlook, state, match), params.speed * BEAT
  local x, y, dx, dy = snake.x, snake.y, snake.dx, snake.dy
  local cos, sin = 1, 0
  if turn ~= 0 then
    cos, sin = math.cos(params.turn * BEAT / 2), turn * math.sin(params.turn * BEAT / 2)
  end
  for beat = 1, outlook.beats do
    -- A beat's arc is taken as half its turn, a straight step, and the other half.
    dx, dy = dx * cos - dy * sin, dx * sin + dy * cos
    x, y = x + dx * step, y + dy * step
    dx, dy = dx * cos - dy * sin, dx * sin + dy * cos
    if beat == turning then
      cos, sin = 1, 0
    end

    if math.min(x, y, state.width - x, state.height - y) < margin then
      return beat - 1
    end
    for _, other in ipairs(nearby) do
      local ticks = (outlook.foresight or other == seat) and beat * BEAT or 0
      if Danger.kills(state, seat, other, x, y, margin, ticks, params) then
        return beat - 1
      end
    end
  end
  return outlook.beats
end

return Steering
