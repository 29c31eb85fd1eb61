// Sprites, rectangles, circles, text, tile maps and dots.

import { colored } from "./brush.js";
import { colorIn } from "./color.js";
import { wrap } from "./vector.js";

/** @import { Ink, Look, Point } from "./brush.js" */
/** @import { Easel, Item } from "./painter.js" */

/** How far the light of a glowing disc reaches, in radii. */
const HALO = 3.2;
/** In pixels: a far disc stays in sight. */
const SMALLEST_RADIUS = 0.6;
/** @type {CanvasTextAlign[]} */
const ALIGNS = ["center", "left", "center", "right"];

/** @param {Easel} easel @param {Item} item @param {number} asset From 1. @param {number} frame From 0. @returns {Look | null} */
export function lookOf({ assets, instant }, { node, tint }, asset, frame) {
  const art = assets.art[asset - 1];
  return art ? { art, frame: wrap(frame + Math.floor(instant.seconds * node.fps), art.frames), tint } : null;
}

/** How a node's art looks now, and its size in units. @param {Easel} easel @param {Item} item */
export function artOf(easel, item) {
  const { asset, frame, width, height, scale } = item.node;
  const look = lookOf(easel, item, asset, frame - 1);
  if (!look) return null;
  const aspect = look.art.width / look.art.height;
  const across = width || height * aspect || look.art.width;
  return { look, width: across * scale, height: (height || across / aspect) * scale };
}

/** Each place has its own phase, so that things do not throb as one. @param {Easel} easel @param {Item} item */
function swell({ instant, calm }, { node: { pulse, x, y } }) {
  return pulse && !calm ? 1 + pulse * Math.sin(instant.seconds * 2 * Math.PI * 0.8 + x * 0.05 + y * 0.07) : 1;
}

/** @param {Easel} easel @param {Item} item */
export function sprite(easel, item) {
  const [spot, art] = [item.projection.spot(item.posed.place), artOf(easel, item)];
  if (!spot || !art) return;
  const scale = spot.scale * swell(easel, item);
  const placing = {
    x: spot.x,
    y: spot.y,
    width: art.width * scale,
    height: art.height * scale,
    angle: item.node.angle,
  };
  easel.brush.image(item.ink, art.look, placing, item.node.flip > 0);
}

/** @param {Easel} easel @param {Item} item */
export function rect({ brush }, { node, posed, projection, ink }) {
  const spot = projection.spot(posed.place);
  if (!spot) return;
  const { x, y, scale } = spot;
  const placing = { x, y, width: node.width * scale, height: node.height * scale, angle: node.angle };
  brush.rect(ink, placing, node.radius * scale, node.thickness * scale);
}

/** @param {Easel} easel @param {Item} item */
export function circle(easel, item) {
  const spot = item.projection.spot(item.posed.place);
  if (!spot) return;
  const radius = item.node.radius * spot.scale * swell(easel, item);
  if (item.node.thickness > 0) easel.brush.disc(item.ink, spot, radius, item.node.thickness * spot.scale);
  else dot(easel, item.ink, spot, radius);
}

/** @param {Easel} easel @param {Ink} ink @param {Point} center @param {number} radius */
export function dot({ brush }, ink, center, radius) {
  if (radius <= 0) return;
  if (ink.glow) brush.halo(ink, center, Math.max(radius, SMALLEST_RADIUS) * HALO);
  brush.disc(ink, center, Math.max(radius, SMALLEST_RADIUS));
}

/** @param {Easel} easel @param {Item} item */
export function dots(easel, { node, posed, projection, ink }) {
  for (const point of posed.points()) {
    const spot = projection.spot(point);
    if (spot) dot(easel, ink, spot, node.radius * spot.scale);
  }
}

/** @param {Easel} easel @param {Item} item */
export function text({ brush, instant }, { node, posed, projection, ink }) {
  const spot = projection.spot(posed.place);
  const name = instant.frame.seats[node.seat - 1]?.name ?? "{name}";
  const words = String.fromCodePoint(...node.data).replaceAll("{name}", () => name);
  if (spot) brush.text(ink, words, spot, node.size * spot.scale, ALIGNS[node.align]);
}

/** @param {Easel} easel @param {Item} item */
export function tiles(easel, item) {
  const { data, size, columns } = item.node;
  const corner = item.projection.spot(item.posed.place);
  const side = corner ? size * corner.scale : 0;
  if (!corner || side < 0.1) return;
  /** On whole pixels, so that no seam shows between cells. @type {(start: number, index: number) => number} */
  const edge = (start, index) => Math.floor(start + side * index + 0.5);
  /** By cell. @type {Map<number, CanvasImageSource | undefined>} */
  const rasters = new Map();
  for (let index = 0; index < data.length; index++) {
    const cell = data[index];
    const [column, row] = [index % columns, Math.floor(index / columns)];
    const [x, y] = [edge(corner.x, column), edge(corner.y, row)];
    if (cell === 0 || !easel.brush.sees({ x, y }, side + 1)) continue;
    const [right, bottom, color] = [edge(corner.x, column + 1), edge(corner.y, row + 1), colorIn(cell)];
    if (color !== null) {
      easel.brush.block(colored(item.ink, color), x, y, right, bottom);
      continue;
    }
    if (!rasters.has(cell)) {
      const look = lookOf(easel, item, cell & 0xff, cell >> 8);
      rasters.set(cell, look?.art.raster(look.frame, look.tint, side, side, easel.brush.budget));
    }
    const raster = rasters.get(cell);
    if (raster) easel.brush.tile(item.ink, raster, x, y, right, bottom);
  }
}
