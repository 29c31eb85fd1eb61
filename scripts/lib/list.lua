-- Small helpers for lists.

local List = {}

---A random item, or nil if there is none. It is also the fair way to settle a tie.
---@generic T
---@param list T[]
---@return T?
function List.pick(list)
  local count = #list
  return list[count > 1 and math.random(count) or 1]
end

---Puts a list in a random order, in place.
---@generic T
---@param list T[]
---@return T[]
function List.shuffle(list)
  for index = #list, 2, -1 do
    local other = math.random(index)
    list[index], list[other] = list[other], list[index]
  end
  return list
end

---Removes an item, and keeps the order of the rest.
function List.remove(list, item)
  table.remove(list, (assert(table.find(list, item), "the item is not in the list")))
end

return List
