// The choice of what to look at: the whole field, the director's shots, or one seat.

import { h, option, show, showEach } from "../ui/dom.js";
import { icon } from "../ui/icon.js";

/** @param {string | null} text @returns {import("../draw/types.js").Camera} */
export function parseCamera(text) {
  return text === "field" || text === "director" ? text : Math.floor(Number(text)) || "auto";
}

export class CameraPicker {
  #select = h("select", { "aria-label": "Camera" });
  element = h("label.camera-picker.row", icon("camera"), this.#select);
  #names = "";
  #stage;

  /** @param {import("../player/stage.js").Stage} stage */
  constructor(stage) {
    this.#stage = stage;
    this.#select.onchange = () => (stage.camera = parseCamera(this.#select.value));
  }

  /** @param {1 | -1} direction */
  cycle(direction) {
    const { options, selectedIndex, length } = this.#select;
    this.#stage.camera = parseCamera(options[(selectedIndex + direction + length) % length]?.value);
  }

  /** @param {import("../player/playhead.js").Moment} moment */
  update({ frame }) {
    const names = frame.seats.map((seat) => seat.name);
    if (String(names) !== this.#names) {
      this.#names = String(names);
      const fixed = Object.entries({ auto: "Automatic", field: "Whole field", director: "Director" });
      showEach(this.#select, [...fixed, ...names.map((name, index) => [index + 1, `Follow ${name}`])], option);
    }
    const stage = this.#stage;
    if (typeof stage.camera === "number" && !names[stage.camera - 1]) stage.camera = "auto";
    if (this.#select.value !== String(stage.camera)) this.#select.value = String(stage.camera);
    show(this.element, frame.state === null);
  }
}
