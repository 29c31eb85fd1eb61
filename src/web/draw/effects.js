// Particles and stars: many points, each a closed-form function of its number and the time.

import { colored, faded } from "./brush.js";
import { colorIn, mixColors } from "./color.js";
import { dot, lookOf } from "./shapes.js";
import { add, length, UP, vector, wrap } from "./vector.js";

/** @import { Easel, Item } from "./painter.js" */

const TAU = 2 * Math.PI;

/** Four numbers from 0 to 1 that depend on the arguments alone. @param {number} seed @param {number} index */
function random(seed, index) {
  return [0, 1, 2, 3].map((draw) => {
    let bits = Math.imul(seed, 0x9e3779b1) + index * 4 + draw;
    bits = Math.imul(bits ^ (bits >>> 16), 0x85ebca6b);
    bits = Math.imul(bits ^ (bits >>> 13), 0xc2b2ae35);
    return ((bits ^ (bits >>> 16)) >>> 0) / 2 ** 32;
  });
}

/** Evenly over a sphere, given two numbers from 0 to 1. @param {number} around @param {number} along */
function direction(around, along) {
  const y = 2 * along - 1;
  const ring = Math.sqrt(1 - y * y);
  return vector(Math.cos(around * TAU) * ring, y, Math.sin(around * TAU) * ring);
}

/** @param {Easel} easel @param {Item} item */
export function particles(easel, item) {
  if (easel.calm) return;
  const { node, projection } = item;
  const age = easel.instant.age(node);
  const life = Math.min(1, age / node.ticks);
  const travel = node.drag > 0 ? (1 - (1 - node.drag) ** age) / node.drag : age;
  const center = add(item.posed.place, UP, (node.gravity * age * age) / 2);
  const color = mixColors(item.ink.color, colorIn(node.accent) ?? item.ink.color, life);
  const ink = faded(colored(item.ink, color), Math.min(1, 2.5 * (1 - life)));
  const seed = node.born + node.values[0] * 31 + node.values[1] * 57 + node.count;
  for (let index = 0; index < node.count; index++) {
    const [pace, around, along, size] = random(seed, index);
    const angle = node.angle + (around - 0.5) * node.spread;
    const heading = projection.eye ? direction(around, along) : vector(Math.cos(angle), Math.sin(angle), 0);
    const spot = projection.spot(add(center, heading, (node.speed + (node.topSpeed - node.speed) * pace) * travel));
    if (!spot) continue;
    const radius = node.radius * (0.7 + 0.6 * size) * (1 - 0.5 * life) * spot.scale;
    const look = lookOf(easel, item, node.asset, index);
    if (look) {
      const [width, height] = [2 * radius, (2 * radius * look.art.height) / look.art.width];
      easel.brush.image(ink, look, { x: spot.x, y: spot.y, width, height, angle: around * TAU + (along - 0.5) * age });
    } else dot(easel, ink, spot, radius);
  }
}

/** @param {Easel} easel @param {Item} item */
export function stars(easel, { node: { count, spread, radius }, projection, ink }) {
  const [{ field }, eye] = [easel.instant, projection.eye?.place];
  /** @type {(share: number, eye: number) => number} */
  const nearest = (share, eye) => wrap(share * spread - eye, spread) - spread / 2;
  for (let index = 0; index < count; index++) {
    const [a, b, c, size] = random(count, index);
    const dust = eye && spread > 0 && vector(nearest(a, eye.x), nearest(b, eye.y), nearest(c, eye.z));
    const flat = () => vector(field.x + a * field.width, field.y + b * field.height, field.z);
    const spot = projection.spot(!eye ? flat() : dust ? add(eye, dust) : add(eye, direction(a, b), 1e7));
    const brightness = dust ? Math.min(1, 2 - (4 * length(dust)) / spread) : 0.3 + 0.7 * c;
    if (spot && brightness > 0)
      dot(easel, faded(ink, brightness), spot, radius * easel.lens.unit * (0.4 + 0.6 * size * size));
  }
}
