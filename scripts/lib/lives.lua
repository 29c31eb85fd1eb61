-- Lives, respawns and the moment of invincibility that follows one.
--
-- It keeps its fields in each player's own table, and reads three parameters that the game declares:
-- `lives`, and `respawn_delay` and `invincibility` in ticks.

local Lives = {}

---@class Mortal
---@field alive boolean
---@field lives integer How many are left, the current one included. An NPC never loses any.
---@field died_at integer? The tick of the last death.
---@field safe_until integer The first tick at which the player can be hit again.

---Makes a player invincible for some ticks, starting with this one.
---@param player Mortal
---@param ticks integer
function Lives.protect(player, match, ticks)
  player.safe_until = match.tick + ticks
end

---Gives a seat's new holder a full set of lives. Call it from `Game.join`.
---@param player table
function Lives.start(player, match)
  player.alive, player.lives, player.died_at = true, match.params.lives, nil
  Lives.protect(player, match, match.params.invincibility)
end

---Views make such a player blink.
---@param player Mortal
---@return boolean
function Lives.is_invincible(player, match)
  return match.tick < player.safe_until
end

---@param player Mortal
---@return boolean
function Lives.can_be_hit(player, match)
  return player.alive and match.tick >= player.safe_until
end

---Kills a player. The game emits the event, since only it knows the cause.
---@param player Mortal
---@param seat integer
function Lives.lose(player, seat, match)
  player.alive, player.died_at = false, match.tick
  if match.seats[seat].human then
    player.lives = player.lives - 1
  end
end

---Brings back the dead whose wait is over. A person with no life left hands the seat to an NPC instead, having seen
---their end play out. Call it once a tick.
---@param state { players: Mortal[] } Its players are listed by seat.
---@param place fun(state: table, seat: integer, match: table) Puts a returning player on the field.
function Lives.respawn(state, match, place)
  for seat, player in ipairs(state.players) do
    if not player.alive and match.tick >= player.died_at + match.params.respawn_delay then
      if player.lives <= 0 and match.seats[seat].human then
        match.release(seat)
      else
        player.alive = true
        Lives.protect(player, match, match.params.invincibility)
        place(state, seat, match)
      end
    end
  end
end

---Takes a seat's mark off what its last holder left on the field, such as bombs, so that it scores for nobody.
---@param things { seat: integer? }[]
function Lives.disown(things, seat)
  for _, thing in ipairs(things) do
    if thing.seat == seat then
      thing.seat = nil
    end
  end
end

return Lives
