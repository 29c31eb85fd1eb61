// The visitor's place in a room: watching, in the queue or in a seat. It outlasts a reload of the page.

import { token } from "../api.js";

/** @typedef {{ name: string, session?: string }} Joined */

const invite = new URLSearchParams(location.search).get("invite");

/** @param {string} room @param {Joined | null} joined */
export function rememberJoin(room, joined) {
  if (!joined) return sessionStorage.removeItem(`joined ${room}`);
  sessionStorage.setItem(`joined ${room}`, JSON.stringify(joined));
  localStorage.setItem("name", joined.name);
}

export class Place {
  /** @type {"watching" | "joining" | "pending" | "queued" | "seated" | "released"} */
  state = "watching";
  /** @type {number | null} */
  seat = null;
  /** The notice that led to this state. @type {any} */
  notice = {};
  /** When an idle player loses the seat, on the page's clock. @type {number | null} */
  idleUntil = null;
  /** @type {Joined | null} */
  #joined = null;
  #room;
  #onchange;

  /** @param {import("../player/room-feed.js").RoomFeed} room @param {() => void} onchange */
  constructor(room, onchange) {
    this.#room = room;
    this.#onchange = onchange;
    room.addEventListener("notice", (event) => this.#take(/** @type {CustomEvent} */ (event).detail));
    room.addEventListener("refused", (event) => this.#end(/** @type {CustomEvent} */ (event).detail));
  }

  /** Whether there is no way in: a take-over is over, or the room is for guests and this visitor is none. */
  get barred() {
    const { status, match } = this.#room;
    if (status?.private) return !!match?.ended;
    return this.state === "watching" && !invite && !token && !!(status?.locked || status?.invite_only);
  }

  /** Takes up the place that this tab had before a reload. Returns whether it had one. */
  resume() {
    const joined = JSON.parse(sessionStorage.getItem(`joined ${this.#room.name}`) ?? "null");
    if (joined) this.#connect(joined);
    return joined !== null;
  }

  /** @param {string} name */
  join(name) {
    this.#connect({ name });
  }

  joinAgain() {
    this.#room.send({ join: true });
    this.#become("joining");
  }

  leave() {
    this.#room.send({ leave: true });
    this.#room.play(null);
    this.#end();
  }

  /** @param {Joined} joined */
  #connect(joined) {
    this.#joined = joined;
    rememberJoin(this.#room.name, joined);
    this.#room.play(() => ({ ...this.#joined, invite, token, queue: true }));
    this.#become("joining");
  }

  /** @param {any} notice */
  #take(notice) {
    if (!this.#joined) return;
    switch (notice.type) {
      case "welcome":
        this.#joined.session = notice.session;
        return rememberJoin(this.#room.name, this.#joined);
      case "idle":
      case "active":
        this.idleUntil = notice.type === "idle" ? performance.now() + notice.seconds * 1000 : null;
        return;
      case "seated":
      case "queued":
      case "pending":
      case "released":
        return this.#become(notice.type, notice);
      case "closed":
        // A room that is only shutting down is worth waiting for.
        if (notice.reason === "closed" && !this.#room.status?.private) return this.#become("joining");
        this.#room.play(null);
        return this.#end(notice.reason === "closed" ? "" : notice.message);
    }
  }

  /** @param {string} [message] Why, if it was not the visitor's choice. */
  #end(message) {
    this.#joined = null;
    rememberJoin(this.#room.name, null);
    this.#become("watching", { message });
  }

  /** @param {Place["state"]} state @param {any} [notice] */
  #become(state, notice = {}) {
    this.state = state;
    this.notice = notice;
    this.seat = state === "seated" ? notice.seat : null;
    this.idleUntil = null;
    this.#onchange();
  }
}
