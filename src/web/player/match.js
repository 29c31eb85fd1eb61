// One match's ticks, live or recorded. It keeps those near the playhead, and fetches the others as segments.

import { matchPath, read, send, url } from "../api.js";
import { Decoder, loadAssets, segmentOf, segmentTicks, Timeline, WIRE_VERSION } from "../draw/index.js";
import { LineLog } from "./line-log.js";

/** @import { Assets, Frame } from "../draw/types.js" */

/** Milliseconds before asking again for something that did not come. */
const RETRY = 1000;
/** Milliseconds within which the page paints. */
const A_PAINT = 20;
/** Scrubbing asks for a new segment on every frame; this keeps it from queueing them all. */
const MOST_FETCHES = 3;

export class Match {
  /** The first tick that arrived live, and the newest that can be shown. */
  first = 0;
  last = 0;
  /** Where the live match was when it was last heard of, and when that was. */
  edge = { tick: 0, at: 0 };
  /** No tick will follow `last`. */
  ended = false;
  /** Its file stops before its end. */
  cutOff = false;
  /** The room that was still playing it when it was opened. @type {string | null} */
  liveIn = null;
  /** Why the last fetch failed, until there is a picture again. @type {unknown} */
  trouble = null;
  lines = new LineLog();
  timeline = new Timeline();
  /** @type {Map<string, Assets | null>} */
  #assets = new Map();
  /** Segments on their way, or just asked for in vain. @type {Map<number, Promise<void>>} */
  #asked = new Map();
  #fetching = 0;
  #token;

  /** @param {string} id @param {number} tickRate @param {string | null} [token] To see past a room's delay. */
  constructor(id, tickRate, token = null) {
    this.id = id;
    this.tickRate = tickRate;
    this.#token = token;
  }

  /** Opens a recorded match, or as much of a live one as there is. @param {string} id */
  static async open(id) {
    const about = await read(matchPath(id));
    const match = new Match(id, about.tick_rate);
    match.last = about.ticks;
    match.ended = !about.live;
    match.cutOff = !about.live && !about.complete;
    match.liveIn = about.live ? about.room : null;
    return match;
  }

  /** @param {Frame[]} frames */
  add(frames) {
    this.timeline.add(frames);
    for (const frame of frames) {
      this.lines.add(frame.lines);
      this.last = Math.max(this.last, frame.tick);
      this.ended ||= frame.ending !== null;
      this.#assetsOf(frame);
    }
  }

  /**
   * What to paint for a fractional tick, or null while that is being fetched.
   * @param {number} tick @param {number} [ahead] Seconds after it to fetch as well.
   */
  at(tick, ahead = 0) {
    const scene = this.timeline.at(tick);
    const end = Math.min(this.last, Math.ceil(tick + (scene ? ahead : 0) * this.tickRate));
    for (let next = Math.floor(tick); next < end; next += segmentTicks(this.tickRate)) this.#want(next);
    this.#want(end);
    const assets = scene && this.#assetsOf(scene.frame);
    if (!scene || !assets) return null;
    this.trouble = null;
    return { scene, assets };
  }

  /** Fetches the segment with `tick`, unless it is here. A failure is left in `trouble`. @param {number} tick */
  async load(tick) {
    if (this.timeline.has(tick)) return;
    const segment = segmentOf(tick, this.tickRate);
    if (!this.#asked.has(segment)) this.#asked.set(segment, this.#fetch(segment, tick));
    await this.#asked.get(segment);
  }

  /** Fetches the event lines of the whole match so far, for a timeline's markers. */
  async loadLines() {
    this.lines.add(await (await this.#get("events")).json());
  }

  /** @param {number} tick */
  #want(tick) {
    if (this.#fetching < MOST_FETCHES && !this.timeline.has(tick)) this.load(tick);
  }

  /** @param {string} path */
  #get(path) {
    return send(url(matchPath(this.id, path), { v: WIRE_VERSION }), {}, this.#token);
  }

  /** @param {number} segment @param {number} tick */
  async #fetch(segment, tick) {
    this.#fetching++;
    try {
      const response = await this.#get(`segments/${segment}`);
      const frames = [];
      for (const frame of new Decoder().read(new Uint8Array(await response.arrayBuffer()))) {
        // The moment that is wanted is painted before the rest is decoded.
        if (frame.tick === tick + 2) await this.#showFirst(frames);
        frames.push(frame);
      }
      this.add(frames);
      if (frames[0]?.tick > tick) throw new Error("The moments just before a fork come once it has run a few seconds");
    } catch (error) {
      this.trouble = error;
    }
    this.#fetching--;
    setTimeout(() => this.#asked.delete(segment), this.timeline.has(tick) ? 0 : RETRY);
  }

  /** Adds frames, and gives the page time to paint. @param {Frame[]} frames */
  #showFirst(frames) {
    this.add(frames);
    return new Promise((resolve) => setTimeout(resolve, A_PAINT));
  }

  /** @param {Frame} frame */
  #assetsOf({ assets: id }) {
    if (!this.#assets.has(id)) {
      this.#assets.set(id, null);
      loadAssets(url(matchPath(this.id, `assets/${id}`)).href).then(
        (assets) => this.#assets.set(id, assets),
        (error) => {
          this.trouble = error;
          setTimeout(() => this.#assets.delete(id), RETRY);
        },
      );
    }
    return this.#assets.get(id);
  }
}
