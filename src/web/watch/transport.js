// The bar under the picture: the timeline, and a button for everything that the remote does.

import { h, setAttribute, setText, show } from "../ui/dom.js";
import { clock } from "../ui/format.js";
import { iconButton, setIcon } from "../ui/icon.js";
import { SPEEDS } from "./remote.js";
import { Scrubber } from "./scrubber.js";

export class Transport {
  #time = h("span.position");
  #tick = h("span.tick.dim.wide");
  #remote;
  #scrubber;
  #pause;
  #live;
  /** @type {HTMLSelectElement} */
  #speed;
  #mute;
  #volume;

  /** @param {import("./remote.js").Remote} remote */
  constructor(remote) {
    this.#remote = remote;
    this.#scrubber = new Scrubber(remote.head);
    this.#pause = iconButton("pause", "Pause", () => remote.togglePause());
    this.#live = h("button.go-live", { hidden: true, onclick: () => remote.head.goLive() }, "Back to live");
    this.#speed = h(
      "select",
      { "aria-label": "Speed", onchange: () => remote.setSpeed(Number(this.#speed.value)) },
      SPEEDS.map((speed) => h("option", { value: speed }, `${speed}×`)),
    );
    this.#mute = iconButton("sound", "Mute", () => remote.toggleMute());
    this.#volume = h("input.volume.wide", { type: "range", min: 0, max: 1, step: 0.05, "aria-label": "Volume" });
    this.#volume.oninput = () => remote.setVolume(this.#volume.valueAsNumber);
    const steps = [
      iconButton("back", "One tick back", () => remote.step(-1)),
      iconButton("forward", "One tick on", () => remote.step(1)),
    ];
    const buttons = h(
      "div.row",
      h("div.row.seeking", this.#pause, h("span.steps", steps), this.#time, this.#tick, this.#live),
      h("span.spacer"),
      h("div.row.seeking", this.#speed),
      this.#mute,
      this.#volume,
      iconButton("link", "Copy a link to this moment", () => remote.copyLink()),
      document.fullscreenEnabled && iconButton("expand", "Full screen", () => remote.toggleFullScreen()),
    );
    this.element = h("section.transport", { "aria-label": "Playback" }, this.#scrubber.element, buttons);
  }

  /** @param {import("../player/playhead.js").Moment} moment */
  update(moment) {
    const { head, sound, atEnd } = this.#remote;
    const { tickRate, last } = moment.match;
    this.#scrubber.update(moment);
    if (atEnd) setIcon(this.#pause, "restart", "Play again");
    else setIcon(this.#pause, head.paused ? "play" : "pause", head.paused ? "Play" : "Pause");
    setText(this.#time, clock(head.tick / tickRate) + (head.live ? "" : ` / ${clock(last / tickRate)}`));
    setText(this.#tick, head.paused ? `tick ${moment.frame.tick}` : "");
    show(this.#live, head.room && !head.live);
    setAttribute(this.element, "data-live", head.live);
    setAttribute(this.element, "data-paused", head.paused);
    if (Number(this.#speed.value) !== head.speed) this.#speed.value = String(head.speed);
    for (const option of this.#speed.options) setAttribute(option, "disabled", head.live && Number(option.value) > 1);
    setIcon(this.#mute, sound.volume ? "sound" : "muted", sound.volume ? "Mute" : "Unmute");
    if (this.#volume.valueAsNumber !== sound.volume) this.#volume.valueAsNumber = sound.volume;
  }
}
