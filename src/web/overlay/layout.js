// Puts the overlay's parts where they suit the source's shape and the field's, and scales them with it.

import { fill, h, setAttribute } from "../ui/dom.js";

/** @typedef {"wings" | "side" | "tall" | "bare" | "stack"} Layout */
/** @typedef {Partial<Record<string, HTMLElement>>} Elements */

/** The narrowest column, in em. */
const COLUMN = 15.5;

export class Arrangement {
  #first = h("div.column.first");
  #second = h("div.column.second");
  /** Holds the panels that take turns. */
  deck = h("div.deck");
  #over = h("div.over");
  element = h("main.overlay");
  /** @type {number | null} */
  #aspect = 1;
  /** @type {Layout | null} */
  #layout = null;
  #parts;

  /** @param {Elements} parts Those that the URL chose. */
  constructor(parts) {
    this.#parts = parts;
    parts.field?.append(this.#over);
    addEventListener("resize", () => this.#arrange());
    // Parts by themselves are as large as fits, so their size depends on what they hold.
    if (!parts.field) new ResizeObserver(() => requestAnimationFrame(() => this.#arrange())).observe(this.#first);
    this.#arrange();
  }

  /** @param {number | null} aspect The field's shape, or null if it fills any. */
  fit(aspect) {
    if (aspect === this.#aspect) return;
    this.#aspect = aspect;
    this.#arrange();
  }

  #arrange() {
    const [layout, em] = this.#choose(innerWidth, innerHeight);
    this.element.style.fontSize = `${em}px`;
    this.element.style.setProperty("--aspect", String(this.#aspect ?? 1));
    setAttribute(this.element, "data-fills", this.#aspect === null);
    if (layout === this.#layout) return;
    this.#layout = layout;
    setAttribute(this.element, "data-layout", layout);

    const { field, headline, scoreboard, events, standings, vote, prediction, join, caption } = this.#parts;
    const turns = layout === "side" || layout === "tall";
    fill(this.deck, turns && [prediction, vote, standings]);
    fill(this.#over, layout !== "stack" && [layout !== "wings" && events, caption]);
    const columns = {
      wings: [
        [headline, scoreboard, standings],
        [prediction, vote, events, join],
      ],
      side: [[headline, scoreboard, this.deck, join], []],
      tall: [[scoreboard], [this.deck, join]],
      bare: [[], []],
      stack: [[headline, scoreboard, standings, prediction, vote, events, join, caption], []],
    }[layout];
    fill(this.#first, columns[0]);
    fill(this.#second, columns[1]);
    fill(this.element, layout === "tall" && headline, this.#first, field && h("div.pitch", field), this.#second);
  }

  /** The layout, and its font size. @param {number} width @param {number} height @returns {[Layout, number]} */
  #choose(width, height) {
    const { field, scoreboard, standings, vote, join, caption } = this.#parts;
    if (!field) {
      const ems = this.#first.offsetHeight / Number.parseFloat(this.element.style.fontSize || "16");
      const alone = caption && Object.keys(this.#parts).length === 1;
      return ["stack", Math.floor(Math.min(width / (alone ? 40 : COLUMN + 2), height / (ems + 1.5)))];
    }
    const tall = width < height * 1.1;
    const em = tall ? Math.min(width / 34, height / 58) : Math.min(width / 58, height / 45);
    if (!(scoreboard || standings || vote || join)) return ["bare", Math.min(width, height) / 38];
    if (tall) return ["tall", em];
    const spare = this.#aspect === null ? 0 : (width - (height - 2 * em) * this.#aspect) / em;
    return [spare >= 2 * COLUMN && scoreboard && (vote || join) ? "wings" : "side", em];
  }
}
