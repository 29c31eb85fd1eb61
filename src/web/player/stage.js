// The picture of a match, or for a game without a view, its state.

import { aspectOf, Painter } from "../draw/index.js";
import { h, setAttribute } from "../ui/dom.js";
import { StateTree } from "../ui/state-tree.js";

/** @import { Camera } from "../draw/types.js" */

export const reducedMotion = matchMedia("(prefers-reduced-motion: reduce)");
/** Milliseconds between two updates of the state, which has to stay readable. */
const STATE_INTERVAL = 200;

export class Stage {
  canvas = h("canvas", { role: "img", "aria-label": "The match" });
  element = h("div.stage", this.canvas);
  /** The seat to mark as the viewer's own. @type {number | null} */
  you = null;
  /** The seat that the camera is on. @type {number | null} */
  followed = null;
  /** The shape that the picture wants, or null if it fills any. @type {number | null} */
  aspect = null;
  #painter = new Painter(this.canvas);
  /** All that the last picture depended on. @type {unknown[]} */
  #painted = [];
  /** @type {StateTree | null} */
  #tree = null;
  #stateTimer = 0;
  /** @type {string | null} */
  #state = null;
  #options;

  /** @param {{ camera?: Camera, transparent?: boolean, labels?: boolean }} [options] */
  constructor({ camera = "auto", transparent = false, labels = true } = {}) {
    this.camera = camera;
    this.#options = { transparent, labels };
    new ResizeObserver(() => this.#painted.splice(0)).observe(this.canvas);
  }

  /** @param {import("./playhead.js").Moment} moment */
  update({ frame, tick, scene, assets }) {
    const { camera, you } = this;
    const inputs = [frame, tick, assets, camera, you, devicePixelRatio, reducedMotion.matches, document.fonts.status];
    if (inputs.every((input, at) => input === this.#painted[at])) return;
    this.#painted = inputs;
    const options = { ...this.#options, camera, you, reducedMotion: reducedMotion.matches };
    this.followed = this.#painter.paint(scene, assets, options);
    this.aspect = aspectOf(frame);
    setAttribute(this.canvas, "data-tick", frame.tick);
    this.#showState(frame.state);
  }

  /** @param {string | null} json */
  #showState(json) {
    this.#state = json;
    if (json === null) return this.#tree?.element.remove();
    this.#stateTimer ||= setTimeout(() => {
      this.#stateTimer = 0;
      if (this.#state === null) return;
      this.#tree ??= new StateTree();
      if (!this.#tree.element.parentNode) this.element.append(this.#tree.element);
      this.#tree.update(JSON.parse(this.#state));
    }, STATE_INTERVAL);
  }
}
