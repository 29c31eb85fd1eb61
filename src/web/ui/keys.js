// The keyboard: how its keys are shown, and whom a press is for.
import { h } from "./dom.js";

/** @import { GameInfo } from "../types.js" */

/** @type {Record<string, string>} */
const KEY_NAMES = { arrowup: "↑", arrowdown: "↓", arrowleft: "←", arrowright: "→", " ": "Space" };

/** What the visitor's own layout prints on each physical key, where the browser tells. @type {Map<string, string>} */
let layout = new Map();
/** @type {any} */ (navigator).keyboard?.getLayoutMap().then(
  (/** @type {Map<string, string>} */ map) => (layout = map),
  () => {},
);

/** @param {string} key A `KeyboardEvent.code` or `key`. */
export function keyCap(key) {
  const name = KEY_NAMES[key.toLowerCase()] ?? layout.get(key) ?? key.replace(/^(Key|Digit)/, "");
  return h("kbd", name[0].toUpperCase() + name.slice(1));
}

/** Each button with its keys. @param {GameInfo} game */
export function controlsList(game) {
  const rows = game.buttons.map((button) =>
    h("div", { "data-button": button }, h("dt", button), h("dd", (game.keys[button] ?? []).map(keyCap))),
  );
  return h("dl.keys.controls", rows);
}

/** Whether a key press is meant for a field or a dialog. @param {KeyboardEvent} event */
export function isTyping(event) {
  const fields = "input:not([type=range], [type=checkbox]), textarea, select, dialog";
  return event.target instanceof Element && event.target.closest(fields) !== null;
}
