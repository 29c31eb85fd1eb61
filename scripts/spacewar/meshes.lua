-- The shapes of a ship, a shot and the cube.

-- A paint without a colour takes the seat's.
local SEAT, HULL, DARK, GLASS = {}, { color = "#dfe6f2" }, { color = "#66738f" }, { color = "#1a2c52" }
local BEAM, FLAME, HOT = { glow = true }, { color = "#58c8ff", glow = true }, { color = "#ffffff", glow = true }

---Makes a mesh from its right half. A face is a paint, followed by its corners.
local function mirrored(half)
  local mesh = { vertices = {}, faces = {} }
  for side = -1, 1, 2 do
    for _, part in ipairs(half) do
      local face = table.clone(part[1])
      for index = 2, #part do
        local corner = part[index]
        table.insert(mesh.vertices, { side * corner[1], corner[2], corner[3] })
        table.insert(face, #mesh.vertices)
      end
      table.insert(mesh.faces, face)
    end
  end
  return mesh
end

-- Its pilot sees it from straight behind, so every part slopes towards the tail, where it catches the light.
local function ship()
  local nose, brow, spine, flank, keel = { 0, -2, 62 }, { 0, 6, 32 }, { 0, 12, 6 }, { 12, 0, 6 }, { 0, -9, 6 }
  local tail_top, tail_side, tail_bottom = { 0, 5, -30 }, { 6, 0, -30 }, { 0, -5, -30 }
  local sill, flame_tip = { 6, 3, 20 }, { 0, 0, -68 }
  local root_top, root_bottom, root_back = { 9, 6, 8 }, { 9, -7, 8 }, { 6, -1, -28 }
  local tip_top, tip_bottom, tip_back = { 44, -8, -14 }, { 43, -14, -14 }, { 47, -13, -38 }
  local blade_front, blade_top, blade_bottom = { 43, -11, 14 }, { 58, 12, -40 }, { 52, -26, -38 }
  return mirrored({
    { HULL, nose, brow, sill, flank },
    { GLASS, brow, spine, sill },
    { HULL, sill, spine, flank },
    { DARK, nose, flank, keel },
    { HULL, spine, tail_top, tail_side, flank },
    { DARK, keel, tail_bottom, tail_side, flank },
    { SEAT, root_top, tip_top, tip_back, root_back },
    { SEAT, root_bottom, tip_bottom, tip_back, root_back },
    { DARK, root_top, tip_top, tip_bottom, root_bottom },
    { HULL, blade_front, blade_top, tip_back },
    { SEAT, blade_front, blade_bottom, tip_back },
    { SEAT, { 4, 8, 2 }, { 22, 28, -38 }, { 8, 2, -28 } },
    { FLAME, tail_top, tail_side, flame_tip },
    { FLAME, tail_bottom, tail_side, flame_tip },
    { HOT, { 0, 2.5, -48 }, { 3, 0, -48 }, { 0, -2.5, -48 }, flame_tip },
  })
end

-- Three hoops round a ship, for while its shield is up.
local function shielded(mesh)
  local radius, sides = 64, 20
  mesh.lines = {}
  for hoop = 0, 2 do
    local line, turn = {}, hoop * math.pi / 3
    for side = 0, sides do
      local across, up = radius * math.sin(2 * math.pi * side / sides), radius * math.cos(2 * math.pi * side / sides)
      table.insert(mesh.vertices, { across * math.cos(turn), up, across * math.sin(turn) })
      table.insert(line, #mesh.vertices)
    end
    table.insert(mesh.lines, line)
  end
  return mesh
end

-- A bolt from under each wing: one from the middle would be hidden from the pilot by their own ship.
local function shot()
  local x, y, half = 32, -26, 7
  local tip, tail = { x, y, 40 }, { x, y, -130 }
  local top, bottom = { x, y + half, 20 }, { x, y - half, 20 }
  local outer, inner = { x + half, y, 20 }, { x - half, y, 20 }
  return mirrored({
    { BEAM, tip, top, tail, bottom },
    { BEAM, tip, outer, tail, inner },
    { HOT, top, outer, bottom, inner },
  })
end

---Lines round a cube of side 1 that cut each face into `cells` by `cells` squares.
local function cube(cells)
  local mesh = { vertices = {}, faces = {}, lines = {} }
  local corners = { { -0.5, -0.5 }, { 0.5, -0.5 }, { 0.5, 0.5 }, { -0.5, 0.5 } }
  for axis = 1, 3 do
    for cut = 0, cells do
      local first = #mesh.vertices
      for index, corner in ipairs(corners) do
        local vertex = { corner[1], corner[2] }
        table.insert(vertex, axis, cut / cells - 0.5)
        table.insert(mesh.vertices, vertex)
        table.insert(mesh.lines, { first + index, first + index % #corners + 1 })
      end
    end
  end
  return mesh
end

return { ship = ship(), shielded_ship = shielded(ship()), shot = shot(), grid = cube(8), edges = cube(1) }
