// The time left in a match, or the time played if the rules decide when it ends.

import { h, setAttribute, setText } from "./dom.js";
import { clock } from "./format.js";

const CLOSING_SECONDS = 10;

export class MatchClock {
  #time = h("span.time", "0:00");
  #label = h("small");
  element = h("div.match-clock", { role: "timer" }, this.#time, this.#label);

  /** @param {import("../player/playhead.js").Moment} moment */
  update({ frame: { tick, endTick, tickRate }, ended }) {
    const left = endTick === null ? null : Math.ceil((endTick - tick) / tickRate);
    setText(this.#time, clock(left ?? tick / tickRate));
    setText(this.#label, left === null ? "played" : "left");
    setAttribute(this.element, "data-closing", !ended && left !== null && left <= CLOSING_SECONDS);
  }
}
