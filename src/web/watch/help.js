// How to play a game, with its keys, and the player's shortcuts.

import { dialog, h } from "../ui/dom.js";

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
function keyCap(key) {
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

/** @param {GameInfo | null | undefined} game @param {import("./shortcuts.js").Shortcut[]} shortcuts */
export function showHelp(game, shortcuts) {
  const rows = shortcuts.map(({ keys, does }) => {
    const caps = keys.length > 2 ? [keyCap(keys[0]), "–", keyCap(keys[keys.length - 1])] : keys.map(keyCap);
    return h("div", h("dt", does), h("dd", caps));
  });
  dialog(
    game ? `How to play ${game.title}` : "Help",
    game && [h("p.about", game.about), h("h3.keyboard", "Controls"), controlsList(game)],
    h("h3.keyboard", "While watching"),
    h("dl.keys", rows),
  ).classList.add("help");
}
