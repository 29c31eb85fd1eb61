// Every seat in order of score, under the teams' scores.

import { fill, h, setAttribute, setText, show } from "./dom.js";
import { score } from "./format.js";
import { holderName, seatBadge } from "./seat.js";

/** @import { Frame } from "../draw/types.js" */

export class Scoreboard {
  #teams = h("div.teams");
  #list = h("div.seats");
  element = h("section.scoreboard", { "aria-label": "Scores" }, this.#teams, this.#list);
  /** @type {number | null} */
  you = null;
  /** @type {number | null} */
  followed = null;
  /** @type {{ element: HTMLElement, points: HTMLElement }[]} */
  #rows = [];
  /** @type {HTMLElement[]} */
  #teamPoints = [];
  /** @type {number | null} */
  #revealed = null;
  #holders = "";
  #scores = "";
  /** @type {Frame | null} */
  #frame = null;
  #onpick;

  /** @param {{ onpick?: (seat: number) => void }} [options] With `onpick`, each row is a button. */
  constructor({ onpick } = {}) {
    this.#onpick = onpick;
    this.#list.addEventListener("transitionend", () => this.#revealYou());
  }

  /** @param {import("../player/playhead.js").Moment} moment */
  update({ frame, assets }) {
    if (frame.seats !== this.#frame?.seats) this.#build(frame, assets.info.teams);
    if (frame !== this.#frame) this.#rank(frame);
    this.#frame = frame;
    this.#rows.forEach(({ element }, index) => {
      setAttribute(element, "data-you", index + 1 === this.you);
      if (this.#onpick) setAttribute(element, "aria-pressed", index + 1 === this.followed);
    });
    if (this.you !== this.#revealed) this.#revealYou();
  }

  /** In a list too long for its box, a player's own row stays in sight. */
  #revealYou() {
    this.#revealed = this.you;
    if (this.you) this.#rows[this.you - 1]?.element.scrollIntoView({ block: "nearest" });
  }

  /** @param {Frame} frame @param {import("../types.js").GameInfo["teams"]} teams */
  #build({ seats }, teams) {
    const holders = JSON.stringify([seats, teams]);
    if (holders === this.#holders) return;
    [this.#holders, this.#scores] = [holders, ""];
    const onpick = this.#onpick;
    this.#rows = seats.map(({ name, kind, color, team }, index) => {
      const points = h("span.points");
      const element = h(
        onpick ? "button.seat" : "div.seat",
        { "data-kind": kind, "data-seat": index + 1 },
        onpick && { title: `Follow ${name}`, onclick: () => onpick(index + 1) },
        seatBadge(index + 1, color),
        holderName(name),
        team && h("small", teams[team - 1]?.name),
        kind === "bot" && h("small", "bot"),
        h("span.tag.accent.you", "You"),
        points,
      );
      return { element, points };
    });
    this.#teamPoints = teams.map(() => h("span.points"));
    const chips = teams.map(({ name, color }, index) => {
      const chip = h("div.team", h("span.name", name), this.#teamPoints[index]);
      chip.style.borderColor = color;
      return chip;
    });
    fill(this.#teams, chips);
    show(this.#teams, teams.length);
    this.#list.replaceChildren(...this.#rows.map((row) => row.element));
    this.#list.style.setProperty("--count", String(seats.length));
  }

  /** Rows stay in seat order in the page and slide to their places, which keeps focus. @param {Frame} frame */
  #rank({ scores, teamScores }) {
    const key = `${scores} ${teamScores}`;
    if (key === this.#scores) return;
    this.#scores = key;
    const order = this.#rows.map((_, index) => index).sort((a, b) => scores[b] - scores[a]);
    order.forEach((index, place) => {
      this.#rows[index].element.style.setProperty("--place", String(place));
      setText(this.#rows[index].points, score(scores[index]));
    });
    for (const [index, points] of this.#teamPoints.entries()) setText(points, score(teamScores[index] ?? 0));
  }
}
