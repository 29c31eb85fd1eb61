// The few marks that every picture is made of, in pixels, on Canvas2D.

import { Budget } from "./budget.js";
import { css } from "./color.js";

/** @import { Art } from "./art.js" */

/** @typedef {{ color: number, alpha: number, glow: boolean }} Ink */
/** @typedef {{ x: number, y: number }} Point */
/** @typedef {{ x: number, y: number, width: number, height: number, angle: number }} Placing A box about its centre. */
/** @typedef {{ art: Art, frame: number, tint: number | null }} Look */

/** A smaller disc is drawn as a square of the same area. */
const SPECK = 1.3;
const HALO_STOPS = [
  [0, "8c"],
  [0.45, "29"],
  [1, "00"],
];
const RIM = 0x10121c;
const MOST_HALOS = 2048;
const MAX_TEXT_SIZE = 512;

/** @type {(ink: Ink, color: number) => Ink} */
export const colored = ({ alpha, glow }, color) => ({ color, alpha, glow });
/** @type {(ink: Ink, share: number) => Ink} */
export const faded = ({ color, alpha, glow }, share) => ({ color, alpha: alpha * share, glow });
/** @param {number} size */
export const font = (size) => `700 ${size}px "Barlow Semi Condensed", sans-serif`;

export class Brush {
  width = 0;
  height = 0;
  budget = new Budget(0, 0);
  #context;
  /** What the context is set to: setting it costs far more than remembering. */
  #set = { fill: -1, stroke: -1, alpha: 1, glow: false, fontSize: 0 };
  /** Of radius 1, by colour. @type {Map<number, CanvasGradient>} */
  #halos = new Map();

  /** @param {CanvasRenderingContext2D} context */
  constructor(context) {
    this.#context = context;
  }

  /** Starts a picture. @param {number} width @param {number} height */
  begin(width, height) {
    const context = this.#context;
    if (context.canvas.width !== width || context.canvas.height !== height)
      Object.assign(context.canvas, { width, height });
    else context.reset();
    Object.assign(context, { lineCap: "round", lineJoin: "round" });
    Object.assign(this, { width, height, budget: new Budget(width, height) });
    this.#set = { fill: -1, stroke: -1, alpha: 1, glow: false, fontSize: 0 };
  }

  /** @param {Point} point @param {number} reach */
  sees({ x, y }, reach) {
    return x + reach > 0 && y + reach > 0 && x - reach < this.width && y - reach < this.height;
  }

  /** @param {number} left @param {number} top @param {number} right @param {number} bottom */
  clear(left, top, right, bottom) {
    if (right > left && bottom > top) this.#context.clearRect(left, top, right - left, bottom - top);
  }

  /** @param {Ink} ink @param {Point[][]} outlines */
  polygons(ink, outlines) {
    if (!this.budget.lines(outlines, 0)) return;
    this.#trace(outlines, false);
    this.#mark(ink, 0);
  }

  /** @param {Ink} ink @param {Point[][]} lines @param {number} thickness */
  strokes(ink, lines, thickness, closed = false) {
    if (thickness <= 0 || lines.length === 0 || !this.budget.lines(lines, thickness)) return;
    this.#trace(lines, closed);
    this.#mark(ink, thickness);
  }

  /** @param {Ink} ink @param {Point} center @param {number} radius */
  disc(ink, center, radius, thickness = 0) {
    if (!this.sees(center, radius + thickness)) return;
    const { x, y } = center;
    const half = radius * 0.886;
    if (radius < SPECK && thickness === 0) return this.block(ink, x - half, y - half, x + half, y + half);
    const reach = radius + thickness / 2;
    if (!this.budget.block(x - reach, y - reach, x + reach, y + reach)) return;
    this.#context.beginPath();
    this.#context.arc(x, y, radius, 0, 2 * Math.PI);
    this.#mark(ink, thickness);
  }

  /** @param {Ink} ink @param {number} left @param {number} top @param {number} right @param {number} bottom */
  block(ink, left, top, right, bottom) {
    if (this.budget.block(left, top, right, bottom)) this.#filling(ink).fillRect(left, top, right - left, bottom - top);
  }

