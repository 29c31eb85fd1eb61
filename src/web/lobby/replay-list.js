// The finished matches, newest first, a page at a time.

import { pageUrl, read, replayPath, url } from "../api.js";
import { h, option, setText, show, showEach } from "../ui/dom.js";
import { ago, clock, score } from "../ui/format.js";
import { icon } from "../ui/icon.js";
import { attempt } from "../ui/toast.js";
import { verdict } from "../ui/verdict.js";

/** @import { ReplaySummary } from "../types.js" */

const PAGE = 12;

/** @param {ReplaySummary} replay */
function outcome({ complete, error, parent, results, teams, team_scores }) {
  if (error) return h("span.row.outcome", h("span.tag", "Script failed"));
  const people = [...new Set(results.filter((line) => line.kind !== "npc").map((line) => line.name))];
  const best = results.find((line) => line.rank === 1);
  return h(
    "span.row.outcome",
    complete ? h("bdi.name", verdict(results, teams)) : h("span.tag", "Cut off"),
    best &&
      h(
        "span.best",
        best.team
          ? team_scores
              .toSorted((a, b) => b - a)
              .map(score)
              .join("–")
          : score(best.score),
      ),
    !!parent && h("span.tag", "Fork"),
    people.length > 0 && h("bdi.name.dim", `with ${people.join(", ")}`),
  );
}

/** @param {ReplaySummary} replay */
function row(replay) {
  const { id, title, ticks, tick_rate } = replay;
  const watch = h(
    "a",
    { href: pageUrl("replay", id) },
    icon("play"),
    h("span.game.name", title),
    outcome(replay),
    h("span.dim.length", clock(ticks / tick_rate)),
    h("span.dim.when"),
  );
  const file = { href: url(replayPath(id)), download: `${id}.gsr`, "aria-label": `Download ${id}` };
  return h("li.replay", watch, h("a.button.quiet.square", file, icon("download")));
}

export class ReplayList {
  #game = h("select", { "aria-label": "Replays of", onchange: attempt(() => this.#start()) });
  #player = h("input", { type: "search", placeholder: "Player", "aria-label": "Replays with a player" });
  #list = h("ol");
  #empty = h("p.dim.empty", { hidden: true });
  #more = h("button.quiet.more", { hidden: true, onclick: attempt(() => this.#extend()) }, "Older replays");
  /** @type {ReplaySummary[]} */
  #replays = [];
  /** Counts changes of the filters, so that a late answer to an earlier one is dropped. */
  #search = 0;

  /** @param {HTMLElement} opener The button that opens a file. */
  constructor(opener) {
    this.#player.oninput = attempt(() => this.#start());
    this.element = h(
      "section.replays",
      h("div.row.heading", h("h2.spacer", "Replays"), this.#player, this.#game, opener),
      h("div.card", this.#list, this.#empty, this.#more),
    );
    this.games = new Map();
  }

  /** @param {Map<string, string>} titles By the games' names. */
  set games(titles) {
    showEach(this.#game, [["", "All games"], ...titles], option);
  }

  /** Brings in new matches, unless the visitor has gone on to older ones. */
  async refresh() {
    if (this.#replays.length <= PAGE) await this.#load([]);
  }

  #start() {
    this.#search++;
    return this.#load([]);
  }

  #extend() {
    this.#search++;
    return this.#load(this.#replays);
  }

  /** @param {ReplaySummary[]} kept */
  async #load(kept) {
    const search = this.#search;
    const filters = { game: this.#game.value || null, player: this.#player.value.trim() || null };
    const page = await read(url("api/replays", { ...filters, offset: kept.length, limit: PAGE }));
    if (search !== this.#search) return;
    this.#replays = [...new Map([...kept, ...page.replays].map((replay) => [replay.id, replay])).values()];
    show(this.#more, page.next !== null);
    show(this.#empty, !this.#replays.length);
    const filtered = filters.game || filters.player;
    setText(
      this.#empty,
      filtered ? "No replay matches." : "Every match is recorded. The first appears here when it ends.",
    );
    showEach(this.#list, this.#replays, row);
    for (const [at, when] of this.#list.querySelectorAll(".when").entries())
      setText(when, ago(this.#replays[at].started));
  }
}
