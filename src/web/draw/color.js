// Colours, as numbers: 0xrrggbb.

export const [BLACK, WHITE] = [0, 0xffffff];
/** Set in a slot that holds a colour, so that black differs from none. */
const PRESENT = 1 << 24;

/** @param {number} slot */
export const colorIn = (slot) => (slot & PRESENT ? slot & WHITE : null);
/** @param {string} text `#rrggbb` */
export const parseColor = (text) => Number.parseInt(text.slice(1), 16);
/** @param {number} color */
export const css = (color) => `#${(color | PRESENT).toString(16).slice(1)}`;

/** @param {number} from @param {number} to @param {number} share */
export function mixColors(from, to, share) {
  let mixed = 0;
  for (let shift = 0; shift < 24; shift += 8) {
    const start = (from >> shift) & 0xff;
    mixed |= Math.round(start + (((to >> shift) & 0xff) - start) * share) << shift;
  }
  return mixed;
}