  /** Light that fades from the centre outwards. @param {Ink} ink @param {Point} center @param {number} radius */
  halo(ink, center, radius) {
    const { x, y } = center;
    if (!this.sees(center, radius) || !this.budget.block(x - radius, y - radius, x + radius, y + radius)) return;
    const context = this.#blending(ink);
    let gradient = this.#halos.get(ink.color);
    if (!gradient) {
      if (this.#halos.size >= MOST_HALOS) this.#halos.clear();
      gradient = context.createRadialGradient(0, 0, 0, 0, 0, 1);
      for (const [at, alpha] of HALO_STOPS) gradient.addColorStop(Number(at), css(ink.color) + alpha);
      this.#halos.set(ink.color, gradient);
    }
    this.#set.fill = -1;
    context.fillStyle = gradient;
    context.setTransform(radius, 0, 0, radius, x, y);
    context.fillRect(-1, -1, 2, 2);
    context.resetTransform();
  }

  /** @param {Ink} ink @param {Placing} placing @param {number} corner @param {number} thickness */
  rect(ink, placing, corner, thickness) {
    if (!this.budget.around(placing, thickness)) return;
    const context = this.#placed(placing);
    context.beginPath();
    context.roundRect(-placing.width / 2, -placing.height / 2, placing.width, placing.height, corner);
    this.#mark(ink, thickness);
    context.resetTransform();
  }

  /** @param {Ink} ink @param {Look} look @param {Placing} placing */
  image(ink, { art, frame, tint }, placing, flip = false) {
    const { width, height } = placing;
    if (width < 0.1 || height < 0.1 || !this.sees(placing, (width + height) / 2)) return;
    const raster = this.budget.around(placing) && art.raster(frame, tint, width, height, this.budget);
    if (!raster) return;
    this.#placed(placing, flip ? -1 : 1);
    this.#blending(ink).drawImage(raster, -width / 2, -height / 2, width, height);
    this.#context.resetTransform();
  }

  /**
   * A raster that fills whole pixels.
   * @param {Ink} ink @param {CanvasImageSource} raster
   * @param {number} left @param {number} top @param {number} right @param {number} bottom
   */
  tile(ink, raster, left, top, right, bottom) {
    if (!this.budget.block(left, top, right, bottom)) return;
    this.#blending(ink).drawImage(raster, left, top, right - left, bottom - top);
  }

  /** With a dark rim. @param {Ink} ink @param {string} text @param {Point} middle @param {number} size @param {CanvasTextAlign} align */
  text(ink, text, { x, y }, size, align) {
    if (!this.budget.text(text.length, Math.min(size, MAX_TEXT_SIZE))) return;
    const context = this.#lettering(size);
    context.textAlign = align;
    this.#stroking(colored(ink, RIM), size * 0.26).strokeText(text, x, y + size * 0.35);
    this.#filling(ink).fillText(text, x, y + size * 0.35);
  }

  /** @param {string} text @param {number} size */
  textWidth(text, size) {
    return this.#lettering(size).measureText(text).width;
  }

  /** @param {Point[][]} lines @param {boolean} closed */
  #trace(lines, closed) {
    const context = this.#context;
    context.beginPath();
    for (const line of lines) {
      context.moveTo(line[0].x, line[0].y);
      for (let at = 1; at < line.length; at++) context.lineTo(line[at].x, line[at].y);
      if (closed) context.closePath();
    }
  }

  /** Fills the path, or with a thickness, draws along it. @param {Ink} ink @param {number} thickness */
  #mark(ink, thickness) {
    if (thickness > 0) this.#stroking(ink, thickness).stroke();
    else this.#filling(ink).fill();
  }

  /** @param {Placing} placing */
  #placed({ x, y, angle }, mirror = 1) {
    const [sin, cos] = [Math.sin(angle), Math.cos(angle)];
    this.#context.setTransform(cos * mirror, sin * mirror, -sin, cos, x, y);
    return this.#context;
  }

  /** @param {Ink} ink */
  #blending({ alpha, glow }) {
    const [context, set] = [this.#context, this.#set];
    if (set.alpha !== alpha) context.globalAlpha = set.alpha = alpha;
    if (set.glow !== glow) context.globalCompositeOperation = glow ? "lighter" : "source-over";
    set.glow = glow;
    return context;
  }

  /** @param {Ink} ink */
  #filling(ink) {
    if (this.#set.fill !== ink.color) this.#context.fillStyle = css(ink.color);
    this.#set.fill = ink.color;
    return this.#blending(ink);
  }

  /** @param {Ink} ink @param {number} thickness */
  #stroking(ink, thickness) {
    if (this.#set.stroke !== ink.color) this.#context.strokeStyle = css(ink.color);
    this.#set.stroke = ink.color;
    this.#context.lineWidth = thickness;
    return this.#blending(ink);
  }

  /** @param {number} size */
  #lettering(size) {
    const rounded = Math.round(Math.min(size, MAX_TEXT_SIZE) * 2) / 2;
    if (this.#set.fontSize !== rounded) this.#context.font = font(rounded);
    this.#set.fontSize = rounded;
    return this.#context;
  }
}
