-- When each cell will burn, given the bombs on the field. `ace` plans with it.

local Field = require("field")

local Forecast = {}

---@class Forecast
---@field starts table<integer, integer> By cell, the tick of the first flames to come.
---@field ends table<integer, integer> By cell, the tick at which the last go out.
---@field bombs table<integer, boolean> The cells with a bomb on them.

local traced = {}

local function burn(forecast, cell, from, to)
  forecast.starts[cell] = math.min(forecast.starts[cell] or from, from)
  forecast.ends[cell] = math.max(forecast.ends[cell] or to, to)
end

-- Takes the bomb that goes off next out of a list: flames may get to it before its fuse does.
local function take_next(forecast, bombs)
  local first, first_at = 1, math.huge
  for index, bomb in ipairs(bombs) do
    local at = math.min(bomb.explodes_at, forecast.starts[bomb.cell] or math.huge)
    if at < first_at then
      first, first_at = index, at
    end
  end
  return table.remove(bombs, first), first_at
end

---Plays the bombs out in order, with their chains, and with the gaps that early blasts open for later ones.
---@param grid Grid
---@param extra table? A bomb that is not there yet.
---@return Forecast
function Forecast.make(state, match, grid, extra)
  local forecast = { starts = table.create(grid.count), ends = table.create(grid.count), bombs = {} }
  for _, blast in ipairs(state.blasts) do
    for _, cell in ipairs(blast.cells) do
      burn(forecast, cell, match.tick, blast.ends_at)
    end
  end

  local tiles, bombs = table.clone(state.tiles), table.clone(state.bombs)
  bombs[#bombs + 1] = extra
  while bombs[1] do
    local bomb, at = take_next(forecast, bombs)
    forecast.bombs[bomb.cell] = true
    for index = 1, Field.trace(grid, tiles, bomb, traced) do
      burn(forecast, traced[index], at, at + match.params.flame_time)
      tiles[traced[index]] = Field.FLOOR
    end
  end
  return forecast
end

---Whether a cell has flames on it at any tick in a span.
---@param forecast Forecast
---@return boolean
function Forecast.burns(forecast, cell, from, to)
  local starts = forecast.starts[cell]
  return starts ~= nil and starts <= to and forecast.ends[cell] > from
end

return Forecast
