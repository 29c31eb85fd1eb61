// People's 30 best scores in a game, each linking to its replay.

import { pageUrl, read } from "../api.js";
import { h, option, show, showEach } from "../ui/dom.js";
import { ago, score } from "../ui/format.js";
import { holderName } from "../ui/seat.js";
import { attempt } from "../ui/toast.js";

/** @param {import("../types.js").TopScore} line */
function row({ rank, name, score: points, replay, seat, from, started }) {
  const href = pageUrl("replay", replay, { t: `${from}t`, camera: seat });
  const cells = [h("span.rank", rank), holderName(name), h("span.points", score(points))];
  return h("li", h("a.top-line", { href, title: `Watch the replay, from ${ago(started)}` }, cells));
}

export class TopScores {
  #game = h("select", { "aria-label": "Top scores of", onchange: attempt(() => this.refresh()) });
  #list = h("ol");
  #empty = h("p.dim.empty", "No person has set a score yet. Join a match, and the first place is yours.");
  element = h(
    "section.top-scores",
    h("div.row.heading", h("h2.spacer", "Top 30"), this.#game),
    h("div.card", this.#list, this.#empty),
  );

  /** @param {Map<string, string>} titles By the games' names. */
  set games(titles) {
    showEach(this.#game, [...titles], option);
  }

  async refresh() {
    const game = this.#game.value;
    if (!game) return;
    const lines = await read(`api/scores/${encodeURIComponent(game)}`);
    if (game !== this.#game.value) return;
    showEach(this.#list, lines, row);
    show(this.#empty, !lines.length);
  }
}
