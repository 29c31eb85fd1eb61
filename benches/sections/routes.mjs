// Each HTTP route, by the wall clock: on short, long and crowded matches, and in small and large folders.
import { copyFileSync, mkdtempSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { Decoder, segmentOf } from "../../src/web/draw/index.js";
import { ask, fillFolder, GAMES, MATCHES, megabytes, quantile, record, scratch, serving, table } from "../tools.mjs";

/** Each route is asked once, of a server that has not run the replay. @param {string} match @param {string} name */
function ofOneReplay(match, name) {
  const replays = mkdtempSync(join(scratch, "replays-"));
  copyFileSync(join(scratch, name), join(replays, "match.gsr"));
  return serving("bomber", { replays }, async ({ pid, http }) => {
    const at = `${http}/api/matches/match`;
    const about = await ask(at);
    const { ticks, tick_rate } = about.json();
    const file = await ask(`${http}/api/replays/match`);
    const highlights = await ask(`${at}/highlights`);
    const first = await ask(`${at}/segments/0`);
    const assetsAt = `${at}/assets/${new Decoder().push(first.bytes)[0].assets}`;
    const assets = await ask(assetsAt);
    const sound = assets.json().sounds.length > 0 ? await ask(`${assetsAt}/sounds/0`) : undefined;
    const last = await ask(`${at}/segments/${segmentOf(ticks - 1, tick_rate)}`);
    // From here on the server is drawing that replay ahead as well.
    const events = await ask(`${at}/events`);
    const takeOver = await ask(`${http}/api/replays/match/takeover`, { seat: 1, tick: ticks - 1 });
    const upload = await ask(`${http}/api/replays`, file.bytes);
    const segments = { "first segment": first, "last segment": last };
    const times = { about, file, upload, assets, sound, ...segments, events, highlights, "take-over": takeOver };
    const row = Object.fromEntries(Object.entries(times).map(([name, answer]) => [name, answer?.ms]));
    return { match, ...row, "server's peak, MB": megabytes(pid, "VmHWM") };
  });
}

const ROUTES = [
  ...["/", "/watch/snake", "/play/snake", "/overlay/snake", "/studio/snake", "/control/snake", "/static/api.js"],
  ...["", "/snake", "/snake/desk", "/snake/studio", "/snake/state", "/snake/qr.svg"].map((end) => `/api/rooms${end}`),
  ...["/api/replays", "/api/replays?player=aiko", "/api/scores/snake"],
  ...["/api/server", "/api/openapi.json", "/healthz", "/metrics"],
];

/** The first time and the median of each other route. @param {number} count */
async function beside(count) {
  return serving(GAMES.join(" "), { replays: await fillFolder(count) }, async ({ pid, http }) => {
    await sleep(1000);
    /** @type {Record<string, number[]>} */
    const times = {};
    for (let round = 0; round < 9; round++) {
      for (const route of ROUTES) {
        times[route] ??= [];
        times[route].push((await ask(http + route)).ms);
      }
    }
    return { times, peakMb: megabytes(pid, "VmHWM") };
  });
}

export async function routes() {
  const rows = [];
  for (const [match, options] of Object.entries(MATCHES)) rows.push(await ofOneReplay(match, await record(options)));
  table("Routes of a replay that is new to the server, in ms", rows);

  const [few, many] = [await beside(10), await beside(10_000)];
  const row = (/** @type {string} */ route) => ({
    route: `\`${route}\``,
    "10 replays": quantile(few.times[route], 0.5),
    "10,000 replays": quantile(many.times[route], 0.5),
    "10,000, the first time": many.times[route][0],
  });
  const memory = { route: "server's peak, MB", "10 replays": few.peakMb, "10,000 replays": many.peakMb };
  table("Other routes, in ms", [...ROUTES.map(row), memory]);
}
