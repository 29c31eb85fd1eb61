-- How an NPC plays. Each file in npc/ gives it a level of skill.
local Court = require("court")

local SPIKE_HEIGHT = -205
local SPIKE_RANGE = 220 -- from the net
local JUMP_LEAD = 18 -- ticks from leaving the sand to meeting the ball
local THINK_TICKS = 2

---Whether no team-mate is nearer to `x`. Whoever has just played the ball leaves it to a partner.
local function is_nearest(state, seat, x)
  local function cost(candidate)
    return math.abs(state.players[candidate].x - x) + (state.touch.seat == candidate and Court.HALF or 0)
  end
  for mate, player in ipairs(state.players) do
    if player.team == state.players[seat].team and cost(mate) < cost(seat) then
      return false
    end
  end
  return true
end

---@param skill { reaction: integer, wobble: number, blocks: number } Ticks to notice a rival's touch, pixels by which
---it misjudges the ball, and the share of attacks that it tries to block.
return function(skill)
  return function(seat, match)
    local seen, wobble, blocking

    local function run_to(me, x, buttons)
      buttons.left, buttons.right = x < me.x - match.params.speed, x > me.x + match.params.speed
      return buttons, THINK_TICKS
    end

    return function(state)
      local me, touch, gravity = state.players[seat], state.touch, match.params.gravity
      local side, ours = Court.SIDE[me.team], touch.team == me.team
      if state.phase == "cheer" then
        return { up = state.scorers == me.team }, 10
      elseif state.phase == "serve" then
        return { action = math.random() < 0.3 and match.tick > touch.tick + 30 }, 10
      elseif seen ~= touch.tick then
        seen, wobble, blocking = touch.tick, (math.random() * 2 - 1) * skill.wobble, math.random() < skill.blocks
        if not ours then
          return nil, skill.reaction
        end
      end

      local x = Court.forecast(state.ball, gravity, -Court.BODY)
      local high_x, ticks = Court.forecast(state.ball, gravity, SPIKE_HEIGHT)
      if Court.team_at(x) ~= me.team then
        if not is_nearest(state, seat, 0) or not blocking then
          return run_to(me, side * (is_nearest(state, seat, side * Court.HALF) and 290 or 170), {})
        end
        return run_to(me, 0, { up = not ours and ticks < JUMP_LEAD - 4 })
      elseif not is_nearest(state, seat, x) then
        return run_to(me, side * 130, {})
      elseif ours and (ticks > 0 or me.y < -Court.BODY) and math.abs(high_x) < SPIKE_RANGE then
        return run_to(me, high_x + wobble / 2, { up = ticks < JUMP_LEAD, action = true })
      end
      return run_to(me, x + wobble, {})
    end
  end
end
