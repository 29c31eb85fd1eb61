-- The mind of both NPCs: finish off a trapped enemy, or else work on a trap and wait by it, or else keep out of harm's
-- way. They differ in skill.

local Enemies = require("enemies")
local Holes = require("holes")
local Map = require("map")
local Tower = require("tower")
local Traps = require("traps")

---@class Skill
---@field holes integer The most that it lines up.
---@field ideas integer Traps that it compares before it picks one.
---@field greed number Ticks of extra work that each more hole is worth to it.
---@field altitude number Likewise for each floor higher up, where deeper traps fit.
---@field range integer Steps that it will run to fill a hole.
---@field dawdling number Chance at each decision that it stands about for a second, if that is safe.

local PATIENCE = 6 -- seconds that it stays in one place
local LOOKOUT = 10 -- steps within which it watches out for enemies
local SIDES = { -1, 1 }
local WAIT = {}

---@param skill Skill
return function(seat, match, skill)
  local state, me, here
  local map, stage, explored
  local trap, rethink_at, misses = nil, 0, 0
  local idle_until, content_at = 0, 0
  local trail, outing = table.create(PATIENCE, { x = -math.huge, y = 0 }), nil

  -- Most of its time is spent on the spot, so routes are only worked out when one is needed.
  local function routes()
    if not explored then
      Map.explore(map, match, me)
      explored = true
    end
    return map
  end

  local function look_out()
    Map.survey(map, state, match, LOOKOUT, match.params.dig_time)
  end

  local function steps_to(spot)
    return spot == here and 0 or routes().steps[spot]
  end

  local function go_to(spot)
    return { [Map.direction(here, routes().first[spot])] = true }
  end

  local function is_safe_for(ticks)
    return Map.grace(map, match, me, here) > ticks
  end

  -- The nearest of the given sides of a cell that it can get to.
  local function approach(floor, x, sides)
    local best, least = nil, math.huge
    for _, side in ipairs(sides) do
      local spot = Traps.stand(match.params, floor, x, side)
      local steps = map.links[spot] and steps_to(spot)
      if steps and steps < least then
        best, least = spot, steps
      end
    end
    return best, least
  end

  -- Goes to a spot, and there uses a tool on the cell at `x`.
  local function work(spot, x, tool)
    if spot ~= here then
      return go_to(spot)
    end
    return { [tool] = true, [x < me.x and "left" or "right"] = true }
  end

  local function finish_off()
    local params = match.params
    for _, hole in ipairs(state.holes) do
      local enemy = hole.occupied and hole.secure and Enemies.in_hole(state, hole)
      if enemy then
        local fatal = Traps.drop_from(state, params, hole) >= Enemies.fatal_fall(params, enemy)
        local spot, steps = approach(hole.floor, hole.x, SIDES)
        local last_fill = match.tick + steps * Tower.HALF / params.speed + (hole.depth - 1) * params.dig_time
        if steps <= (fatal and skill.range or 0) and last_fill < enemy.escapes_at then
          return work(spot, hole.x, "fill")
        end
      end
    end
    return nil
  end

  -- While it waits, it digs a second hole behind itself.
  local function guard_back()
    local x = trap.x + 2 * trap.side * Tower.CELL
    local is_done = Holes.is_finished(match.params, Holes.near(state, trap.floor, x, 0))
    return not is_done and Holes.may_dig(state, match.params, trap.floor, x) and work(here, x, "dig") or WAIT
  end

  local function set_trap()
    local params = match.params
    if match.tick >= rethink_at or (trap and Traps.next_floor(state, params, trap) == false) then
      routes()
      Map.survey(map, state, match, math.huge, math.huge)
      trap, rethink_at = Traps.choose(state, params, map, me, skill, trap), match.tick + match.tick_rate
      misses = trap and 0 or misses + 1
      look_out()
    end
    local floor = trap and Traps.next_floor(state, params, trap)
    if not trap or floor == false then
      return nil
    end
    local spot = approach(floor or trap.floor, trap.x, (floor or trap.floor) == trap.floor and { trap.side } or SIDES)
    if spot == here and not floor then
      return guard_back()
    end
    return spot and work(spot, trap.x, "dig")
  end

  -- Notes where it is once a second, and says whether it has stayed about there for too long.
  local function is_restless()
    local second = math.floor(match.tick / match.tick_rate)
    trail[second % PATIENCE + 1] = { x = me.x, y = me.y }
    for _, place in ipairs(trail) do
      if math.abs(me.x - place.x) + math.abs(me.y - place.y) >= 2 * Tower.CELL then
        return false
      end
    end
    return true
  end

  -- When nothing comes, it stretches its legs. If for 2 s more there is no safe way out, it makes a dash for it.
  local function move_on()
    if not is_restless() then
      content_at = match.tick
      return nil
    elseif match.tick - content_at > 2 * match.tick_rate then
      Map.survey(map, state, match, 0, 0)
    end
    if not outing or (steps_to(outing) or 0) <= 4 then
      local reached = routes().reached
      outing = reached[#reached]
    end
    return steps_to(outing) > 4 and go_to(outing) or nil
  end

  -- When it finds no trap twice running, old holes are probably in the way, so it fills the nearest.
  local function tidy_up()
    local best, best_spot, least = nil, nil, math.huge
    for _, hole in ipairs(misses >= 2 and state.holes or {}) do
      local spot, steps = approach(hole.floor, hole.x, SIDES)
      if not hole.occupied and steps < least and map.threat[spot] > LOOKOUT / 2 then
        best, best_spot, least = hole, spot, steps
      end
    end
    return best and work(best_spot, best.x, "fill")
  end

  -- Heads for the spot farthest from the enemies, best one by a ladder.
  local function retreat()
    local best, best_value = here, -math.huge
    for _, spot in ipairs(routes().reached) do
      local value = math.min(map.threat[spot], LOOKOUT) + 3 * #map.links[spot] - 0.1 * map.steps[spot]
      if value > best_value then
        best, best_value = spot, value
      end
    end
    return best ~= here and go_to(best) or nil
  end

  local function decide()
    if stage ~= state.stage then
      map, stage, trap, rethink_at = Map.new(state, match.params), state.stage, nil, 0
    end
    here, explored = Map.spot(me.x, me.y), false
    look_out()
    local walk = move_on()
    if match.tick >= idle_until and math.random() < skill.dawdling then
      idle_until = match.tick + match.tick_rate
    end
    if match.tick < idle_until and not walk and is_safe_for(match.tick_rate) then
      return WAIT
    end
    local buttons = finish_off() or walk or set_trap() or tidy_up()
    local stays = buttons and (buttons == WAIT or buttons.dig or buttons.fill)
    if not buttons or (stays and not is_safe_for(match.params.dig_time + 2)) then
      return retreat()
    end
    return buttons
  end

  return function(new_state)
    state, me = new_state, new_state.players[seat]
    local beat = Tower.HALF / match.params.speed
    local rest = beat - match.tick % beat
    local is_ready = me.alive and not me.fall and match.tick + 1 >= me.busy_until
    if not is_ready or not state.enemies[1] then
      return nil, rest
    end
    local buttons = decide()
    local uses_tool = buttons and (buttons.dig or buttons.fill)
    return buttons, uses_tool and math.min(rest, match.params.dig_time) or rest
  end
end
