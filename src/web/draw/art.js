// A game's SVG art, rasterised at the size and in the colour that it is drawn in.

import { WHITE } from "./color.js";

/** @import { Budget, Effort } from "./budget.js" */

/** A tint is mixed in script, pixel by pixel. */
const [MAX_SIDE, MAX_TINTED_SIDE] = [2048, 512];
const TINTING = { layers: 1, parts: 1 };
/** Of all rasters together. When there are more, they are all forgotten: those in use come back at once. */
const MAX_PIXELS = 12 << 20;

/** By what they were made from, then by how. @type {Map<object, Map<string, any>>} */
const rasters = new Map();
let pixels = 0;

/** @template {{ width: number, height: number }} T @param {object} source @param {string} key @param {() => T} make @returns {T} */
function remembered(source, key, make) {
  let raster = rasters.get(source)?.get(key);
  if (!raster) {
    if (pixels > MAX_PIXELS) {
      rasters.clear();
      pixels = 0;
    }
    raster = make();
    rasters.set(source, (rasters.get(source) ?? new Map()).set(key, raster));
    pixels += raster.width * raster.height + 1024;
  }
  return raster;
}

/**
 * Three sizes to an octave: near enough to be sharp, and few enough to keep while a camera zooms. Large ones are dear,
 * so they have one.
 * @param {number} side @param {number} most
 */
function rounded(side, most) {
  const sizes = side > 256 ? 1 : 3;
  return Math.min(most, Math.ceil(2 ** (Math.ceil(Math.log2(side) * sizes) / sizes)));
}

/** As an image, an SVG can neither run a script nor load anything. @param {string} svg */
async function decode(svg) {
  const image = new Image();
  image.src = URL.createObjectURL(new Blob([svg], { type: "image/svg+xml" }));
  await image.decode().finally(() => URL.revokeObjectURL(image.src));
  return image;
}

/** @param {number} width @param {number} height */
function surface(width, height, willReadFrequently = false) {
  const canvas = Object.assign(document.createElement("canvas"), { width, height });
  return /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d", { willReadFrequently }));
}

/** @typedef {{ svg: string, width: number, height: number, frames: number, effort: Effort }} Source */

export class Art {
  #light;
  #dark;
  #effort;

  /** @param {Source} source */
  static async load(source) {
    /** @param {string} color */
    const inColor = (color) => decode(source.svg.replaceAll("currentColor", color));
    const [light, dark] = await Promise.all([
      inColor("#fff"),
      source.svg.includes("currentColor") ? inColor("#000") : null,
    ]);
    return new Art(source, light, dark);
  }

  /** @param {Source} source @param {HTMLImageElement} light @param {HTMLImageElement | null} dark */
  constructor({ width, height, frames, effort }, light, dark) {
    this.width = width;
    this.height = height;
    this.frames = frames;
    this.#effort = effort;
    this.#light = light;
    this.#dark = dark;
  }

  /**
   * At least so many pixels large. Nothing, if it is not at hand and `budget` cannot afford it.
   * @param {number} frame @param {number | null} tint @param {number} across @param {number} down @param {Budget} budget
   */
  raster(frame, tint, across, down, budget) {
    const most = (tint ?? WHITE) === WHITE ? MAX_SIDE : MAX_TINTED_SIDE;
    const [width, height] = [rounded(across, most), rounded(down, most)];
    const key = `${frame} ${tint} ${width} ${height}`;
    if (!rasters.get(this)?.has(key)) {
      const mixes = (tint ?? WHITE) !== WHITE && rasters.get(this.#light)?.has(`${frame} ${width} ${height}`);
      if (!budget.raster(mixes ? TINTING : this.#effort, mixes ? 1 : this.frames, width, height)) return undefined;
    }
    return remembered(this, key, () => this.#rasterise(frame, tint ?? WHITE, width, height));
  }

  /**
   * A pixel is linear in `currentColor`, so any tint lies between the art in black and in white. Decoding an SVG for
   * each colour instead would take a frame or more.
   * @param {number} frame @param {number} tint @param {number} width @param {number} height
   */
  #rasterise(frame, tint, width, height) {
    /** @param {HTMLImageElement} image @param {boolean} toRead */
    const draw = (image, toRead) => {
      const context = surface(width, height, toRead);
      context.drawImage(image, -frame * width, 0, this.frames * width, height);
      return context;
    };
    if (tint === WHITE) return draw(this.#light, false).canvas;
    /** @param {HTMLImageElement} image */
    const read = (image) =>
      remembered(image, `${frame} ${width} ${height}`, () => draw(image, true).getImageData(0, 0, width, height)).data;
    const [mixed, dark] = [read(this.#light).slice(), this.#dark && read(this.#dark)];
    for (let channel = 0; channel < 3; channel++) {
      const share = ((tint >> (16 - 8 * channel)) & 0xff) / 255;
      for (let at = channel; at < mixed.length; at += 4) {
        mixed[at] = mixed[at] * share + (dark ? dark[at] * (1 - share) : 0);
      }
    }
    const context = surface(width, height);
    context.putImageData(new ImageData(mixed, width, height), 0, 0);
    return context.canvas;
  }
}
