-- For rule tests: the ones that hold in every game whose players use lib.lives.

local Checks = {}

---@class Expectations
---@field lives integer
---@field respawn_delay integer
---@field invincibility integer
---@field params table? Parameters to set in every test.
---@field attack fun(t: table, seat: integer) Arranges for a seat's player to be hit in the next tick.

local function figure_of(t, seat)
  for _, node in ipairs(t.drawn()) do
    if node.figure and node.seat == seat then
      return node
    end
  end
  return nil
end

---Declares the tests of dropping in, losing lives and dropping out.
---@param game Expectations
function Checks.seats(game)
  local function options(npc, lives)
    local params = table.clone(game.params or {})
    params.lives = lives
    return { params = params, npcs = { npc } }
  end

  local function attack(t)
    game.attack(t, 1)
    t.step()
    return not t.state.players[1].alive
  end

  local function kill(t)
    t.state.players[1].safe_until = 0
    expect(attack(t), "hit").is_true()
  end

  test("a hit player returns after the delay, blinking, and cannot be hit for a while", options(), function(t)
    kill(t)
    expect(figure_of(t, 1).hidden).is_true()
    expect(t.step_until(function()
      return t.state.players[1].alive
    end)).equals(game.respawn_delay)
    t.step(game.invincibility - 2)
    expect(attack(t), "hit in the last safe tick").is_false()
    expect(figure_of(t, 1).blink).is_true()
    expect(attack(t), "hit in the next").is_true()
  end)

  test("a person who runs out of lives hands the seat to an NPC", options(), function(t)
    for lost = 1, game.lives do
      expect(t.match.seats[1].human).is_true()
      kill(t)
      expect(t.state.players[1].lives).equals(game.lives - lost)
      t.step(game.respawn_delay + 1)
    end
    expect(t.match.seats[1].human).is_false()
    expect(t.state.players[1].alive).is_true()
  end)

  test("an NPC never runs out of lives", options("classic", 1), function(t)
    for _ = 1, 3 do
      kill(t)
      t.step(game.respawn_delay)
      expect(t.state.players[1].alive).is_true()
    end
  end)

  test("a newcomer starts afresh, named, announced, blinking and safe", options("ace"), function(t)
    t.step_until(function()
      return t.match.seats[1].score > 0
    end)
    local lines = #t.results()
    t.join(1)
    t.step()
    expect({ t.match.seats[1].score, t.state.players[1].lives }).equals({ 0, game.lives })
    expect(#t.results(), "lines of results").equals(lines + 1)
    local joins = t.events("join")
    expect({ joins[#joins].seat, joins[#joins].tick }).equals({ 1, t.match.tick })
    expect(figure_of(t, 1).blink).is_true()
    expect(attack(t), "hit").is_false()
  end)

  test("an NPC takes over from a person who leaves", options(), function(t)
    t.leave(1)
    t.step()
    local player = t.state.players[1]
    local x, y = player.x, player.y
    t.step_until(function()
      return player.x ~= x or player.y ~= y
    end, 3 * t.match.tick_rate)
  end)

  test("a match lasts 3 minutes", options(), function(t)
    expect(t.match.params.duration).equals(180)
    t.set("duration", 2)
    expect(t.step_until(t.finished)).equals(2 * t.match.tick_rate)
  end)
end

---Plays on, and fails if a living player goes 10 s without scoring or getting 32 units away from where they were.
function Checks.nobody_is_stuck(t, seconds)
  local marks, rate = {}, t.match.tick_rate
  for _ = 1, seconds * rate / 4 do
    t.step(4)
    for seat, player in ipairs(t.state.players) do
      local mark, score = marks[seat], t.match.seats[seat].score
      local moved = mark and math.abs(player.x - mark.x) + math.abs(player.y - mark.y) >= 32
      if not mark or moved or not player.alive or score > mark.score then
        marks[seat] = { x = player.x, y = player.y, score = score, tick = t.match.tick }
      elseif t.match.tick - mark.tick >= 10 * rate then
        error("seat " .. seat .. " is stuck at " .. player.x .. ", " .. player.y .. " since tick " .. mark.tick)
      end
    end
  end
end

return Checks
