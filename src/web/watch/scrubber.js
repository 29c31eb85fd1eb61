// The timeline: a slider over a match's ticks, with a marker for each event that matters.

import { clamp } from "../draw/index.js";
import { isMarker } from "../player/line-log.js";
import { h, setAttribute, setText, show } from "../ui/dom.js";
import { clock } from "../ui/format.js";

/** @import { Moment, Playhead } from "../player/playhead.js" */

/** How near the pointer has to be, in pixels, for a marker to name itself. */
const REACH = 6;

export class Scrubber {
  #markers = h("canvas.markers");
  #slider = h("input", { type: "range", min: 0, max: 1, value: 0, "aria-label": "Timeline" });
  #there = h("div.there");
  #played = h("div.played");
  #tip = h("div.tip", { hidden: true });
  element = h("div.scrubber", this.#markers, h("div.track", this.#there, this.#played), this.#slider, this.#tip);
  /** The ticks that the whole width stands for. */
  #length = 1;
  #drawn = "";
  #dragging = false;
  #head;

  /** @param {Playhead} head */
  constructor(head) {
    this.#head = head;
    this.#slider.oninput = () => head.seek(this.#slider.valueAsNumber);
    this.#slider.onpointerdown = () => (this.#dragging = true);
    for (const end of ["pointerup", "pointercancel"]) addEventListener(end, () => (this.#dragging = false));
    this.element.onpointermove = (event) => this.#explain(event.clientX);
    this.element.onpointerleave = () => show(this.#tip, false);
    new ResizeObserver(() => (this.#drawn = "")).observe(this.#markers);
  }

  /** @param {Moment} moment */
  update({ match, frame }) {
    const { tick } = this.#head;
    // A live match with no set end grows by the minute, so that its markers keep still.
    const minute = 60 * match.tickRate;
    const planned = frame.endTick ?? Math.ceil((match.last + 1) / minute) * minute;
    this.#length = Math.max(1, match.last, match.ended ? 0 : planned);
    setAttribute(this.#slider, "max", this.#length);
    setAttribute(this.#slider, "aria-valuetext", clock(tick / match.tickRate));
    if (!this.#dragging && this.#slider.valueAsNumber !== Math.round(tick)) this.#slider.value = String(tick);
    this.#played.style.width = `${((100 * tick) / this.#length).toFixed(1)}%`;
    this.#there.style.width = `${((100 * match.last) / this.#length).toFixed(1)}%`;
    const drawing = `${match.id} ${match.lines.revision} ${this.#length}`;
    if (drawing !== this.#drawn) this.#drawMarkers(match, frame.seats);
    this.#drawn = drawing;
  }

  /** @param {Moment["match"]} match @param {Moment["frame"]["seats"]} seats */
  #drawMarkers(match, seats) {
    const canvas = this.#markers;
    const width = Math.round(canvas.clientWidth * devicePixelRatio);
    const height = Math.round(canvas.clientHeight * devicePixelRatio);
    Object.assign(canvas, { width, height });
    const context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
    const thickness = Math.round(2 * devicePixelRatio);
    for (const line of match.lines.all.filter(isMarker)) {
      const tall = Math.round(height * (line.kind === "mark" ? 1 : 0.25 + 0.6 * line.drama));
      const left = Math.round((line.tick / this.#length) * (width - thickness));
      context.fillStyle = seats[(line.seat ?? line.target ?? 0) - 1]?.color ?? "white";
      context.fillRect(left, height - tall, thickness, tall);
    }
  }

  /** @param {number} clientX */
  #explain(clientX) {
    const { match } = this.#head;
    if (!match) return;
    const { left, width } = this.element.getBoundingClientRect();
    const tick = clamp((clientX - left) / width, 0, 1) * this.#length;
    const near = match.lines.all.filter((line) => (Math.abs(line.tick - tick) / this.#length) * width < REACH);
    const [line] = near.filter(isMarker).sort((a, b) => Math.abs(a.tick - tick) - Math.abs(b.tick - tick));
    setText(this.#tip, clock(tick / match.tickRate) + (line ? ` · ${line.text ?? line.kind}` : ""));
    show(this.#tip, true);
    const { offsetWidth } = this.#tip;
    this.#tip.style.left = `${clamp(clientX - left - offsetWidth / 2, 0, width - offsetWidth)}px`;
  }
}
