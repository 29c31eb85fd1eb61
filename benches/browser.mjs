// Measures the pages in Chromium, and prints JSON: time and bytes to the first picture, and click to picture in a seek.
//   cargo build --release && npm ci && GRANDSTAND=target/release/grandstand node benches/browser.mjs [GAME…]

import { copyFile } from "node:fs/promises";
import { basename, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { grandstand, launch, serve, TOKEN } from "../tests/browser/harness.mjs";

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
    // The control page's picture is in a frame.
    for (const { target } of changes)
      top.pictures.push({ at: top.performance.now(), tick: Number(target.dataset.tick) });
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
  await page.waitForFunction(() => {
    const waiting = [...document.querySelectorAll(".stage canvas:not([data-tick])")];
    return window.pictures.length && !waiting.some((canvas) => canvas.checkVisibility());
  });
  const result = { ms: await page.evaluate(() => window.pictures[0].at), bytes };
  await page.context().close();
  return result;
}

/** @param {() => Promise<string> | string} address Asked for each run. */
async function openings(browser, address) {
  const runs = [];
  for (let run = 0; run < RUNS; run++) runs.push(await opening(browser, await address(run)));
  return { ms: median(runs.map((run) => run.ms)), KB: median(runs.map((run) => run.bytes / 1000)) };
}

let recorded = 0;

/** Records a match that the server has not seen, and gives its id. */
async function newReplay(server, game, seconds, seed) {
  const id = `${basename(game)}-${recorded++}`;
  const file = join(server.replays, `${id}.gsr`);
  await grandstand("run", game, "--seed", String(seed), "--set", `duration=${seconds}`, "-o", file);
  return id;
}

/** A row for each page, with a column for each game. */
async function pages(browser, server, rooms) {
  const ofRoom = (page, end) => (room) => `${server.url}/${page}/${room.name}${end}`;
  const ofReplay = (end) => async (room, run) =>
    `${server.url}/replay/${await newReplay(server, room.source, 180, run)}${end}`;
  const addresses = {
    watch: ofRoom("watch", ""),
    play: ofRoom("play", ""),
    overlay: ofRoom("overlay", ""),
    studio: ofRoom("studio", `#token=${TOKEN}`),
    control: ofRoom("control", `#token=${TOKEN}`),
    replay: ofReplay(""),
    "replay, at 2:58": ofReplay("?t=2:58"),
  };
  const rows = [];
  for (const [page, address] of Object.entries(addresses)) {
    const [row, sizes] = [{ page }, []];
    for (const room of rooms) {
      const { ms, KB } = await openings(browser, (run) => address(room, run));
      row[room.game] = ms;
      sizes.push(KB);
    }
    rows.push({ ...row, "most KB": Math.max(...sizes) });
  }
  return rows;
}

/** With so many replays in the folder. */
async function lobby(browser, count) {
  const server = await serve(scope, ...games);
  const first = join(server.replays, `${await newReplay(server, "bomber", 180, 0)}.gsr`);
  for (let copy = 1; copy < count; copy++) await copyFile(first, join(server.replays, `copy-${copy}.gsr`));
  const { ms, KB } = await openings(browser, () => server.url);
  await server.stop();
  return { replays: count, "first picture, ms": ms, KB };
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
async function seeks(browser, server, game, { seconds, runs = 1, watchFor = 0 }) {
  const [cold, warm] = [[], []];
  for (let run = 0; run < runs; run++) {
    const page = await browser.open(`${server.url}/replay/${await newReplay(server, game, seconds, run)}`, {
      prepare: (page) => page.addInitScript(instrument),
    });
    await page.waitForFunction(() => window.pictures.length);
    await sleep(watchFor * 1000);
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
  const browser = await launch(scope);
  const lobbies = [await lobby(browser, 10), await lobby(browser, 10_000)];
  const server = await serve(scope, ...games);
  const rooms = (await server.api("/api/rooms")).map(({ name, game }) => {
    return { name, game, source: games.find((given) => basename(given) === game) ?? game };
  });
  // One kind of work at a time, since the server goes on drawing a replay for a while after it has been opened.
  const opened = await pages(browser, server, rooms);
  const sought = [];
  for (const { game, source } of rooms) {
    const { cold, warm } = await seeks(browser, server, source, { seconds: 180, runs: RUNS });
    sought.push({ game, cold, warm });
  }
  for (const [index, { source }] of rooms.entries()) {
    const inAnHour = async (watchFor) => (await seeks(browser, server, source, { seconds: 3600, watchFor })).cold;
    Object.assign(sought[index], { "cold, in an hour": await inAnHour(0), "the same, after 5 s": await inAnHour(5) });
  }
  console.log(JSON.stringify({ lobbies, opened, sought }, null, 2));
} finally {
  for (const cleanup of cleanups) await cleanup();
}
