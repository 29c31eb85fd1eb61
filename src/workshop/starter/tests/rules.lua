-- Rule tests: arrange the state, hold buttons, step, and expect. `grandstand test GAME` runs them.

test("a runner makes `speed` pixels a tick", { params = { speed = 3 } }, function(t)
  t.state.runners[1].x = 100
  t.hold(1, "right")
  t.step(10)
  expect(t.state.runners[1].x).equals(130)
end)

test("a big coin is worth five", { params = { seats = 1, coins = 1 } }, function(t)
  t.state.runners[1] = { x = 100, y = 100 }
  t.state.coins[1] = { x = 110, y = 100, big = true }
  t.step()
  expect(t.match.seats[1].score).equals(5)
  expect(#t.events("big_coin")).equals(1)
end)
