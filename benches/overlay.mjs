// What the overlay costs at 1080p in each game, as JSON: node benches/overlay.mjs [GAME…]
//
// GRANDSTAND names the binary, SECONDS_EACH the time for each game (20), and CHROMIUM the browser. Chromium runs
// without a GPU, so the frame rate also pays for filling the pixels on the CPU. Script is all of the page's JavaScript,
// the socket's included, and like the main thread is in CPU time. The p99 of one frame's callback is in wall time.

import { setTimeout as sleep } from "node:timers/promises";
import { drawnTick, grandstand, launch, serve, until } from "../tests/browser/harness.mjs";

const SECONDS = Number(process.env.SECONDS_EACH ?? 20);
const round = (value) => Math.round(value * 100) / 100;

/** Runs in the page. */
function timeFrames() {
  const request = requestAnimationFrame;
  window.costs = [];
  window.requestAnimationFrame = (callback) =>
    request((now) => {
      const start = performance.now();
      callback(now);
      window.costs.push(performance.now() - start);
    });
}

async function measure(scope, game) {
  const server = await serve(scope, game);
  // A match's first seconds are quiet.
  await server.api(`/api/rooms/${game}/step`, { ticks: 1000 });
  await until("the step", async () => (await server.api(`/api/rooms/${game}`)).tick >= 1000);
  await server.api(`/api/rooms/${game}/resume`, {});
  const options = { viewport: { width: 1920, height: 1080 }, prepare: (page) => page.addInitScript(timeFrames) };
  const page = await (await launch(scope)).open(`${server.url}/overlay/${game}`, options);
  await until("the picture", async () => (await drawnTick(page)) > 1030);

  const devtools = await page.context().newCDPSession(page);
  await devtools.send("Performance.enable", { timeDomain: "threadTicks" });
  const sample = async () => {
    const { metrics } = await devtools.send("Performance.getMetrics");
    return Object.fromEntries(metrics.map(({ name, value }) => [name, value]));
  };
  await page.evaluate(() => window.costs.splice(0).length);
  const before = await sample();
  await sleep(SECONDS * 1000);
  const costs = (await page.evaluate(() => window.costs)).sort((a, b) => a - b);
  const after = await sample();
  const perFrame = (name) => round(((after[name] - before[name]) * 1000) / costs.length);
  return {
    game,
    "frames/s": round(costs.length / (after.Timestamp - before.Timestamp)),
    "script ms a frame": perFrame("ScriptDuration"),
    "main thread ms a frame": perFrame("TaskDuration"),
    "p99 callback ms": round(costs[Math.floor(costs.length * 0.99)]),
  };
}

const games = process.argv.length > 2 ? process.argv.slice(2) : (await grandstand("games")).map(({ name }) => name);
const figures = [];
for (const game of games) {
  const tidying = [];
  try {
    figures.push(await measure({ after: (step) => tidying.push(step) }, game));
  } finally {
    for (const step of tidying) await step();
  }
}
console.log(JSON.stringify(figures, null, 2));
