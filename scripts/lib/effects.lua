-- For views: turns a tick's events into particles and sounds.

local Effects = {}

local ABOVE_ALL = 9

---Throws particles from where an event happened.
---@param particles table What `scene.particles` takes, but for the place.
function Effects.burst(scene, event, particles)
  particles.x, particles.y, particles.z = event.x, event.y, event.z
  particles.layer = not event.z and ABOVE_ALL or nil -- in 3D, depth decides
  scene.particles(particles)
end

---A burst that the game's parameters shape: `sparks`, `spark_speed_min`, `spark_speed_max` and `spark_time`.
---@param look table The rest of what `scene.particles` takes.
function Effects.sparks(scene, event, params, look)
  look.count, look.ticks = params.sparks, params.spark_time
  look.speed = { math.min(params.spark_speed_min, params.spark_speed_max), params.spark_speed_max }
  Effects.burst(scene, event, look)
end

---For each event, calls the effect and plays the sound that are named after its kind. A sound plays once a tick, or a
---chain of blasts would deafen.
---@param effects table<string, fun(scene: table, event: table, match: table)>
---@param sounds table<string, table> The view's `sounds`.
function Effects.play(scene, match, events, effects, sounds)
  local heard = {}
  for _, event in ipairs(events) do
    local kind = event.kind
    if effects[kind] then
      effects[kind](scene, event, match)
    end
    if sounds[kind] and not heard[kind] then
      heard[kind] = true
      scene.sound(kind)
    end
  end
end

return Effects
