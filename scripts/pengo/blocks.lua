-- Blocks on the move: pushing, sliding, and knocking rivals out.

local Ice = require("ice")
local List = require("lib.list")
local Lives = require("lib.lives")
local Walker = require("lib.walker")

local Blocks = {}

local function report(match, kind, grid, cell, seat)
  match.emit(kind, { seat = seat, x = grid.x[cell], y = grid.y[cell] })
end

-- The pushes of this tick, each judged before any takes effect. A tap in mid-move waits for the move's end.
local function gather_pushes(state, match, grid)
  local pushes = nil
  for seat, player in ipairs(state.players) do
    if player.wants_push and player.to_go == 0 and player.alive and match.tick >= player.busy_until then
      player.wants_push = false
      local ahead = grid.next[player.facing]
      local cell = ahead[player.cell]
      if cell and state.ice[cell] then
        local slides = Ice.is_open(state, ahead[cell]) and not Ice.has_slider(state, ahead[cell])
        pushes = pushes or {}
        table.insert(pushes, { seat = seat, cell = cell, direction = player.facing, slides = slides })
        player.busy_until = match.tick + match.params.push_time
      end
    end
  end
  return pushes
end

local function is_contested(pushes, push)
  for _, other in ipairs(pushes) do
    if other ~= push and other.cell == push.cell then
      return true
    end
  end
  return false
end

---A pushed block slides if the cell behind it is free, and breaks if not. One that two players push at once breaks.
function Blocks.push(state, match, grid)
  local pushes = gather_pushes(state, match, grid)
  if not pushes then
    return
  end
  for _, push in ipairs(pushes) do
    Ice.set(state, push.cell, false)
    if push.slides and not is_contested(pushes, push) then
      local slider = { seat = push.seat, start = push.cell, victims = 0 }
      Walker.place(slider, grid, push.cell, push.direction)
      table.insert(state.sliders, slider)
      report(match, "push", grid, push.cell, push.seat)
    else
      report(match, "shatter", grid, push.cell, push.seat)
    end
  end
end

-- Whether another slider is in the cell ahead of one, or is about to enter it too.
local function crashes(state, grid, slider)
  local ahead = grid.next[slider.facing][slider.cell]
  for _, other in ipairs(state.sliders) do
    local wants_it = other.to_go == 0 and grid.next[other.facing][other.cell] == ahead
    if other ~= slider and (other.cell == ahead or wants_it) then
      return true
    end
  end
  return false
end

-- How a slider's run ends on the cell that it has reached, if it does: as the kind of event to report.
local function ending(state, grid, slider)
  if Ice.is_open(state, grid.next[slider.facing][slider.cell]) then
    return crashes(state, grid, slider) and "shatter"
  end
  -- A player on that cell is invincible, or just clear of the block, and must not be frozen in.
  return Ice.has_player(state, slider.cell) and "shatter" or "thud"
end

---A sliding block goes on until the edge or a standing block stops it. One that runs into another slider breaks.
function Blocks.slide(state, match, grid)
  if not state.sliders[1] then
    return
  end
  local stops = {}
  for _, slider in ipairs(state.sliders) do
    local kind = slider.to_go == 0 and ending(state, grid, slider)
    if kind then
      table.insert(stops, { slider = slider, kind = kind })
    end
  end
  for _, stop in ipairs(stops) do
    List.remove(state.sliders, stop.slider)
    Ice.set(state, stop.slider.cell, stop.kind == "thud")
    report(match, stop.kind, grid, stop.slider.cell, stop.slider.seat)
  end
  for _, slider in ipairs(state.sliders) do
    if slider.to_go == 0 then
      Walker.start(slider, grid)
    end
    Walker.advance(slider, match.params.block_speed)
  end
end

-- Of the rivals' blocks that touch a player, chance picks one.
local function striker(state, seat, player, range)
  local touching = nil
  for _, slider in ipairs(state.sliders) do
    if slider.seat ~= seat and math.abs(slider.x - player.x) < range and math.abs(slider.y - player.y) < range then
      touching = touching or {}
      table.insert(touching, slider)
    end
  end
  return touching and List.pick(touching)
end

---A sliding block knocks out the rivals in its way. Each more in one slide is worth more.
function Blocks.knock_out(state, match)
  if not state.sliders[1] then
    return
  end
  local params = match.params
  for seat, player in ipairs(state.players) do
    local slider = striker(state, seat, player, params.hit_range)
    if slider and Lives.can_be_hit(player, match) then
      Lives.lose(player, seat, match)
      local points = params.kill_points * params.combo_factor ^ slider.victims
      slider.victims = slider.victims + 1
      if slider.seat then
        match.score(slider.seat, points)
      end
      local kind = slider.victims > 1 and "combo" or "knockout"
      match.emit(kind, { seat = slider.seat, target = seat, count = slider.victims, x = player.x, y = player.y })
    end
  end
end

return Blocks
