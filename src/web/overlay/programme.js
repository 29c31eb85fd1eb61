// Decides what is on air: the live match, an instant replay, or the highlight reel between two matches.

import { matchPath, read } from "../api.js";
import { Match } from "../player/match.js";
import { Playhead } from "../player/playhead.js";

/** @import { Moment } from "../player/playhead.js" */
/** @import { RoomFeed } from "../player/room-feed.js" */
/** @import { Camera } from "../draw/types.js" */
/** @import { Highlight, ReplayCue } from "../types.js" */

/** Seconds behind the match: the director's look-ahead, and the socket's batching. The room counts marks from here. */
export const LAG = 2.5;
/** Milliseconds without a frame that mean the source was hidden. */
const HIDDEN = 3000;
const SLOW = 0.5;
/** The drama that earns a replay, and in seconds: what it shows before and after, and the rest between two. */
const AUTO = { drama: 0.7, before: 2, after: 0.7, rest: 30, finale: 12 };
/** In seconds: the results before the reel and after it, the slow motion on either side of a moment, a whole reel. */
const REEL = { opening: 3, closing: 1.5, slow: 0.5, longest: 40, again: 10 };

/**
 * @typedef {object} Clip
 * @property {"replay" | "highlight"} kind
 * @property {string} title
 * @property {string} text
 * @property {Match} match
 * @property {number} from
 * @property {number} to
 * @property {(tick: number) => number} speedAt
 * @property {Camera | null} camera Null: whichever the live match has.
 * @property {number} [serial] The host's cue for it.
 */

export class Programme {
  /** What is on air in place of the live match. @type {Clip | null} */
  clip = null;
  /** The live match, which runs on behind a clip. @type {Moment | null} */
  live = null;
  #head = new Playhead();
  #clipHead = new Playhead();
  #now = 0;
  /** When to give up on a clip whose ticks do not come. */
  #deadline = 0;
  #nextAuto = 0;
  #serial = -1;
  /** @type {import("../draw/types.js").Line | null} */
  #candidate = null;
  /** @type {{ match: Match, ranked: Highlight[], waiting: Clip[], due: number } | null} */
  #reel = null;
  #room;
  #replays;

