// The JSON that only the overlay and the control page read. Types only: no page loads this file.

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
 * @typedef {{ status: import("../types.js").Status, hold: boolean, approval: boolean, rotate: boolean, games: string[],
 *   disk_error: string | null, people: Person[], invites: { invite: string, name: string | null, used: boolean }[],
 *   bans: string[] }} Desk
 */
/** @typedef {(control: string, fields?: Record<string, unknown>) => Promise<any>} Command */

export {};
