local Checks = require("lib.checks")
local Helpers = require("tests.helpers")

local aim = Helpers.aim

Checks.seats({
  lives = 3,
  respawn_delay = 48,
  invincibility = 72,
  params = { seats = 2, shield = 1 },
  attack = function(t, seat)
    aim(t, 3 - seat, seat)
  end,
})

test(
  "a newcomer gets the ship repaired where it is, blinks and cannot be hit",
  { params = { seats = 2 }, npcs = { [2] = "classic" } },
  function(t)
    local ship = Helpers.put(t, 2, 0, 0, 0, 0)
    ship.shield = 3
    t.join(2)
    aim(t, 1, 2)
    t.step()
    expect({ ship.z, ship.shield, ship.lives }).equals({ 16, 10, 3 })
    expect(Helpers.drawn(t, { figure = true, seat = 2 })[1].blink).is_true()
  end
)

test(
  "the last holder's shots do not score for a newcomer",
  { params = { seats = 2 }, npcs = { "classic" } },
  function(t)
    t.state.players[2].safe_until = 0
    aim(t, 1, 2)
    t.join(1)
    t.step()
    expect(t.match.seats[1].score).equals(0)
  end
)

for _, npc in ipairs({ "classic", "ace" }) do
  test(
    npc .. " finds a lone rival and keeps hitting it",
    { seeds = 3, params = { seats = 2 }, npcs = { npc, "classic" } },
    function(t)
      t.step(24 * 60)
      expect(t.match.seats[1].score).at_least(500)
    end
  )
end

test("no NPC is stuck for 10 s", { npcs = { "classic", "ace" } }, function(t)
  Checks.nobody_is_stuck(t, 40)
end)
