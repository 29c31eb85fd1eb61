// Paints a scene on a canvas. src/render/paint/ paints the same picture in Rust, with files of the same names.

import { Brush } from "./brush.js";
import { Budget, OVERSPENT } from "./budget.js";
import { Lens } from "./camera.js";
import { colorIn, parseColor, WHITE } from "./color.js";
import { particles, stars } from "./effects.js";
import { drawLabels } from "./labels.js";
import { mesh } from "./mesh.js";
import { Instant } from "./moment.js";
import { lines, path } from "./paths.js";
import { circle, dots, rect, sprite, text, tiles } from "./shapes.js";
import { clamp } from "./vector.js";

/** @import { Assets, Camera, Scene } from "./types.js" */

/**
 * @typedef {object} Options
 * @property {Camera} [camera] "auto" follows `you` if
 *   the game wants that; otherwise it is the director's in 3D, and the whole field in a flat game.
 * @property {number | null} [you] The seat to mark as the viewer's own.
 * @property {boolean} [labels] Names over the figures.
 * @property {boolean} [transparent] Leaves out the background.
 * @property {boolean} [reducedMotion] No shaking, blinking, pulsing, particles or sweeping cameras.
 */

/**
 * @typedef {object} Easel One picture in the making.
 * @property {Instant} instant
 * @property {Lens} lens
 * @property {Assets} assets
 * @property {Brush} brush
 * @property {number} pixelRatio
 * @property {boolean} calm
 */

/**
 * @typedef {object} Item A node, ready to draw.
 * @property {import("./node.js").Node} node
 * @property {import("./moment.js").Posed} posed
 * @property {import("./camera.js").Projection} projection
 * @property {number | null} tint Its own colour, or its seat's.
 * @property {import("./brush.js").Ink} ink
 * @property {number} presence Below 1 when it is in the chase camera's way.
 * @property {number} layer
 * @property {number} depth
 */

/** @type {Record<string, (easel: Easel, item: Item) => void>} */
const DRAW = { sprite, rect, circle, text, tiles, path, lines, dots, mesh, stars, particles };
const DEFAULT_BACKGROUND = 0x10141f;
/** Added to the layer of a HUD node. The world's layers are far below it. */
const HUD_LAYER = 10_000;
const MAX_SIDE = 8192;

export class Painter {
  #canvas;
  #brush;
  /** In CSS pixels. Asking the canvas on each frame would force a layout. @type {DOMRectReadOnly | null} */
  #box = null;

  /** @param {HTMLCanvasElement} canvas Give it a size in CSS. Its pixels follow. */
  constructor(canvas) {
    this.#canvas = canvas;
    this.#brush = new Brush(/** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d")));
    new ResizeObserver(([{ contentRect }]) => {
      this.#box = contentRect;
    }).observe(canvas);
  }

  /**
   * Gives the seat that the camera follows.
   * @param {Scene} scene @param {Assets} assets @param {Options} [options]
   */
  paint(
    scene,
    assets,
    { camera = "auto", you = null, labels = true, transparent = false, reducedMotion = false } = {},
  ) {
    const box = this.#box ?? this.#canvas.getBoundingClientRect();
    const pixelRatio = Math.min(devicePixelRatio, MAX_SIDE / Math.max(box.width, box.height));
    const [width, height] = [box.width, box.height].map((side) => Math.max(1, Math.round(side * pixelRatio)));
    const [instant, brush] = [new Instant(scene), this.#brush];
    const { field } = instant;
    const automatic = you !== null && field.follow ? you : field.depth > 0 ? "director" : "field";
    const lens = new Lens(instant, camera === "auto" ? automatic : camera, width, height, reducedMotion);
    const easel = { instant, lens, assets, brush, pixelRatio, calm: reducedMotion };
    const { left, top, width: across, height: down } = lens.viewport;
    const [right, bottom] = [left + across, top + down];

    brush.begin(width, height);
    if (!transparent && scene.frame.state === null) {
      brush.block(
        { color: colorIn(field.color) ?? DEFAULT_BACKGROUND, alpha: 1, glow: false },
        left,
        top,
        right,
        bottom,
      );
    }
    const items = itemsOf(easel, you);
    for (const item of items) if (!item.node.hud) draw(easel, item);
    if (labels) drawLabels(easel, items, you);
    for (const item of items) if (item.node.hud) draw(easel, item);
    if (brush.budget.overspent) {
      brush.budget = new Budget(width, height);
      const middle = { x: left + across / 2, y: top + down / 2 };
      brush.text({ color: WHITE, alpha: 1, glow: false }, OVERSPENT, middle, 24 * lens.unit, "center");
    }
    brush.clear(0, 0, width, top);
    brush.clear(0, bottom, width, height);
    brush.clear(0, top, left, bottom);
    brush.clear(right, top, width, bottom);

    return lens.follow;
  }
}

/** @param {Easel} easel @param {Item} item */
function draw(easel, item) {
  if (!easel.brush.budget.overspent) DRAW[item.node.kind](easel, item);
}

/** What can be seen, from back to front. @param {Easel} easel @param {number | null} you */
function itemsOf({ instant, lens, calm }, you) {
  const audience = lens.follow ?? (instant.field.depth > 0 ? null : you);
  const seatColors = instant.frame.seats.map((seat) => parseColor(seat.color));
  /** @type {Item[]} */
  const items = [];
  for (const now of instant.frame.nodes) {
    if (!DRAW[now.kind] || now.hidden || (now.only && now.only !== audience)) continue;
    const posed = instant.pose(now);
    const { node } = posed;
    const blink = calm && node.blink ? 0.6 : (instant.seconds * node.blink) % 1 >= 0.55 ? 0.25 : 1;
    const tint = colorIn(node.color) ?? (node.seat ? seatColors[node.seat - 1] : null) ?? null;
    const projection = lens.projection(node.hud);
    const depth = !projection.eye ? 0 : node.kind === "stars" ? Number.MAX_VALUE : projection.depth(posed.head());
    // A pursuer fades as it comes between the chase camera and its subject, or it would fill the picture.
    const pursues = projection.eye && node.figure && lens.follow !== null && lens.follow !== node.seat;
    const presence = pursues ? clamp((2 * depth) / lens.focus - 0.8, 0.15, 1) : 1;
    const ink = { color: tint ?? WHITE, alpha: node.opacity * blink * presence, glow: node.glow > 0 };
    const layer = node.layer + (node.hud ? HUD_LAYER : 0);
    if (ink.alpha > 0) items.push({ node, posed, projection, tint, ink, presence, layer, depth });
  }
  return items.sort((a, b) => a.layer - b.layer || b.depth - a.depth);
}
