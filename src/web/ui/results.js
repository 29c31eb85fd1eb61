// The screen at the end of a match: who won, every holder's line, and the replay.

import { replayPath, url } from "../api.js";
import { fill, h, show } from "./dom.js";
import { clock, ordinal, score } from "./format.js";
import { icon } from "./icon.js";
import { scriptError } from "./script-error.js";
import { holderName, seatBadge } from "./seat.js";
import { verdict } from "./verdict.js";

/** @import { Moment } from "../player/playhead.js" */

/** @param {string} id */
export function downloadLink(id, label = "Download replay") {
  const link = { href: url(replayPath(id)), download: `${id}.gsr` };
  return h("a.button", link, icon("download"), label);
}

export class Results {
  element = h("section.results", { hidden: true, "aria-label": "Results" });
  /** Stays under the results, for the page to fill. */
  footer = h("div.row");
  /** @type {number | null} */
  you = null;
  /** @type {Moment["match"] | null} */
  #shown = null;
  #actions;

  /** @param {{ actions?: boolean }} [options] */
  constructor({ actions = true } = {}) {
    this.#actions = actions;
  }

  /** @param {Moment} moment */
  update(moment) {
    const match = moment.ended ? moment.match : null;
    if (match === this.#shown) return;
    this.#shown = match;
    show(this.element, match);
    if (match) fill(this.element, this.#sheet(moment));
  }

  /** @param {Moment} moment */
  #sheet({ match, frame, assets: { info } }) {
    const { ending, tick, tickRate } = frame;
    const results = [...(ending?.results ?? [])].sort((a, b) => a.rank - b.rank);
    const teams = info.teams.map((team) => team.name);
    const rows = results.map((line) => {
      const part = (line.from > 1 || line.to < tick) && `${clock(line.from / tickRate)}–${clock(line.to / tickRate)}`;
      return h(
        "li",
        { "data-rank": line.rank, "data-you": line.seat === this.you && line.to >= tick },
        h("span.rank", ordinal(line.rank)),
        seatBadge(line.seat, frame.seats[line.seat - 1]?.color),
        holderName(line.name),
        line.team && h("small", teams[line.team - 1]),
        part && h("small", part),
        h("span.points", score(line.score)),
      );
    });
    const headline = ending?.error ? "A script failed" : match.cutOff ? "Cut off" : verdict(results, teams);
    const final = !ending?.error && !match.cutOff;
    return h(
      "div.sheet",
      h("span.tag.accent", `${info.title} · ${final ? "Final" : clock(tick / tickRate)}`),
      h("h2", headline),
      match.cutOff && h("p.dim", "The recording stops here, before the match's end. These were the scores."),
      ending?.error && scriptError(ending.error),
      !ending?.error && h("ol", rows),
      this.#actions && h("div.row.actions", this.footer, downloadLink(match.id)),
    );
  }
}
