-- What both NPCs know about steering: which way a place is, and how long a course stays safe.
--
-- A turn is -1 (left), 0 or 1 (right).

local Body = require("body")

local Steering = {}

---NPCs decide once a beat, all on the same tick, because each tick on which any of them thinks has a cost.
Steering.BEAT = 4

local BUTTONS = { [-1] = { left = true }, [1] = { right = true } }

---An NPC's answer: hold a turn until the next beat.
---@param turn integer
---@return table? buttons
---@return integer ticks
function Steering.hold(turn, match)
  return BUTTONS[turn], Steering.BEAT - match.tick % Steering.BEAT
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
  local beats = math.round(math.atan2(math.abs(right), ahead) / (params.turn * Steering.BEAT))
  return beats > 0 and (right < 0 and -1 or 1) or 0, beats
end

---How far a snake has to go to a piece of food, turn included. It is endless for food in a corner or inside the
---snake's turning circle, which it would orbit for ever.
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
  return distance + 2 * circle * (1 - ahead / (distance + 1))
end

---@class Outlook What a snake has to steer round in the next few beats.
---@field snake Snake
---@field beats integer How far it looks ahead.
---@field margin number How much room it wants to spare.
---@field foresight boolean Whether it allows for necks turning deadly in that time.
---@field nearby Snake[] Those whose bodies it could reach, itself included.

---Brings an outlook's `nearby` up to date.
---@param outlook Outlook
function Steering.look(outlook, state, params)
  local snake, nearby = outlook.snake, {}
  local range = outlook.beats * Steering.BEAT * params.speed + 2 * params.radius + outlook.margin
  for _, other in ipairs(state.players) do
    if other.alive and (other == snake or Body.touches(other.body, snake.x, snake.y, range, 0)) then
      table.insert(nearby, other)
    end
  end
  outlook.nearby = nearby
end

local function is_deadly(outlook, state, x, y, ticks_ahead, params)
  local margin = outlook.margin
  if x < margin or y < margin or x > state.width - margin or y > state.height - margin then
    return true
  end
  for _, other in ipairs(outlook.nearby) do
    local reach, age = 2 * params.radius, params.neck
    if other == outlook.snake then
      reach, age = params.radius, math.max(age, Body.middle(other.body))
    end
    if Body.touches(other.body, x, y, reach + margin, math.max(0, outlook.foresight and age - ticks_ahead or age)) then
      return true
    end
  end
  return false
end

---How many of an outlook's beats the snake would live if it held a turn for some beats, and then went straight.
---@param outlook Outlook
---@param turn integer
---@param turning integer
---@return integer
function Steering.safe_beats(outlook, state, turn, turning, params)
  local snake, step = outlook.snake, params.speed * Steering.BEAT
  local x, y, dx, dy = snake.x, snake.y, snake.dx, snake.dy
  -- A beat's arc is taken as half its turn, a straight step, and the other half.
  local half = turn * params.turn * Steering.BEAT / 2
  local cos, sin = math.cos(half), math.sin(half)
  for beat = 1, outlook.beats do
    if beat > turning then
      cos, sin = 1, 0
    end
    dx, dy = dx * cos - dy * sin, dx * sin + dy * cos
    x, y = x + dx * step, y + dy * step
    dx, dy = dx * cos - dy * sin, dx * sin + dy * cos
    if is_deadly(outlook, state, x, y, beat * Steering.BEAT, params) then
      return beat - 1
    end
  end
  return outlook.beats
end

return Steering
