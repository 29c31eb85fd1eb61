local Helpers = require("tests.helpers")

local clear, hole, stand, use = Helpers.clear, Helpers.hole, Helpers.stand, Helpers.use

-- Whether a dig from a place does anything.
local function digs(t, floor, x, facing)
  local before, holes = #t.events("dig"), table.clone(t.state.holes)
  stand(t, floor, x, facing)
  use(t, "dig")
  t.state.holes = holes
  return #t.events("dig") > before
end

test("dig is Z and fill is X", function()
  expect(require("rules").keys).equals({ dig = "KeyZ", fill = "KeyX" })
end)

test("a player snaps to the nearest half cell, and digs the cell in front", function(t)
  for _, case in ipairs({ { 100, 1, 96, 128 }, { 108, 1, 112, 144 }, { 108, -1, 112, 80 } }) do
    clear(t)
    local player = stand(t, 2, case[1], case[2])
    use(t, "dig")
    expect({ player.x, t.state.holes[1].x }).equals({ case[3], case[4] })
  end
end)

test("a hole takes three digs, and each fill takes one back", function(t)
  clear(t)
  stand(t, 2, 96)
  for _, case in ipairs({
    { "dig", 1 },
    { "dig", 2 },
    { "dig", 3 },
    { "dig", 3 },
    { "fill", 2 },
    { "fill", 1 },
    { "fill" },
  }) do
    use(t, case[1])
    expect(t.state.holes[1] and t.state.holes[1].depth).equals(case[2])
  end
end)

test("digging and filling each have a sound", function(t)
  clear(t)
  stand(t, 2, 96)
  for _, tool in ipairs({ "dig", "fill" }) do
    Helpers.hold(t, tool, 1)
    expect(t.drawn("sound")[1].name).equals(tool)
    t.step(8)
  end
end)

test("no digging on the ground floor", function(t)
  clear(t)
  expect({ digs(t, 1, 96), digs(t, 2, 96) }).equals({ false, true })
end)

test("no digging while on a ladder", function(t)
  clear(t)
  stand(t, 2, 400)
  Helpers.hold(t, "up", 1)
  use(t, "dig")
  expect(t.state.holes).equals({})
end)

test("no digging past a floor's end", function(t)
  clear(t)
  expect({ digs(t, 4, 32, -1), digs(t, 4, 48, -1) }).equals({ false, true })
  expect({ digs(t, 4, 448), digs(t, 4, 432) }).equals({ false, true })
end)

test("no digging that overlaps a ladder's top or foot", function(t)
  clear(t)
  for floor = 2, 3 do
    expect({ digs(t, floor, 336), digs(t, floor, 352), digs(t, floor, 368) }).equals({ true, false, false })
  end
  expect(digs(t, 4, 368)).is_true()
end)

test("no digging in a hole that holds an enemy", function(t)
  clear(t)
  hole(t, 2, 128, 1)
  Helpers.enemy(t, "yellow", 2, 128)
  t.step()
  expect(digs(t, 2, 96)).is_false()
end)

test("no digging where 16 px or less would be left to the next hole", function(t)
  clear(t)
  hole(t, 2, 192, 1)
  expect({ digs(t, 2, 96), digs(t, 2, 112), digs(t, 2, 128), digs(t, 2, 144) }).equals({ true, false, false, false })
end)
