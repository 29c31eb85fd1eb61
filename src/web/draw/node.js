// One thing in a scene. The kinds and slots are those of src/scene/node.rs, in the same order.

export const KINDS = /** @type {const} */ ([
  ...["field", "sprite", "rect", "circle", "text", "tiles", "path"],
  ...["lines", "dots", "mesh", "stars", "particles", "sound", "shake"],
]);

const RADIAN = 8192 / (2 * Math.PI);

/** How many steps make one unit of each slot. */
// biome-ignore format: a table
const STEPS = {
  x: 4, y: 4, z: 4, angle: RADIAN, pitch: RADIAN, roll: RADIAN, bank: RADIAN,
  width: 4, height: 4, scale: 256, radius: 8, thickness: 8, opacity: 64, size: 8, zoom: 64,
  depth: 4, color: 1, accent: 1, stripes: 1, layer: 1, seat: 1, only: 1, hud: 1,
  glow: 1, hidden: 1, figure: 1, flip: 1, closed: 1, fill: 1, taper: 1, follow: 1, align: 1,
  asset: 1, frame: 1, fps: 8, blink: 8, pulse: 64, shine: 64, minSize: 4, stride: 1, columns: 1,
  count: 1, born: 1, ticks: 1, speed: 64, topSpeed: 64, gravity: 256, drag: 256, spread: 256,
  distance: 4, rise: 4, fov: 4, volume: 64,
};

const NAMES = Object.keys(STEPS);
export const SLOTS = NAMES.length;
/** The slots before this one glide between ticks, and are predicted from their last change. */
export const SMOOTH = NAMES.indexOf("depth");
export const ANGLES = new Set(["angle", "pitch", "roll", "bank"].map((name) => NAMES.indexOf(name)));
export const STEPS_A_UNIT = STEPS.x;

class Row {
  /** @param {number} code @param {number[]} values In steps. @param {Int32Array} data */
  constructor(code, values, data) {
    this.code = code;
    this.kind = KINDS[code];
    this.values = values;
    /** Coordinates in groups of `stride`, tiles, or characters. */
    this.data = data;
  }
}

Object.entries(STEPS).forEach(([name, steps], slot) => {
  Object.defineProperty(Row.prototype, name, {
    /** @this {Row} */
    get() {
      return this.values[slot] / steps;
    },
  });
});

/** @typedef {Row & Readonly<Record<keyof typeof STEPS, number>>} Node Each slot reads in units, by its name. */

/** @param {number} code Its index in KINDS. @param {number[]} values @param {Int32Array} data */
export const makeNode = (code, values, data) => /** @type {Node} */ (new Row(code, values, data));
