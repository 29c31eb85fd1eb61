// The time left in a match, or the time played if the rules decide when it ends.

import { h, setAttribute, setText } from "./dom.js";
import { clock } from "./format.js";

/** @import { Frame } from "../draw/types.js" */

const CLOSING_SECONDS = 10;

/** @param {Frame} frame */
const secondsLeft = ({ tick, endTick, tickRate }) => (endTick === null ? null : Math.ceil((endTick - tick) / tickRate));

/** @param {Frame} frame */
export const clockText = (frame) => clock(secondsLeft(frame) ?? frame.tick / frame.tickRate);

export class MatchClock {
  #time = h("span.time", "0:00");
  #label = h("small");
  element = h("div.match-clock", { role: "timer" }, this.#time, this.#label);

  /** @param {import("../player/playhead.js").Moment} moment */
  update({ frame, ended }) {
    const left = secondsLeft(frame);
    setText(this.#time, clockText(frame));
    setText(this.#label, left === null ? "played" : "left");
    setAttribute(this.element, "data-closing", !ended && left !== null && left <= CLOSING_SECONDS);
  }
}
