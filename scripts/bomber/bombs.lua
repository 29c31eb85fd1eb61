-- Bombs and their blasts: dropping, exploding, and who gets burnt.

local Bricks = require("bricks")
local Field = require("field")
local List = require("lib.list")
local Lives = require("lib.lives")
local Walker = require("lib.walker")

local Bombs = {}

---A bomb lands on the cell that its player stands on, or is entering.
function Bombs.drop(state, match)
  local params, dropped = match.params, nil
  for seat, player in ipairs(state.players) do
    if
      player.pressed_at.action == match.tick
      and player.alive
      and Field.bombs_of(state, seat) < params.bombs + player.extra_bombs
      and not Field.has_bomb(state, player.cell)
    then
      dropped = dropped or {}
      local reach = params.reach + player.extra_reach
      table.insert(dropped, { cell = player.cell, seat = seat, reach = reach, explodes_at = match.tick + params.fuse })
    end
  end
  -- They land together, so that of two players on one cell the lower seat does not shut the other out.
  if dropped then
    for _, bomb in ipairs(dropped) do
      table.insert(state.bombs, bomb)
    end
  end
end

local function next_to_explode(state, match)
  local now, burns_until = match.tick, state.burns_until
  for _, bomb in ipairs(state.bombs) do
    if now >= bomb.explodes_at or burns_until[bomb.cell] > now then
      return bomb
    end
  end
  return nil
end

local function detonate(state, match, grid, bomb)
  local blast = { seat = bomb.seat, cells = {}, ends_at = match.tick + match.params.flame_time }
  Field.trace(grid, state.tiles, bomb, blast.cells)
  for _, cell in ipairs(blast.cells) do
    state.burns_until[cell] = math.max(state.burns_until[cell], blast.ends_at)
  end
  List.remove(state.bombs, bomb)
  table.insert(state.blasts, blast)
  match.emit("blast", { seat = bomb.seat, x = grid.x[bomb.cell], y = grid.y[bomb.cell] })
  return blast
end

---Old flames go out. Then each bomb explodes whose fuse has run out or that flames touch, a whole chain in one tick.
function Bombs.explode(state, match, grid)
  while state.blasts[1] and match.tick >= state.blasts[1].ends_at do
    table.remove(state.blasts, 1)
  end

  local bomb = next_to_explode(state, match)
  if not bomb then
    return
  end
  local fresh = {}
  while bomb do
    table.insert(fresh, detonate(state, match, grid, bomb))
    bomb = next_to_explode(state, match)
  end
  Bricks.smash(state, match, grid, fresh)
end

-- Of the rivals whose flames cover a cell, chance picks one.
local function culprit(state, victim, cell)
  local rivals = {}
  for _, blast in ipairs(state.blasts) do
    if blast.seat and blast.seat ~= victim and table.find(blast.cells, cell) then
      table.insert(rivals, blast.seat)
    end
  end
  return List.pick(rivals)
end

---Flames cost a life. A rival's flames score for that rival.
function Bombs.burn_players(state, match)
  if not state.blasts[1] then
    return
  end
  local now, burns_until = match.tick, state.burns_until
  for seat, player in ipairs(state.players) do
    local near_flames = burns_until[player.cell] > now or burns_until[player.from] > now
    local cell = near_flames and Walker.nearest_cell(player)
    if cell and burns_until[cell] > now and Lives.can_be_hit(player, match) then
      local rival = culprit(state, seat, cell)
      Lives.lose(player, seat, match)
      if rival then
        match.score(rival, match.params.kill_points)
      end
      match.emit(rival and "kill" or "accident", { seat = rival, target = seat, x = player.x, y = player.y })
    end
  end
end

return Bombs
