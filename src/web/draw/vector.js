// Points, directions and orientations in space, as in src/scene/vector.rs.

/** @typedef {{ x: number, y: number, z: number }} Vector */
/** @typedef {{ right: Vector, up: Vector, forward: Vector }} Axes */

/** @type {(x: number, y: number, z: number) => Vector} */
export const vector = (x, y, z) => ({ x, y, z });
export const UP = vector(0, 1, 0);

/** `a` plus `factor` times `b`. @type {(a: Vector, b: Vector, factor?: number) => Vector} */
export const add = (a, b, factor = 1) => vector(a.x + b.x * factor, a.y + b.y * factor, a.z + b.z * factor);
/** @type {(a: Vector, b: Vector) => Vector} */
export const subtract = (a, b) => add(a, b, -1);
/** @type {(a: Vector, factor: number) => Vector} */
const times = (a, factor) => vector(a.x * factor, a.y * factor, a.z * factor);
/** @type {(a: Vector, b: Vector) => number} */
export const dot = (a, b) => a.x * b.x + a.y * b.y + a.z * b.z;
/** @type {(a: Vector, b: Vector) => Vector} */
export const cross = (a, b) => vector(a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x);
/** @type {(a: Vector) => number} */
export const length = (a) => Math.sqrt(dot(a, a));
/** @type {(a: Vector) => Vector | null} */
export const unit = (a) => (length(a) > 1e-9 ? times(a, 1 / length(a)) : null);
/** @type {(a: Vector, b: Vector, share: number) => Vector} */
export const mix = (a, b, share) => add(a, subtract(b, a), share);
/** @type {(value: number, least: number, most: number) => number} */
export const clamp = (value, least, most) => Math.max(least, Math.min(most, value));
/** A remainder that is never negative. @type {(value: number, period: number) => number} */
export const wrap = (value, period) => value - Math.floor(value / period) * period;

/** Faces `direction`, with its top as near to `up` as that allows. @param {Vector} direction @param {Vector} up */
export function facing(direction, up) {
  const forward = unit(direction) ?? vector(0, 0, 1);
  const right = unit(cross(up, forward)) ?? vector(1, 0, 0);
  return { right, up: cross(forward, right), forward };
}

/** From facing +z: right, then up, then a roll to the right. @param {number} yaw @param {number} pitch */
export function turned(yaw, pitch, roll = 0) {
  const forward = vector(Math.sin(yaw) * Math.cos(pitch), Math.sin(pitch), Math.cos(yaw) * Math.cos(pitch));
  const right = vector(Math.cos(yaw), 0, -Math.sin(yaw));
  return rolled({ right, up: cross(forward, right), forward }, roll);
}

/** @param {Axes} axes @param {number} roll @returns {Axes} */
export function rolled({ right, up, forward }, roll) {
  const [sin, cos] = [Math.sin(roll), Math.cos(roll)];
  return { right: add(times(right, cos), up, -sin), up: add(times(up, cos), right, sin), forward };
}

/** A direction given along some axes, in the world's. @type {(axes: Axes, local: Vector) => Vector} */
export const outward = ({ right, up, forward }, { x, y, z }) => add(add(times(right, x), up, y), forward, z);
/** A direction in the world, along some axes. @type {(axes: Axes, world: Vector) => Vector} */
export const inward = ({ right, up, forward }, world) => vector(dot(world, right), dot(world, up), dot(world, forward));
