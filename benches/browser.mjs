// Measures the pages in Chromium, and prints JSON: time and bytes to the first picture, and click to picture in a seek.
//   cargo build --release && npm ci && GRANDSTAND=target/release/grandstand node benches/browser.mjs [GAME…]

import { basename, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { grandstand, launch, serve } from "../tests/browser/harness.mjs";

const RUNS = Number(process.env.RUNS ?? 5);

const games = process.argv.slice(2);
const cleanups = [];
const scope = { after: (cleanup) => cleanups.push(cleanup) };
const median = (values) => Math.round(values.sort((a, b) => a - b)[values.length >> 1] * 10) / 10;

/** Runs in the page: notes when each click lands, and when each picture has been painted. */
function instrument() {
  window.pictures = [];
  addEventListener("pointerdown", (event) => (window.clickedAt = event.timeStamp), { capture: true });
  const note = (changes) => {
    for (const { target } of changes)
      window.pictures.push({ at: performance.now(), tick: Number(target.dataset.tick) });
  };
  new MutationObserver(note).observe(document, { subtree: true, attributeFilter: ["data-tick"] });
}

/** Opens `url` with an empty cache. Bytes are those of HTTP and of sockets, until every visible stage has a picture. */
async function opening(browser, url) {
  let bytes = 0;
  const prepare = async (page) => {
    await page.addInitScript(instrument);
    const network = await page.context().newCDPSession(page);
    await network.send("Network.enable");
    const fetched = new Set();
    network.on("Network.requestWillBeSent", ({ requestId, request }) => {
      if (request.url.startsWith("http")) fetched.add(requestId);
    });
    network.on("Network.loadingFinished", ({ requestId, encodedDataLength }) => {
      if (fetched.has(requestId)) bytes += encodedDataLength;
    });
    network.on("Network.webSocketFrameReceived", ({ response: { opcode, payloadData } }) => {
      bytes += Buffer.byteLength(payloadData, opcode === 2 ? "base64" : "utf8");
    });
    // A new browser's own start-up is not the page's.
    await sleep(500);
  };
  const page = await browser.open(url, { prepare, viewport: { width: 1440, height: 900 } });
  await page.waitForFunction(() => window.pictures.length && !document.querySelector(".stage canvas:not([data-tick])"));
  const result = { ms: await page.evaluate(() => window.pictures[0].at), bytes };
  await page.context().close();
  return result;
}

async function openings(browser, url) {
  const runs = [];
  for (let run = 0; run < RUNS; run++) runs.push(await opening(browser, url));
  return { "first picture, ms": median(runs.map((run) => run.ms)), KB: median(runs.map((run) => run.bytes / 1000)) };
}

/** Clicks the timeline at `share` of its width, and returns the milliseconds until that tick is painted. */
async function seek(page, share) {
  const timeline = page.getByLabel("Timeline");
  const { width } = await timeline.boundingBox();
  await page.evaluate(() => window.pictures.splice(0));
  await timeline.click({ position: { x: width * share, y: 15 } });
  await page.waitForFunction(() => window.pictures.length, null, { polling: 100 });
  return page.evaluate(() => window.pictures[0].at - window.clickedAt);
}

/** Cold is the first seek, to the far end, in a replay new to the server. Warm is to a part that it has played. */
async function seeks(browser, server, game, seconds, runs) {
  const [cold, warm] = [[], []];
  for (let run = 0; run < runs; run++) {
    const id = `${basename(game)}-${seconds}-${run}`;
    const file = join(server.replays, `${id}.gsr`);
    await grandstand("run", game, "--seed", String(run), "--set", `duration=${seconds}`, "-o", file);
    const page = await browser.open(`${server.url}/replay/${id}`, {
      prepare: (page) => page.addInitScript(instrument),
    });
    await page.waitForFunction(() => window.pictures.length);
    await page.keyboard.press("Space");
    await page.getByRole("button", { name: "Play", exact: true }).waitFor();
    cold.push(await seek(page, 0.99));
    const shares = [0.1, 0.8, 0.3, 0.6];
    for (const share of shares) await seek(page, share);
    for (const share of shares) warm.push(await seek(page, share));
    await page.context().close();
  }
  return { cold: median(cold), warm: median(warm) };
}

try {
  const server = await serve(scope, ...games);
  const browser = await launch(scope);
  const rows = [{ page: "lobby", ...(await openings(browser, server.url)) }];
  const rooms = (await server.api("/api/rooms")).map(({ name, game }) => {
    return { name, source: games.find((given) => basename(given) === game) ?? game, row: { page: game } };
  });
  // One kind of work at a time, since the server goes on drawing a replay for a while after a seek in it.
  for (const { name, row } of rooms) Object.assign(row, await openings(browser, `${server.url}/watch/${name}`));
  for (const { source, row } of rooms) {
    const { cold, warm } = await seeks(browser, server, source, 180, RUNS);
    Object.assign(row, { "cold seek, ms": cold, "warm seek, ms": warm });
  }
  for (const { source, row } of rooms) {
    rows.push({ ...row, "cold seek in an hour, ms": (await seeks(browser, server, source, 3600, 1)).cold });
  }
  console.log(JSON.stringify(rows, null, 2));
} finally {
  for (const cleanup of cleanups) await cleanup();
}
