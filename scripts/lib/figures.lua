-- For views: draws a player who uses lib.lives, and the lives that they have left.

local Lives = require("lib.lives")

local Figures = {}

local ICONS = 8 -- lives shown, at most

---Draws the sprite that stands for a seat. It blinks while the player is invincible, and is hidden while they are dead.
---@param player Mortal
---@param sprite table What `scene.sprite` takes: at least `art`, `x` and `y`.
function Figures.draw(scene, match, seat, player, sprite)
  sprite.key, sprite.seat, sprite.figure = seat, seat, true
  sprite.hidden, sprite.blink = not player.alive, Lives.is_invincible(player, match)
  scene.sprite(sprite)
end

---Shows a person their lives, as a row of small pictures in the top left corner.
---@param player Mortal
---@param art string Its first frame is used.
---@param indent? number moves the row right, clear of a player who starts in that corner
function Figures.lives(scene, match, seat, player, art, indent)
  if match.seats[seat].human then
    for life = 1, math.min(player.lives, ICONS) do
      local x = (indent or 0) + 14 + 18 * life
      scene.sprite({ art = art, seat = seat, only = seat, hud = "top-left", x = x, y = 15, scale = 0.6 })
    end
  end
end

local POSES = { up = "_back", down = "_front", left = "_side", right = "_side" }

---The sprite of a lib.walker, from the strips `NAME_front`, `NAME_back` and `NAME_side`, which faces right.
---@param walker Walker
---@param name string
---@param walking boolean
---@return table sprite
function Figures.walker(walker, name, walking)
  return {
    art = name .. POSES[walker.facing],
    flip = walker.facing == "left",
    fps = walking and 12 or nil,
    x = walker.x,
    y = walker.y - 5,
  }
end

return Figures
