-- The API of rule tests. A test runs as a coroutine beside the rules, and yields each command to the engine.
local host, globals = ...

local cases = {}

local function same(a, b, seen)
  if a == b or type(a) ~= "table" or type(b) ~= "table" or seen[a] == b then
    return a == b or seen[a] == b
  end
  seen[a] = b
  for key, value in next, a do
    if not same(value, rawget(b, key), seen) then
      return false
    end
  end
  for key in next, b do
    if rawget(a, key) == nil then
      return false
    end
  end
  return true
end

local function expect(value, label)
  local function check(holds, wanted)
    if not holds then
      host.fail((label and label .. ": " or "") .. "expected " .. wanted .. ", but got " .. host.show(value))
    end
  end
  local is_number = type(value) == "number"
  local checks = {}
  function checks.equals(wanted)
    check(same(value, wanted, {}), host.show(wanted))
  end
  function checks.differs(unwanted)
    check(not same(value, unwanted, {}), "anything but " .. host.show(unwanted))
  end
  function checks.near(wanted, tolerance)
    tolerance = tolerance or 1e-9
    check(is_number and math.abs(value - wanted) <= tolerance, wanted .. " ± " .. tolerance)
  end
  function checks.at_least(least)
    check(is_number and value >= least, "at least " .. least)
  end
  function checks.at_most(most)
    check(is_number and value <= most, "at most " .. most)
  end
  function checks.is_true()
    check(value, "something true")
  end
  function checks.is_false()
    check(not value, "false or nil")
  end
  return host.seal(checks, "`expect(…)` has no")
end

local function test(name, options, body)
  if body == nil then
    options, body = {}, options
  end
  if type(name) ~= "string" or type(options) ~= "table" or type(body) ~= "function" then
    host.fail("a test is a name, perhaps options, and a function", 'write test("name", function(t) … end)')
  end
  cases[#cases + 1] = { name = name, options = options, body = body }
end

local function ask(command, arguments)
  local answer, problem = coroutine.yield({ [command] = arguments })
  if problem then
    host.fail(problem)
  end
  return answer
end

local function controls(state, match)
  local t = { state = state, match = match }
  function t.hold(seat, ...)
    ask("hold", { seat, { ... } })
  end
  function t.step(ticks)
    ask("step", ticks or 1)
  end
  function t.step_until(condition, most)
    most = most or 10000
    for ticks = 0, most do
      if condition() then
        return ticks
      elseif ticks < most then
        ask("step", 1)
      end
    end
    return host.fail("it did not happen within " .. most .. " ticks")
  end
  function t.set(name, value)
    ask("set", { name, value })
  end
  for _, command in ipairs({ "join", "leave", "events", "drawn", "finished", "results" }) do
    t[command] = function(argument)
      return ask(command, argument or "")
    end
  end
  return host.seal(t, "`t` has no")
end

local runner = { globals = setmetatable({ test = test, expect = expect }, { __index = globals, __newindex = globals }) }

function runner.list()
  local list = {}
  for index, case in ipairs(cases) do
    list[index] = { case.name, case.options }
  end
  return list
end

function runner.begin(index, state, match)
  return coroutine.wrap(function()
    cases[index].body(controls(state, match))
  end)
end

return runner
