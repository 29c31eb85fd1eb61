-- The part of the sandbox that is best written in Lua. It runs once, trusted, with Luau's own library. It replaces
-- some of the games' globals, and returns helpers for the engine. What it does is part of the replay format.
local host, globals = ...

local error, type, rawget, rawset, next = error, type, rawget, rawset, next
local pcall, getmetatable, setmetatable = pcall, getmetatable, setmetatable
local resume, find = coroutine.resume, string.find
local length, ordered_keys, ordered_next, fail = host.length, host.ordered_keys, host.next, host.fail

local helpers = {}

-- Limits: a script may catch its own errors, but not one that says it has had its share.

local function unless_limit(ok, ...)
  if not ok then
    local problem = ...
    local exhausted = type(problem) == "string"
      and (find(problem, "stack overflow", 1, true) or find(problem, "not enough memory", 1, true))
    if exhausted or host.limit_hit() then
      error(problem, 0)
    end
  end
  return ok, ...
end

function globals.pcall(...)
  return unless_limit(pcall(...))
end

function globals.xpcall(body, handler, ...)
  local function handled(ok, ...)
    if ok then
      return true, ...
    end
    local _, answer = unless_limit(pcall(handler, ...))
    return false, answer
  end
  return handled(unless_limit(pcall(body, ...)))
end

function globals.coroutine.resume(...)
  return unless_limit(resume(...))
end

-- Iteration: the keys that a table has as the loop begins, in order, less those that are gone when their turn comes.

function globals.pairs(subject)
  local keys, count = ordered_keys(subject)
  local at = 0
  local function advance()
    while at < count do
      at = at + 1
      local key = at
      if keys then
        key = keys[at]
      end
      local value = rawget(subject, key)
      if value ~= nil then
        return key, value
      end
    end
    return nil
  end
  return advance, subject, nil
end

local pairs = globals.pairs
globals.next, globals.__gs_rawget = ordered_next, rawget

-- The same as Luau's, but a call into C would cost more than a short loop does.
local next_index = ipairs({})

function globals.ipairs(list)
  if type(list) ~= "table" then
    fail("`ipairs` takes a table, not " .. (list == nil and "nil" or "a " .. type(list)))
  end
  return next_index, list, 0
end

function globals.__gs_iter(iterator, subject, control)
  if type(iterator) == "table" then
    return pairs(iterator)
  elseif iterator == ordered_next and control == nil then
    return pairs(subject)
  end
  return iterator, subject, control
end

-- A merge sort, because it is stable.

local function ascending(a, b)
  return a < b
end

local function merge(from, into, first, middle, last, before)
  local left, right = first, middle + 1
  for at = first, last do
    if right <= last and (left > middle or before(from[right], from[left])) then
      into[at], right = from[right], right + 1
    else
      into[at], left = from[left], left + 1
    end
  end
end

function globals.table.sort(list, before)
  if type(list) ~= "table" then
    fail("table.sort takes a table, not a " .. type(list))
  end
  local count, width = length(list), 1
  local from, into = list, {}
  while width < count do
    for first = 1, count, 2 * width do
      merge(
        from,
        into,
        first,
        math.min(first + width - 1, count),
        math.min(first + 2 * width - 1, count),
        before or ascending
      )
    end
    from, into, width = into, from, 2 * width
  end
  for at = 1, from == list and 0 or count do
    list[at] = from[at]
  end
end

-- Metatables: Luau sees a private copy, so that a script cannot make a table weak by a later write to the original.

local ALLOWED = { "__index", "__newindex", "__call", "__tostring", "__concat", "__eq", "__lt", "__le" }
for _, name in ipairs({ "__add", "__sub", "__mul", "__div", "__idiv", "__unm" }) do
  table.insert(ALLOWED, name)
end
local REFUSED = { "__mode", "__gc", "__close", "__len", "__iter", "__pairs", "__mod", "__pow" }
local copies = setmetatable({}, { __mode = "kv" })

local function copy_of(original)
  for _, name in ipairs(REFUSED) do
    if rawget(original, name) ~= nil then
      fail("a metatable cannot have `" .. name .. "`", "weak tables and overloads of #, %, ^ and `for` could desync")
    end
  end
  local copy = copies[original] or { original = original }
  for _, name in ipairs(ALLOWED) do
    copy[name] = rawget(original, name)
  end
  -- `setmetatable(object, self); self.__index = self` is a common way to write a class.
  copy.__index = copy.__index
    or function(object, key)
      local index = rawget(original, "__index")
      if type(index) == "function" then
        return index(object, key)
      end
      return index and index[key]
    end
  copies[original] = copy
  return copy
end

function globals.setmetatable(object, metatable)
  return setmetatable(object, type(metatable) == "table" and copy_of(metatable) or metatable)
end

function globals.getmetatable(object)
  local copy = type(object) == "table" and getmetatable(object)
  return copy and copy.original or nil
end

-- Modules: the rules, the view and each NPC have instances of their own.

local LOADING = {}
local chunks, instances = {}, {}

function globals.require(name)
  local party, role = host.party()
  instances[party], chunks[role] = instances[party] or {}, chunks[role] or {}
  local loaded = instances[party]
  if loaded[name] == LOADING then
    fail("`" .. name .. "` is required while it is still loading", "move what both modules need into a third")
  elseif loaded[name] == nil then
    chunks[role][name] = chunks[role][name] or host.load(name)
    loaded[name] = LOADING
    local module = chunks[role][name](name)
    loaded[name] = module == nil or module
  end
  return loaded[name]
end

helpers.require = globals.require

function helpers.forget_party(party)
  instances[party] = nil
end

-- Luau keeps closures among a chunk's constants, and with them what a dropped NPC or view held. Role 0 is the rules.
function helpers.forget_readers_code()
  chunks = { [0] = chunks[0] }
end

function helpers.forget_all()
  chunks, instances = {}, {}
end

-- Tables that were lent to NPCs or the view, and what in them must not be seen.

local lent = setmetatable({}, { __mode = "k" })
local hidden = {}
helpers.lent = lent

function helpers.hide()
  for object in next, lent do
    local metatable = getmetatable(object)
    if metatable and metatable.original then
      table.insert(hidden, { object = object, metatable = metatable })
      setmetatable(object, nil)
    end
    for key, value in next, object do
      if type(value) == "function" or type(value) == "thread" then
        table.insert(hidden, { object = object, key = key, value = value })
        object[key] = false
      end
    end
  end
end

function helpers.unhide()
  for _, entry in ipairs(hidden) do
    if entry.metatable then
      setmetatable(entry.object, entry.metatable)
    else
      rawset(entry.object, entry.key, entry.value)
    end
  end
  hidden = {}
end

return helpers
