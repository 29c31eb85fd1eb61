// The JSON that the server sends, as docs/http.md and docs/rooms.md describe it. Types only: no page loads this file.

/** @typedef {number | boolean | string} ParamValue */
/**
 * @typedef {{ default: ParamValue, min: number | null, max: number | null, step: number | null, choices: ParamValue[],
 *   restart: boolean, doc: string }} ParamSpec
 */
/**
 * @typedef {{ name: string, title: string, about: string, tick_rate: number, buttons: string[],
 *   keys: Record<string, string[]>, teams: { name: string, color: string }[], params: Record<string, ParamSpec> }} GameInfo
 */
/**
 * @typedef {{ seat: number, name: string, kind: string, team: number | null, score: number, rank: number, from: number,
 *   to: number }} ResultLine
 */
/**
 * @typedef {{ message: string, help: string | null, file: string | null, line: number | null,
 *   snippet: [number, string][], tick: number | null, traceback: string[] }} ScriptError
 */

/**
 * A room, as far as its delay lets this page know.
 * @typedef {object} Status
 * @property {string} name
 * @property {string} game
 * @property {string} title
 * @property {string | null} match Null while the first match is still ahead of the delay.
 * @property {number} tick
 * @property {number} tick_rate
 * @property {number | null} end_tick
 * @property {number} spectators
 * @property {{ name: string, human: boolean, score: number, kind: string, team: number | null, away: boolean }[]} seats
 * @property {"playing" | "paused" | "countdown" | "results" | "held" | "asleep" | "failed"} phase
 * @property {number | null} wait_ms What is left of the countdown or the results.
 * @property {number} speed
 * @property {number} delay In seconds.
 * @property {boolean} private
 * @property {boolean} locked
 * @property {boolean} invite_only
 * @property {string | null} notice
 * @property {string | null} error
 * @property {ResultLine[]} results
 * @property {string | null} next_game
 * @property {string[]} playlist
 * @property {string[]} queue
 * @property {{ name: string, matches: number, wins: number, score: number }[]} standings
 * @property {Chat | null} chat
 * @property {Show} show
 * @property {string | null} [host] In a cluster, the node to play at.
 */

/**
 * @typedef {object} Studio
 * @property {Status} status
 * @property {number} seed
 * @property {GameInfo} info
 * @property {Record<string, ParamValue>} params
 * @property {Record<string, ParamValue>} changed Those that differ from their defaults.
 * @property {ScriptError | null} error
 * @property {{ serial: number, tick: number, kind: string, source: string, text: string, error: ScriptError | null }[]} log
 * @property {{ rules: number, view: number, npcs: { seat: number, npc: string, micros: number }[], budget: number }} timings
 */

/**
 * @typedef {{ id: string, game: string, title: string, room: string | null, started: number, ticks: number,
 *   tick_rate: number, complete: boolean, error: unknown, parent: unknown, results: ResultLine[], teams: string[],
 *   team_scores: number[] }} ReplaySummary
 */
/** @typedef {{ rank: number, name: string, score: number, replay: string, seat: number, from: number, started: number }} TopScore */

/** @typedef {{ serial: number, match: string, from: number, to: number, speed: number }} ReplayCue */
/**
 * @typedef {{ camera: { mode: "director" | "field" | "follow", seat?: number }, caption: string | null,
 *   auto_replay: boolean, replay: ReplayCue | null }} Show
 */
/**
 * @typedef {object} Chat
 * @property {string} channel
 * @property {number} waiting
 * @property {string[]} next
 * @property {{ game: string, votes: number }[]} votes
 * @property {{ open: boolean, picks: { name: string, seat: number | null, votes: number }[], winners: string[],
 *   right: number }} prediction
 * @property {{ name: string, right: number }[]} leaders
 */
/** @typedef {{ from: number, to: number, at: number, reason: string }} Highlight */
/**
 * @typedef {{ person: number, name: string, kind: string, place: "seated" | "queued" | "pending" | "watching",
 *   seat: number | null, away: boolean, invited: boolean }} Person
 */
/**
 * @typedef {{ status: Status, hold: boolean, approval: boolean, rotate: boolean, games: string[],
 *   disk_error: string | null, people: Person[], invites: { invite: string, name: string | null, used: boolean }[],
 *   bans: string[] }} Desk
 */
/** @typedef {(control: string, fields?: Record<string, unknown>) => Promise<any>} Command POSTs to a room. */

export {};
