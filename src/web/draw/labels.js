// Names over the figures, and the mark on the viewer's own.

import { colored } from "./brush.js";
import { mixColors, parseColor, WHITE } from "./color.js";
import { meshOf } from "./mesh.js";
import { artOf } from "./shapes.js";
import { clamp } from "./vector.js";

/** @import { Easel, Item } from "./painter.js" */

/** @typedef {{ x: number, y: number, half: number }} Space A name's middle, and half its width. */

/** In HUD units, and the least in CSS pixels. */
const [NAME_SIZE, SMALLEST_NAME] = [12, 9];
/** With more seats than this, names are smaller. */
const CROWD = 16;
const MAX_SEATS = 64;
/** A name moves past this many others. In a thicker crowd it is left out. */
const MOST_MOVES = 2;
const PLAIN = { color: WHITE, alpha: 1, glow: false };

/** How far a figure reaches above its centre, in units. @param {Easel} easel @param {Item} item */
function reach(easel, item) {
  const { kind, thickness, height, radius, size } = item.node;
  if (kind === "mesh") {
    const { shape, scale } = meshOf(easel, item);
    return shape.radius * scale * 0.7;
  }
  if (kind === "sprite" || kind === "path") return Math.max(artOf(easel, item)?.height ?? 0, thickness) / 2;
  return kind === "rect" ? height / 2 : radius + size / 2;
}

/**
 * In a fixed order, so that when two names meet it is always the same one that gives way.
 * @param {Easel} easel @param {Item[]} items @param {number | null} you
 */
export function drawLabels(easel, items, you) {
  const figures = items.filter(({ node, presence }) => node.figure && !node.hud && presence > 0.5);
  /** @param {Item} item */
  const turn = ({ node }) => (node.seat === you ? 0 : node.seat);
  /** @type {Space[]} */
  const taken = [];
  for (const item of figures.sort((a, b) => turn(a) - turn(b)).slice(0, MAX_SEATS)) label(easel, item, you, taken);
}

/** @param {Easel} easel @param {Item} item @param {number | null} you @param {Space[]} taken */
function label(easel, item, you, taken) {
  const [{ instant, lens, brush }, { seat }] = [easel, item.node];
  const { seats } = instant.frame;
  const [holder, spot] = [seats[seat - 1], item.projection.spot(item.posed.head())];
  if (!holder || !spot || !brush.sees(spot, 0)) return;
  const { left, top, width } = lens.viewport;
  const size = Math.max(NAME_SIZE * lens.unit * (seats.length > CROWD ? 0.7 : 1), SMALLEST_NAME * easel.pixelRatio);
  const gap = reach(easel, item) * spot.scale + size * 0.7;
  // Above the figure, unless that is out of the picture, or where a chased pilot aims.
  const chased = item.projection.eye && lens.follow === seat;
  const headroom = seat === you ? 2 : 0.5;
  const side = chased || spot.y - gap - size * headroom < top ? 1 : -1;
  const half = brush.textWidth(holder.name, size) / 2 + size * 0.2;
  const x = clamp(spot.x, left + half, left + width - half);
  let y = spot.y + side * gap;
  for (let moves = 0; ; moves++) {
    const other = taken.find(
      (space) => Math.abs(space.x - x) < space.half + half && Math.abs(space.y - y) < size * 0.99,
    );
    if (!other) break;
    if (moves === MOST_MOVES) return;
    y = other.y + side * size;
  }
  taken.push({ x, y, half });
  const color = parseColor(holder.color);
  brush.text(colored(PLAIN, mixColors(color, WHITE, seat === you ? 1 : 0.45)), holder.name, { x, y }, size, "center");

  if (seat === you && !chased) {
    const tip = y + side * size * (0.8 + (easel.calm ? 0 : 0.15 * Math.sin(instant.seconds * 5)));
    const base = tip + side * size * 0.9;
    const arrow = [
      { x: spot.x, y: tip },
      { x: spot.x - size * 0.6, y: base },
      { x: spot.x + size * 0.6, y: base },
    ];
    brush.strokes(PLAIN, [arrow], size * 0.28, true);
    brush.polygons(colored(PLAIN, color), [arrow]);
  }
}
