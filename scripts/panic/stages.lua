-- One stage after another, each with more enemies and tougher ones.

local Enemies = require("enemies")
local Lives = require("lib.lives")
local Players = require("players")
local Tower = require("tower")

local Stages = {}

-- From its first stage on, a colour brings one more of its kind every other stage.
local function share(stage, first_stage)
  return math.max(0, math.floor((stage - first_stage) / 2) + 1)
end

---Sets up the next stage: new ladders, no holes, and enemies on the upper floors.
function Stages.begin(state, match)
  local params = match.params
  state.stage, state.next_stage_at = state.stage + 1, nil
  state.ladders, state.holes = Tower.build_ladders(params), {}
  local blue, pink = share(state.stage, params.blue_stage), share(state.stage, params.pink_stage)
  for index = 1, math.min(params.enemies + (state.stage - 1) * params.more_enemies, params.max_enemies) do
    local color = index <= blue and "blue" or index <= blue + pink and "pink" or "yellow"
    Enemies.add(state, match, color, math.random(3, params.floors), math.random(2 * params.columns - 1) * Tower.HALF)
  end
end

---With the last enemy gone the stage is cleared. After a pause, everyone starts the next from the ground.
function Stages.advance(state, match)
  if state.next_stage_at then
    if match.tick >= state.next_stage_at then
      Stages.begin(state, match)
      for seat, player in ipairs(state.players) do
        if player.alive then
          Players.place(state, seat, match)
          Lives.protect(player, match, match.params.invincibility)
        end
      end
      match.emit("stage", { stage = state.stage })
    end
  elseif not state.enemies[1] then
    state.next_stage_at = match.tick + match.params.stage_pause
    match.emit("clear", { stage = state.stage })
  end
end

return Stages
