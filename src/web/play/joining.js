// Everything that playing adds to the watch page: the Join button, the controls, and word of the visitor's place.

import { pageKind, pageUrl } from "../api.js";
import { dialog } from "../ui/dialog.js";
import { fill, h, setAttribute, setText, show } from "../ui/dom.js";
import { explain, ordinal, score } from "../ui/format.js";
import { icon } from "../ui/icon.js";
import { controlsList } from "../ui/keys.js";
import { Input } from "./input.js";
import { nameField } from "./name-field.js";
import { Place } from "./place.js";
import { TouchPad } from "./touch-pad.js";

/** @import { GameInfo } from "../types.js" */

export class Joining {
  button = h("button.primary.join", { onclick: () => this.#press() }, "Join");
  /** Over the picture: the queue, or how the visitor did. */
  card = h("div.place.card", { role: "status", hidden: true });
  controls = h("section.your-controls", { hidden: true });
  #input = new Input((buttons) => this.#hold(buttons));
  pad = new TouchPad(this.#input);
  /** @type {GameInfo | null} */
  #game = null;
  #room;
  #head;
  /** @type {Place} */
  #place;

  /** @param {import("../player/room-feed.js").RoomFeed} room @param {import("../player/playhead.js").Playhead} head */
  constructor(room, head) {
    this.#room = room;
    this.#head = head;
    this.#place = new Place(room, () => this.#placeChanged());
    if (pageKind() === "play" && !this.#place.resume()) this.#askName();
  }

  get seat() {
    return this.#place.seat;
  }

  get warning() {
    const { idleUntil } = this.#place;
    if (idleUntil === null) return "";
    const seconds = Math.max(1, Math.ceil((idleUntil - performance.now()) / 1000));
    return `Still there? Press a button, or an NPC takes your seat in ${seconds} s.`;
  }

  /** @param {import("../player/playhead.js").Moment} moment */
  update({ assets: { info } }) {
    show(this.button, !this.#place.barred);
    if (info === this.#game) return;
    this.#game = info;
    this.pad.build(info);
    fill(this.controls, h("h2.label", "Your controls"), controlsList(info));
    this.#input.game = this.seat ? info : null;
  }

  /** @param {string} page */
  #address(page) {
    return pageUrl(page, this.#room.name) + location.search;
  }

  #press() {
    if (this.#place.state === "watching") this.#askName();
    else if (this.#place.state === "released") this.#place.joinAgain();
    else this.#place.leave();
  }

  #askName() {
    // Another node of a cluster runs this room, and its play page leads there.
    if (this.#room.status?.host) return location.assign(this.#address("play"));
    const name = nameField();
    const onsubmit = () => this.#place.join(name.value);
    const form = h("form", { method: "dialog", onsubmit }, h("label", "Your name", name), h("button.primary", "Play"));
    dialog("Take a seat", form);
    name.select();
  }

  /** @param {string[]} buttons */
  #hold(buttons) {
    if (this.seat) this.#room.send({ hold: buttons });
    for (const element of document.querySelectorAll("[data-button]")) {
      setAttribute(element, "data-held", buttons.includes(element.getAttribute("data-button") ?? ""));
    }
  }

  #placeChanged() {
    const { state, seat } = this.#place;
    history.replaceState(null, "", this.#address(state === "watching" ? "watch" : "play"));
    setAttribute(document.body, "data-playing", seat !== null);
    const offer = { watching: "Join", released: "Play again" }[/** @type {string} */ (state)];
    setText(this.button, offer ?? "Leave");
    this.button.classList.toggle("primary", offer !== undefined);
    show(this.controls, seat);
    this.#input.game = seat ? this.#game : null;
    if (seat) {
      if (!this.#head.live) this.#head.goLive();
      // Enter must not leave the match.
      this.button.blur();
      // A new match or a new socket knows nothing of the keys that are still down.
      if (this.#input.buttons.length) this.#hold(this.#input.buttons);
    }
    const content = this.#cardContent();
    fill(this.card, content);
    show(this.card, content.length);
  }

  /** @returns {import("../ui/dom.js").Child[]} */
  #cardContent() {
    const { state, notice } = this.#place;
    const message = notice.message && h("p", explain(notice));
    const quit = (/** @type {string} */ label) => h("button", { onclick: () => this.#place.leave() }, label);
    if (state === "queued") return [h("h2", `${ordinal(notice.place)} in the queue`), message, quit("Leave the queue")];
    if (state === "pending") return [h("h2", "Nearly there"), h("p", "The host has yet to approve your name.")];
    if (state === "watching" && message) {
      return [message, h("button", { onclick: () => show(this.card, false) }, "Keep watching")];
    }
    if (state !== "released") return [];
    const { result } = notice;
    const again = h("button.primary", { onclick: () => this.#place.joinAgain() }, icon("gamepad"), "Play again");
    return [
      result && h("h2", `${score(result.score)} points`, h("span.dim", ` · ${ordinal(result.rank)}`)),
      message,
      h("div.row", !this.#room.status?.private && again, quit("Just watch")),
    ];
  }
}
