// Whether the overlay's memory stays flat, as JSON: node benches/overlay-memory.mjs [MINUTES]
//
// A room plays every game in turn at 8 times its speed, with instant replays and reels. After each round of the
// playlist, the page's garbage is collected and what is left is counted. The last three run hidden, as in OBS.

import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { grandstand, launch, serve, temporaryFolder } from "../tests/browser/harness.mjs";

const MINUTES = Number(process.argv[2] ?? 10);

/** Runs in the page. */
function hideOnDemand() {
  const request = requestAnimationFrame;
  window.requestAnimationFrame = (callback) => request((now) => window.stopped || callback(now));
}

async function soak(scope) {
  const games = (await grandstand("games")).map(({ name }) => name);
  const config = join(await temporaryFolder(scope), "grandstand.toml");
  await writeFile(config, `[rooms.show]\nplaylist = ${JSON.stringify(games)}\nresults = 8\n`);
  const server = await serve(scope, "--config", config);
  const options = { viewport: { width: 640, height: 360 }, prepare: (page) => page.addInitScript(hideOnDemand) };
  const page = await (await launch(scope)).open(`${server.url}/overlay/show`, options);
  const devtools = await page.context().newCDPSession(page);

  const [rows, seen, began] = [[], new Set(), Date.now()];
  let hidden = false;
  for (;;) {
    await sleep(500);
    const { match, phase, game } = await server.api("/api/rooms/show");
    if (phase === "playing") await server.api("/api/rooms/show/speed", { speed: 8 });
    if (phase !== "results" || seen.has(match)) continue;
    seen.add(match);
    if (game !== games.at(-1)) continue;
    await devtools.send("HeapProfiler.collectGarbage");
    const { usedSize, backingStorageSize = 0 } = await devtools.send("Runtime.getHeapUsage");
    const { nodes, jsEventListeners: listeners } = await devtools.send("Memory.getDOMCounters");
    const megabytes = Math.round((usedSize + backingStorageSize) / 1e5) / 10;
    rows.push({ matches: seen.size, hidden, "heap MB": megabytes, nodes, listeners });
    if (rows.filter((row) => row.hidden).length === 3) return rows;
    hidden = Date.now() - began > MINUTES * 60_000;
    await page.evaluate((stopped) => Object.assign(window, { stopped }) && null, hidden);
  }
}

const tidying = [];
try {
  console.log(JSON.stringify(await soak({ after: (step) => tidying.push(step) }), null, 2));
} finally {
  for (const step of tidying) await step();
}
