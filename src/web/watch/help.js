// How to play a game, with its keys, and the player's shortcuts.

import { dialog } from "../ui/dialog.js";
import { h } from "../ui/dom.js";
import { controlsList, keyCap } from "../ui/keys.js";

/** @import { GameInfo } from "../types.js" */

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