  /** @param {RoomFeed} room @param {boolean} replays False keeps it live, whatever happens. */
  constructor(room, replays) {
    this.#room = room;
    this.#replays = replays;
    this.#head.follow(room, { lag: LAG });
    room.addEventListener("status", () => this.#obey(room.status?.show.replay ?? null));
  }

  /** The moment to show at `now`, in milliseconds. @param {number} now */
  advance(now) {
    if (now - this.#now > HIDDEN) this.clip = this.#candidate = null;
    this.#now = now;
    const live = this.#head.advance(now);
    this.live = live;
    if (!live || !this.#replays) return live;
    if (this.clip?.kind === "highlight" && this.clip.match !== live.match) this.clip = null;
    if (this.clip && (this.#clipHead.tick >= this.clip.to || now > this.#deadline)) this.stop();
    if (live.ended) this.#runReel(live);
    else this.#watchForReplay(live);
    if (!this.clip) return live;
    this.#clipHead.speed = this.clip.speedAt(this.#clipHead.tick);
    return this.#clipHead.advance(now) ?? live;
  }

  /** Replays what has just been on air. @param {number} seconds */
  replayLast(seconds) {
    if (!this.live || !this.#replays) return;
    const { match, tick } = this.live;
    this.#replay({ match, from: tick - seconds * match.tickRate, to: tick });
  }

  stop() {
    this.clip = null;
  }

  /** @param {Pick<Clip, "match" | "from" | "to"> & Partial<Clip>} clip */
  #replay(clip) {
    this.#air({ kind: "replay", title: "Replay", text: "", speedAt: () => SLOW, camera: null, ...clip });
    this.#candidate = null;
    this.#nextAuto = this.#deadline + AUTO.rest * 1000;
  }

  /** @param {Clip} clip */
  #air(clip) {
    this.clip = { ...clip, to: Math.min(clip.to, clip.match.last) };
    this.#clipHead = new Playhead();
    this.#clipHead.play(clip.match, clip.from);
    const seconds = (clip.to - clip.from) / clip.match.tickRate / Math.min(SLOW, clip.speedAt(clip.from));
    this.#deadline = this.#now + (seconds + 3) * 1000;
  }

  /** @param {ReplayCue | null} cue */
  async #obey(cue) {
    if (!cue) {
      // A restarted server counts from the start again.
      this.#serial = -1;
      if (this.clip?.serial !== undefined) this.stop();
      return;
    }
    if (cue.serial === this.#serial) return;
    this.#serial = cue.serial;
    if (!this.live || !this.#replays) return;
    const held = [this.live.match, this.#room.match].find((match) => match?.id === cue.match);
    const match = held ?? (await Match.open(cue.match).catch(() => null));
    if (match) this.#replay({ match, from: cue.from, to: cue.to, speedAt: () => cue.speed, serial: cue.serial });
  }

  /** Replays a great moment once it is over, unless another is about to happen. @param {Moment} live */
  #watchForReplay({ match, tick, frame, passed, jumped }) {
    this.#reel = null;
    const rate = match.tickRate;
    const closing = frame.endTick !== null && frame.endTick - tick < AUTO.finale * rate;
    if (jumped || closing || this.clip || this.#now < this.#nextAuto || !this.#room.status?.show.auto_replay) {
      this.#candidate = null;
      return;
    }
    for (const line of passed.flatMap((each) => each.lines)) {
      if (line.kind !== "mark" && line.drama >= (this.#candidate?.drama ?? AUTO.drama)) this.#candidate = line;
    }
    const line = this.#candidate;
    if (!line || tick < line.tick + (AUTO.after + 0.5) * rate) return;
    this.#candidate = null;
    const ahead = match.timeline.between(frame.tick, match.last).flatMap((each) => each.lines);
    if (match.ended || ahead.some((next) => next.drama >= AUTO.drama)) return;
    const [from, to] = [line.tick - AUTO.before * rate, line.tick + AUTO.after * rate];
    this.#replay({ match, from, to, text: line.text ?? "", camera: line.target ?? line.seat ?? null });
  }

  /** @param {Moment} live */
  #runReel({ match }) {
    if (this.#reel?.match !== match) {
      this.#reel = { match, ranked: [], waiting: [], due: this.#now + REEL.opening * 1000 };
      this.#fetchHighlights(this.#reel);
    }
    const reel = this.#reel;
    if (this.clip) return;
    if (!reel.waiting.length && reel.ranked.length && this.#now >= reel.due) {
      reel.waiting = clipsOf(match, reel.ranked, this.#secondsFree(match));
      reel.due = this.#now + REEL.again * 1000;
    }
    const next = reel.waiting.shift();
    if (!next) return;
    this.#air(next);
    reel.waiting[0]?.match.load(reel.waiting[0].from);
    reel.due = this.#now + (lengthOf(next, match) + REEL.again) * 1000;
  }

  /** How long a reel may take before the next match is on air. @param {Match} match */
  #secondsFree(match) {
    const room = this.#room;
    if (room.match !== match) return 0;
    if (room.status?.phase !== "results") return REEL.longest;
    return Math.min(REEL.longest, room.waitLeft / 1000 + LAG - REEL.closing);
  }

  /** The replay's file may take a moment to be whole. @param {{ match: Match, ranked: Highlight[] }} reel */
  async #fetchHighlights(reel, wait = 500) {
    try {
      reel.ranked = await read(matchPath(reel.match.id, "highlights"));
    } catch {
      setTimeout(() => reel === this.#reel && this.#fetchHighlights(reel, 2 * wait), wait);
    }
  }
}

/** In seconds on air, with the slow motion. @param {{ from: number, to: number }} range @param {Match} match */
function lengthOf({ from, to }, { tickRate }) {
  return (to - from) / tickRate + 2 * REEL.slow * (1 / SLOW - 1);
}

/**
 * The best highlights that fit in `seconds`, in the match's order.
 * @param {Match} match @param {Highlight[]} ranked @param {number} seconds @returns {Clip[]}
 */
function clipsOf(match, ranked, seconds) {
  let left = seconds;
  const chosen = ranked.filter((highlight) => {
    const fits = lengthOf(highlight, match) <= left;
    if (fits) left -= lengthOf(highlight, match);
    return fits;
  });
  return chosen
    .sort((a, b) => a.from - b.from)
    .map(({ from, to, at, reason }, index) => ({
      kind: "highlight",
      title: chosen.length > 1 ? `Highlights ${index + 1}/${chosen.length}` : "Highlight",
      text: reason,
      match,
      from,
      to,
      speedAt: (tick) => (Math.abs(tick - at) < REEL.slow * match.tickRate ? SLOW : 1),
      camera: "director",
    }));
}
