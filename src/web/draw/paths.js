// Paths and lines.

import { colored, faded } from "./brush.js";
import { colorIn, WHITE } from "./color.js";
import { artOf } from "./shapes.js";
import { clamp } from "./vector.js";

/** @import { Point } from "./brush.js" */
/** @import { Easel, Item } from "./painter.js" */
/** @import { Vector } from "./vector.js" */

/** @typedef {{ x: number, y: number, cos: number, sin: number, girth: number }} Rib A cut across a path, facing its head. */

/** Lines are drawn in so many shades, by their distance. */
const SHADES = 8;
const MAX_RIBS = 2000;
/** The points of half a circle, between its ends. */
const CAP = [1, 2, 3, 4, 5, 6, 7].map((step) => ({
  cos: Math.cos((Math.PI * step) / 8),
  sin: Math.sin((Math.PI * step) / 8),
}));

/** @type {(a: Point, b: Point) => number} */
const distance = (a, b) => Math.sqrt((a.x - b.x) ** 2 + (a.y - b.y) ** 2);

/**
 * Evenly spaced from the head, so that a pattern moves with the body.
 * @param {Point[]} points From the head. @param {number} thickness @param {boolean} taper @returns {Rib[]}
 */
function ribsOf(points, thickness, taper) {
  let total = 0;
  for (let at = 1; at < points.length; at++) total += distance(points[at - 1], points[at]);
  const spacing = Math.max(thickness / 2, total / MAX_RIBS, 0.5);
  const centers = [points[0]];
  for (let at = 1, walked = 0; at < points.length; at++) {
    const [from, to] = [points[at - 1], points[at]];
    const length = distance(from, to);
    while (centers.length * spacing < walked + length) {
      const share = (centers.length * spacing - walked) / length;
      centers.push({ x: from.x + (to.x - from.x) * share, y: from.y + (to.y - from.y) * share });
    }
    walked += length;
  }
  const last = centers.push(points[points.length - 1]) - 1;
  const narrowing = Math.max(1, Math.min(total * 0.6, thickness * 8));
  return centers.map(({ x, y }, at) => {
    const [ahead, behind] = [centers[Math.max(0, at - (at === last ? 2 : 1))], centers[Math.min(at + 1, last)]];
    const length = distance(ahead, behind);
    const left = clamp((total - at * spacing) / narrowing, 0, 1);
    const girth = taper ? 0.25 + 0.75 * left * (2 - left) : 1;
    return {
      x,
      y,
      cos: length ? (ahead.x - behind.x) / length : 1,
      sin: length ? (ahead.y - behind.y) / length : 0,
      girth,
    };
  });
}

/** The outline round some ribs, `rim` further out than their radius. @param {Rib[]} ribs @param {number} radius */
function outline(ribs, radius, rim = 0, caps = true) {
  /** @type {Point[]} */
  const points = [];
  /** @param {Rib} rib @param {number} ahead @param {number} right */
  const add = ({ x, y, cos, sin, girth }, ahead, right) => {
    const reach = radius * girth + rim;
    points.push({ x: x + (cos * ahead - sin * right) * reach, y: y + (sin * ahead + cos * right) * reach });
  };
  for (const rib of ribs) add(rib, 0, 1);
  if (caps) for (const { cos, sin } of CAP) add(ribs[ribs.length - 1], -sin, cos);
  for (let at = ribs.length - 1; at >= 0; at--) add(ribs[at], 0, -1);
  if (caps) for (const { cos, sin } of CAP) add(ribs[0], sin, -cos);
  return points;
}

/** In pixels. @type {(easel: Easel, item: Item) => number} */
const thicknessOf = ({ lens }, { node, projection }) =>
  node.thickness * (projection.eye ? lens.unit : projection.scale);

/** @param {Easel} easel @param {Item} item */
export function path(easel, item) {
  const [{ brush }, { node, ink }, thickness] = [easel, item, thicknessOf(easel, item)];
  const spots = [];
  for (const point of item.posed.points().reverse()) {
    const spot = item.projection.spot(point);
    if (!spot) break;
    spots.push(spot);
  }
  if (spots.length === 0) return;
  const [rim, rimColor, stripes] = [thickness * 0.14, colorIn(node.accent), colorIn(node.stripes)];
  const rimInk = rimColor === null ? null : colored(ink, rimColor);
  const shine = node.shine ? faded(colored(ink, WHITE), node.shine) : null;
  const patterned = node.taper > 0 || stripes !== null;
  const ribs = patterned || node.asset ? ribsOf(spots, thickness, node.taper > 0) : [];

  if (node.fill) {
    brush.polygons(ink, [spots]);
    if (rimInk) brush.strokes(rimInk, [spots], thickness, true);
  } else if (patterned) {
    const radius = thickness / 2;
    if (rimInk) brush.polygons(rimInk, [outline(ribs, radius, rim)]);
    brush.polygons(ink, [outline(ribs, radius)]);
    if (stripes !== null) {
      const bands = [];
      for (let at = 3; at + 1 < ribs.length; at += 3) bands.push(outline(ribs.slice(at, at + 2), radius, 0, false));
      brush.polygons(colored(ink, stripes), bands);
    }
    if (shine) brush.polygons(shine, [outline(ribs, radius * 0.35)]);
  } else {
    if (rimInk) brush.strokes(rimInk, [spots], thickness + 2 * rim, node.closed > 0);
    brush.strokes(ink, [spots], thickness, node.closed > 0);
    if (shine) brush.strokes(shine, [spots], thickness * 0.35, node.closed > 0);
  }
  const art = artOf(easel, item);
  if (art) {
    const [{ x, y, scale }, angle] = [spots[0], Math.atan2(ribs[0].sin, ribs[0].cos)];
    brush.image(ink, art.look, { x, y, width: art.width * scale, height: art.height * scale, angle });
  }
}

/** @param {Easel} easel @param {Item} item @param {Vector[]} ends Two for each line. */
export function lines(easel, item, ends = item.posed.points()) {
  /** @type {Point[][][]} */
  const shades = Array.from({ length: SHADES }, () => []);
  for (let at = 0; at + 1 < ends.length; at += 2) {
    const line = item.projection.line(ends[at], ends[at + 1]);
    if (!line) continue;
    const clearness = clamp((easel.lens.haze * 2) / (line[0].depth + line[1].depth), 0.25, 1);
    shades[Math.ceil(clearness * SHADES) - 1].push(line);
  }
  const thickness = thicknessOf(easel, item);
  for (const [shade, lines] of shades.entries())
    easel.brush.strokes(faded(item.ink, (shade + 1) / SHADES), lines, thickness);
}
