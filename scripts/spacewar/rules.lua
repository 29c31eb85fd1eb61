-- Spacewar: a dogfight in three dimensions, inside a cube whose centre is (0, 0, 0).

local List = require("lib.list")
local Lives = require("lib.lives")
local Ship = require("ship")
local Shots = require("shots")

local Game = {
  title = "Spacewar",
  about = "Your ship flies where it points. Left and Right turn, Up dives and Down climbs, and Action fires: aim ahead "
    .. "of a moving rival. A hit takes a point off a shield and scores 100, and the last one scores 1000. A blinking "
    .. "ship cannot be hit. The radar shows the cube from above, with everyone's height beside it.",
  tick_rate = 24,
  seats = { default = 8, min = 2, max = 16 },
  buttons = { "up", "down", "left", "right", "action" },
  duration = 180,
  params = require("params"),
  events = {
    fire = {},
    hit = { drama = 0.2 },
    kill = { text = "{seat} shot down {target}", drama = 0.8, death = true },
  },
}

-- -1, 0 or 1, from two opposite buttons.
local function axis(negative, positive)
  return (positive and 1 or 0) - (negative and 1 or 0)
end

local function fly_ships(state, match)
  local params = match.params
  for seat, ship in ipairs(state.players) do
    if ship.alive then
      local input, speed = match.seats[seat].input, Ship.speed(seat, match)
      if ship.turning_back or Ship.is_leaving(ship, speed, params) then
        Ship.turn_back(ship, params)
      else
        Ship.steer(ship, axis(input.left, input.right), axis(input.up, input.down), params)
      end
      Ship.advance(ship, speed, params)
    end
  end
end

local function fire_guns(state, match)
  for seat, ship in ipairs(state.players) do
    if ship.alive and match.seats[seat].input.action and match.tick >= ship.loaded_at then
      ship.loaded_at = match.tick + match.params.reload
      Shots.fire(state, seat, match.params)
      match.emit("fire", { seat = seat })
    end
  end
end

local function hit_ship(ship, target, shooter, match)
  local event =
    { seat = shooter, target = target, x = math.round(ship.x), y = math.round(ship.y), z = math.round(ship.z) }
  ship.shield = ship.shield - 1
  if ship.shield > 0 then
    Lives.protect(ship, match, match.params.hit_invincibility)
    match.score(shooter, match.params.hit_points)
    match.emit("hit", event)
  else
    Lives.lose(ship, target, match)
    match.score(shooter, match.params.kill_points)
    match.emit("kill", event)
  end
end

-- Shots that land together count as one hit, and chance decides whose it is.
local function land_shots(state, match)
  local shooters = Shots.fly(state, match)
  for seat, ship in ipairs(state.players) do
    if shooters[seat] then
      hit_ship(ship, seat, List.pick(shooters[seat]), match)
    end
  end
end

function Game.init()
  return { players = {}, shots = {}, shots_fired = 0 }
end

-- A new holder flies on in the same ship, repaired, or launches one if it has just been shot down.
function Game.join(state, seat, match)
  local ship = state.players[seat] or {}
  state.players[seat] = ship
  if not ship.alive then
    Ship.launch(state, seat, match)
  end
  ship.shield = match.params.shield
  Lives.start(ship, match)
  Shots.cancel(state, seat)
end

function Game.tick(state, match)
  fly_ships(state, match)
  fire_guns(state, match)
  land_shots(state, match)
  Lives.respawn(state, match, Ship.launch)
end

return Game
