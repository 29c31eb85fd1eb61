// Each HTTP route, by the wall clock: on short, long and crowded matches, and in small and large folders.
import { copyFileSync, mkdtempSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { Decoder, segmentOf } from "../../src/web/draw/index.js";
import { fillFolder, GAMES, MATCHES, quantile, record, scratch, serving, TOKEN, table } from "../tools.mjs";

/** A request with the token. It fails unless the answer is a success. @param {string} url @param {object} [body] */
async function ask(url, body) {
  const started = performance.now();
  const post = body && { method: "POST", body: JSON.stringify(body) };
  const response = await fetch(url, { headers: { authorization: `Bearer ${TOKEN}` }, ...post });
  const bytes = Buffer.from(await response.arrayBuffer());
  if (!response.ok) throw new Error(`${url}: ${response.status} ${bytes}`);
  return { ms: performance.now() - started, bytes };
}

/** Each route is asked once, of a server that has not run the replay. @param {string} match @param {string} file */
function ofOneReplay(match, file) {
  const replays = mkdtempSync(join(scratch, "replays-"));
  copyFileSync(join(scratch, file), join(replays, "match.gsr"));
  return serving("bomber", { replays }, async ({ http }) => {
    const at = `${http}/api/matches/match`;
    const about = await ask(at);
    const { ticks, tick_rate } = JSON.parse(about.bytes.toString());
    const row = { match, about: about.ms, file: (await ask(`${http}/api/replays/match`)).ms };
    const [events, highlights] = [await ask(`${at}/events`), await ask(`${at}/highlights`)];
    const takeOver = await ask(`${http}/api/replays/match/takeover`, { seat: 1, tick: ticks - 1 });
    const first = await ask(`${at}/segments/0`);
    const assets = await ask(`${at}/assets/${new Decoder().push(first.bytes)[0].assets}`);
    const last = await ask(`${at}/segments/${segmentOf(ticks - 1, tick_rate)}`);
    const times = { assets, "first segment": first, "last segment": last, events, highlights, "take-over": takeOver };
    return { ...row, ...Object.fromEntries(Object.entries(times).map(([name, { ms }]) => [name, ms])) };
  });
}

const ROUTES = [
  ...["/", "/watch/snake", "/play/snake", "/overlay/snake", "/studio/snake", "/control/snake", "/static/api.js"],
  ...["", "/snake", "/snake/desk", "/snake/studio", "/snake/state", "/snake/qr.svg"].map((end) => `/api/rooms${end}`),
  ...["/api/replays", "/api/replays?player=aiko", "/api/scores/snake"],
  ...["/api/server", "/api/openapi.json", "/healthz", "/metrics"],
];
const CONTROLS = ["pause", "step", "resume", "restart"].map((name) => `/api/rooms/snake/${name}`);

/** The first time and the median of each other route. @param {number} count */
async function beside(count) {
  return serving(GAMES.join(" "), { replays: await fillFolder(count) }, async ({ http }) => {
    await sleep(1000);
    /** @type {Record<string, number[]>} */
    const times = {};
    for (let round = 0; round < 9; round++) {
      for (const route of [...ROUTES, ...CONTROLS]) {
        times[route] ??= [];
        times[route].push((await ask(http + route, CONTROLS.includes(route) ? {} : undefined)).ms);
      }
    }
    return times;
  });
}

export async function routes() {
  const rows = [];
  for (const [match, options] of Object.entries(MATCHES)) rows.push(await ofOneReplay(match, await record(options)));
  table("Routes of a replay that is new to the server, in ms", rows);

  const [few, many] = [await beside(10), await beside(10_000)];
  const row = (/** @type {string} */ route) => ({
    route: `\`${route}\``,
    "10 replays": quantile(few[route], 0.5),
    "10,000 replays": quantile(many[route], 0.5),
    "10,000, the first time": many[route][0],
  });
  table("Other routes, in ms", Object.keys(few).map(row));
}
