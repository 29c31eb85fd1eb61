// Bounds the work of one picture. Only a painter can: what a node covers depends on the camera.

/** @import { Placing, Point } from "./brush.js" */
/** @typedef {{ layers: number, parts: number }} Effort What it takes to turn art into pixels. */

export const OVERSPENT = "The view has too much to draw";
/** How many times a picture may be painted over. */
const PICTURES = 256;
/** A smaller picture has the budget of this one. */
const SMALLEST_AREA = 640 * 480;
/** Art is turned into pixels only once, and zoomed art is far larger than the picture: so it is measured against this. */
const RASTER_AREA = 1920 * 1080;
/** As a share of the picture: what any mark costs, however small it is. */
const PART = 0.001;
const PARTS_A_POINT = 0.2;
const PARTS_A_CHARACTER = 4;
/** In pixels: a path's edge costs as much as a band this wide. */
const EDGE = 16;
/** A path's edges may all cross, so each point costs a part more for so many others. */
const TANGLE = 4000;

/** Each method says whether its mark can be afforded. Once one cannot, none can. */
export class Budget {
  #width;
  #height;
  #left = PICTURES;

  /** @param {number} width @param {number} height */
  constructor(width, height) {
    this.#width = width;
    this.#height = height;
  }

  get overspent() {
    return this.#left < 0;
  }

  /** @param {number} left @param {number} top @param {number} right @param {number} bottom */
  block(left, top, right, bottom) {
    return this.#spend(this.#seen(left, top, right, bottom), 1);
  }

  /** @param {Placing} placing @param {number} [rim] Added to its width and height. */
  around({ x, y, width, height, angle }, rim = 0) {
    const [sin, cos] = [Math.abs(Math.sin(angle)), Math.abs(Math.cos(angle))];
    const [across, down] = [(width * cos + height * sin + rim) / 2, (width * sin + height * cos + rim) / 2];
    const seen = this.#seen(x - across, y - down, x + across, y + down);
    return this.#spend(Math.min(seen, (width + rim) * (height + rim)), 1);
  }

  /** Filled, or with a thickness, drawn along. @param {Point[][]} lines @param {number} thickness */
  lines(lines, thickness) {
    let [left, top, right, bottom, length, points] = [Infinity, Infinity, -Infinity, -Infinity, 0, 0];
    for (const line of lines) {
      let last = line[line.length - 1];
      for (const point of line) {
        left = Math.min(left, point.x);
        top = Math.min(top, point.y);
        right = Math.max(right, point.x);
        bottom = Math.max(bottom, point.y);
        const edge = Math.abs(point.x - last.x) + Math.abs(point.y - last.y) + thickness;
        length += Math.min(edge, this.#width + this.#height);
        last = point;
      }
      points += line.length;
    }
    const reach = thickness / 2;
    const seen = this.#seen(left - reach, top - reach, right + reach, bottom + reach);
    const area = thickness > 0 ? Math.min(seen, length * thickness) : seen;
    return this.#spend(area + length * EDGE, points * (PARTS_A_POINT + points / TANGLE));
  }

  /** @param {number} characters @param {number} size */
  text(characters, size) {
    return this.#spend(characters * size * size, characters * PARTS_A_CHARACTER);
  }

  /**
   * For turning one of `frames` of some art into pixels.
   * @param {Effort} effort @param {number} frames @param {number} width @param {number} height
   */
  raster({ layers, parts }, frames, width, height) {
    const pictures = (layers * frames * Math.max(width, height) ** 2) / RASTER_AREA;
    return this.#spend(0, pictures / PART + parts);
  }

  /** @param {number} left @param {number} top @param {number} right @param {number} bottom */
  #seen(left, top, right, bottom) {
    const across = Math.min(right, this.#width) - Math.max(left, 0);
    return Math.max(across, 0) * Math.max(Math.min(bottom, this.#height) - Math.max(top, 0), 0);
  }

  /** @param {number} pixels @param {number} parts */
  #spend(pixels, parts) {
    this.#left -= (pixels || 0) / Math.max(this.#width * this.#height, SMALLEST_AREA) + parts * PART;
    return !this.overspent;
  }
}
