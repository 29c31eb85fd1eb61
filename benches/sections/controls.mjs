// Every control of a room, by the wall clock, in each game.
import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { ask, GAMES, quantile, serving, table, webSocket } from "../tools.mjs";

const ROUNDS = 3;
/** How far into a match the controls are used. A rewind runs that much again. */
const SECONDS = 120;

/** Uses each control once, in an order in which each is possible. @param {{http: string, ws: string}} server @param {string} game */
async function round({ http, ws }, game) {
  const room = `/api/rooms/${game}`;
  /** @type {Record<string, number>} */
  const times = {};
  const control = async (/** @type {string} */ name, body = {}) => {
    const { ms, json } = await ask(`${http}${room}/${name}`, body);
    times[name] = ms;
    return json();
  };
  const arrive = async (/** @type {string} */ name) => {
    await once(webSocket(`${ws}${room}/play?name=${name}`), "message");
    const { people } = (await ask(`${http}${room}/desk`)).json();
    return { person: people.find((/** @type {{name: string}} */ person) => person.name === name).person };
  };

  const { tick_rate } = (await ask(http + room)).json();
  for (let second = 0; second < SECONDS; second += 10) await control("step", { ticks: 10 * tick_rate });
  await control("step");
  await control("rewind", { tick: SECONDS * tick_rate });
  for (const name of ["resume", "toggle_pause", "resume", "pause", "resume"]) await control(name);
  // The overlay is 2.5 s behind, and only what it has shown can be marked.
  await sleep(3000);
  for (const name of ["mark", "replay", "stop_replay", "reset_standings"]) await control(name);
  await control("speed", { speed: 1 });
  await control("camera", { mode: "field" });
  await control("caption", { text: "Final round" });
  for (const name of ["auto_replay", "hold", "lock", "rotate"]) await control(name, { on: false });
  await control("revoke", { invite: (await control("invite")).invite });

  await control("approval", { on: true });
  await control("refuse", await arrive("Refused"));
  const guest = await arrive("Guest");
  await control("approve", guest);
  await control("kick", guest);
  await control("ban", await arrive("Banned"));
  await control("unban", { name: "Banned" });
  await control("approval", { on: false });

  // The match is older than this, so it ends.
  await control("set", { params: { duration: 1 } });
  await sleep(500);
  await control("set", { params: { duration: null } });
  await control("start");
  await control("restart");
  await control("game", { game });
  return times;
}

/** @param {string} game */
const rounds = (game) =>
  serving(game, {}, async (server) => {
    const all = [];
    while (all.length < ROUNDS) all.push(await round(server, game));
    const { paths } = (await ask(`${server.http}/api/openapi.json`)).json();
    const controls = Object.keys(paths).filter((path) => paths[path].post?.tags.includes("controls"));
    const untimed = controls.filter((path) => !(path.slice(path.lastIndexOf("/") + 1) in all[0]));
    if (controls.length === 0 || untimed.length > 0) throw new Error(`controls that were not timed: ${untimed}`);
    return all;
  });

export async function controls() {
  /** @type {Record<string, Record<string, unknown>>} */
  const rows = {};
  for (const game of GAMES) {
    const all = await rounds(game);
    for (const name of Object.keys(all[0])) {
      const times = all.map((times) => times[name]);
      rows[name] = { control: `\`${name}\``, ...rows[name], [game]: quantile(times, 0.5) };
    }
  }
  table("Controls, in ms", Object.values(rows));
}
