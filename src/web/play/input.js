// Turns keys, touches and gamepads into the one list of buttons that a player holds.
import { isTyping } from "../ui/keys.js";

/** @typedef {import("../types.js").GameInfo} GameInfo */

export const DIRECTIONS = ["up", "down", "left", "right"];
/** Keys that scroll a page. They do nothing while playing, even if the game has no use for them. */
const SCROLLING = /^(Arrow|Page|Space$|Home$|End$)/;
/** The standard gamepad layout: the cross is buttons 12 to 15, in the order of `DIRECTIONS`. */
const CROSS = 12;
const STICK_THRESHOLD = 0.45;

/** A game's buttons other than the directions, in order. @param {GameInfo} game */
export function actionsOf(game) {
  return game.buttons.filter((button) => !DIRECTIONS.includes(button));
}

/** The directions of a stick pushed to `x`, `y`, each from -1 to 1. @param {number} x @param {number} y */
export function stickDirections(x, y) {
  if (Math.hypot(x, y) < STICK_THRESHOLD) return [];
  // Diagonals get narrower sectors than the axes, because grid games punish a stray one.
  const [across, along] = [Math.abs(x) > Math.abs(y) * 0.6, Math.abs(y) > Math.abs(x) * 0.6];
  return [...(across ? [x < 0 ? "left" : "right"] : []), ...(along ? [y < 0 ? "up" : "down"] : [])];
}

export class Input {
  /** The game being played, or null while only watching. @type {GameInfo | null} */
  #game = null;
  /** What each key, finger and gamepad holds. @type {Map<string, string[]>} */
  #sources = new Map();
  #reported = "";
  #polling = 0;
  #onchange;

  /** @param {(buttons: string[]) => void} onchange */
  constructor(onchange) {
    this.#onchange = onchange;
    // Capturing, so that a game's keys come before the player's shortcuts.
    addEventListener("keydown", (event) => this.#keyDown(event), { capture: true });
    addEventListener("keyup", (event) => this.#keyUp(event), { capture: true });
    addEventListener("blur", () => this.release());
    document.addEventListener("visibilitychange", () => this.release());
    addEventListener("gamepadconnected", () => this.#watchGamepads());
  }

  /** @param {GameInfo | null} game */
  set game(game) {
    if (game === this.#game) return;
    this.#game = game;
    if (game) this.#report();
    else this.release();
    this.#watchGamepads();
  }

  get buttons() {
    return [...new Set([...this.#sources.values()].flat())].filter((button) => this.#game?.buttons.includes(button));
  }

  /** @param {string} source @param {string[]} buttons All that this source now holds. */
  hold(source, buttons) {
    if (buttons.length) this.#sources.set(source, buttons);
    else this.#sources.delete(source);
    this.#report();
  }

  release() {
    this.#sources.clear();
    this.#report();
  }

  #report() {
    const { buttons } = this;
    if (String(buttons) === this.#reported) return;
    this.#reported = String(buttons);
    this.#onchange(buttons);
  }

  /** @param {KeyboardEvent} event */
  #keyDown(event) {
    const game = this.#game;
    if (!game || isTyping(event)) return;
    // macOS reports no key-up while Command is down.
    if (event.metaKey) return this.release();
    const buttons = game.buttons.filter((button) => game.keys[button]?.includes(event.code));
    if ((event.ctrlKey || event.altKey) && !/^(Control|Alt)/.test(event.code)) return;
    if (!buttons.length && !SCROLLING.test(event.code)) return;
    event.preventDefault();
    event.stopPropagation();
    this.hold(event.code, buttons);
  }

  /** @param {KeyboardEvent} event */
  #keyUp(event) {
    if (!this.#sources.has(event.code)) return;
    event.preventDefault();
    this.hold(event.code, []);
  }

  /** Gamepads send no events, and a timer reads them sooner than the next animation frame would. */
  #watchGamepads() {
    const gamepads = () => (navigator.getGamepads?.() ?? []).filter((pad) => pad !== null);
    const game = this.#game;
    clearInterval(this.#polling);
    if (!game || !gamepads().length) return;
    this.#polling = setInterval(() => {
      this.hold("gamepad", document.hasFocus() ? gamepads().flatMap((pad) => gamepadButtons(pad, game)) : []);
    }, 8);
  }
}

/** @param {Gamepad} pad @param {GameInfo} game */
function gamepadButtons(pad, game) {
  const actions = actionsOf(game);
  // With few actions, they repeat over the four face buttons, so that none is dead.
  const slots = actions.length ? Math.max(4, actions.length) : 0;
  const faces = pad.buttons.slice(0, Math.min(slots, CROSS));
  return [
    ...stickDirections(pad.axes[0] ?? 0, pad.axes[1] ?? 0),
    ...DIRECTIONS.filter((_, index) => pad.buttons[CROSS + index]?.pressed),
    ...faces.flatMap((button, index) => (button.pressed ? [actions[index % actions.length]] : [])),
  ];
}
