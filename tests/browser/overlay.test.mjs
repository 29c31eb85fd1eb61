// The overlay, as OBS would run it.

import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { Decoder } from "../../src/web/draw/index.js";
import { parseTime } from "../../src/web/ui/format.js";
import { filming, filmUntil } from "./film.mjs";
import { drawnTick, expectText, launch, serve, TOKEN, temporaryFolder, until, withRoom } from "./harness.mjs";
import { expectPicture, serveTrack } from "./track.mjs";

const OBS = { viewport: { width: 800, height: 600 } };

/** Keeps the whole field on air, and live. */
async function holdStill(server) {
  await server.control("auto_replay", { on: false });
  await server.control("camera", { mode: "field" });
  return server;
}

/** The share of the whole page's pixels that are clear, and that are solid, as OBS would get them. */
async function coverage(page) {
  const png = (await page.screenshot({ omitBackground: true })).toString("base64");
  return page.evaluate(async (png) => {
    const image = await createImageBitmap(new Blob([Uint8Array.from(atob(png), (byte) => byte.charCodeAt(0))]));
    const context = new OffscreenCanvas(image.width, image.height).getContext("2d");
    context.drawImage(image, 0, 0);
    const alphas = context.getImageData(0, 0, image.width, image.height).data.filter((_, at) => at % 4 === 3);
    const share = (value) => alphas.filter((alpha) => alpha === value).length / alphas.length;
    return { clear: share(0), solid: share(255) };
  }, png);
}

test("its URL chooses the parts and a transparent background, and it fits sources of any shape", async (t) => {
  const server = await holdStill(await serveTrack(t));
  // Without animations, parts are in their places at once.
  const options = { ...OBS, reducedMotion: "reduce", prepare: filming({ toast: ".toast" }) };
  const page = await (await launch(t)).open(`${server.url}/overlay/track`, options);
  await expectPicture(page, (tick) => tick > 0);
  assert.deepEqual(await coverage(page), { clear: 0, solid: 1 });
  assert.equal(await page.locator("button, a, input").count(), 0);
  assert.equal(await page.evaluate(() => getComputedStyle(document.body).cursor), "none");
  await until("the QR code", () => page.locator(".join img").evaluate((image) => image.naturalWidth));

  for (const [width, height, layout] of [
    [1920, 1080, "wings"],
    [1080, 1920, "tall"],
    [3840, 2160, "wings"],
    [800, 600, "side"],
  ]) {
    await page.setViewportSize({ width, height });
    await page.waitForFunction((width) => innerWidth === width, width);
    // The page hears of its new size at its next frame.
    await page.evaluate(() => new Promise(requestAnimationFrame));
    await page.locator(`[data-layout="${layout}"]`).waitFor();
    const canvas = page.locator(".stage canvas").first();
    await until("a pixel of canvas for each pixel of the source", () =>
      canvas.evaluate((it) => Math.abs(it.width - it.getBoundingClientRect().width) <= 1),
    );
    const boxes = await Promise.all(
      [".field", ".headline", ".scoreboard", ".join"].map((part) => page.locator(part).boundingBox()),
    );
    for (const [index, a] of boxes.entries()) {
      assert.ok(a.x >= 0 && a.y >= 0 && a.x + a.width <= width && a.y + a.height <= height, `${index} in ${layout}`);
      const overlaps = (b) =>
        a.x < b.x + b.width && b.x < a.x + a.width && a.y < b.y + b.height && b.y < a.y + a.height;
      assert.equal(boxes.filter(overlaps).length, 1, `part ${index} overlaps another in ${layout}`);
    }
  }

  await page.goto(`${server.url}/overlay/track?parts=field&transparent`);
  await expectPicture(page, (tick) => tick > 0);
  const field = await coverage(page);
  assert.ok(field.clear > 0.95 && field.solid > 0.003, JSON.stringify(field));

  await page.goto(`${server.url}/overlay/track?parts=scoreboard&transparent&them=day`);
  await filmUntil(page, ({ toast }) => toast.includes("There is no option “them”"));
  await expectText(page, ".scoreboard", "NPC 002");
  assert.equal(await page.locator("canvas, .join").count(), 0);
});

test("the local file waits for the server, and the overlay outlasts a restart", async (t) => {
  const server = await holdStill(await serveTrack(t));
  const browser = await launch(t);
  const desk = await browser.open(`${server.url}/control/track#token=${TOKEN}`);
  await desk.getByLabel("Theme").selectOption("neon");
  assert.equal(await desk.getByLabel("Overlay URL").inputValue(), `${server.url}/overlay/track?theme=neon`);
  const [download] = await Promise.all([desk.waitForEvent("download"), desk.getByText("Save as file").click()]);
  const file = join(await temporaryFolder(t), download.suggestedFilename());
  await download.saveAs(file);
  await desk.close();
  await server.stop();

  const page = await browser.open("about:blank", OBS);
  await Promise.all([page.waitForEvent("requestfailed"), page.goto(pathToFileURL(file).href)]);
  await server.start();
  await page.waitForURL(`${server.url}/overlay/track?theme=neon`);
  const onMatch = async () => {
    const { match } = await server.status();
    await holdStill(server);
    // Once the caption is there, so is the word on the camera.
    await server.control("caption", { text: match });
    await expectText(page, ".caption", match);
    await page.locator(`[data-match="${match}"][data-air="live"]`).waitFor();
    const drawn = await drawnTick(page);
    await expectPicture(page, (tick) => tick > drawn);
  };
  await onMatch();

  await page.evaluate(() => Object.assign(window, { neverReloaded: true }));
  await server.stop();
  await expectText(page, ".slate", "Back in a moment");
  await server.start();
  await onMatch();
  await page.locator(".slate").waitFor({ state: "hidden" });
  assert.equal(await page.evaluate(() => window.neverReloaded), true);
});

test("an instant replay plays in slow motion, by a call, a key or itself, and returns to live", async (t) => {
  const server = await holdStill(await serveTrack(t));
  const prepare = filming({ label: ".clip-label" });
  const page = await (await launch(t)).open(`${server.url}/overlay/track`, { ...OBS, prepare });
  const onAir = (what) => filmUntil(page, ({ air }) => air === what);
  await expectPicture(page, (tick) => tick > 60);
  await until("2 s to have aired, by the server's clock", async () => (await server.tick()) > 120);

  const { message } = await server.control("replay", { seconds: 2, speed: 0.5 });
  const from = parseTime(/^Replaying (\S+)/.exec(message)[1], 24);
  const film = [(await onAir("replay")).pop(), ...(await onAir("live"))];
  const back = film.pop();
  // Until the replay's ticks have been fetched, the live match stays under the wipe.
  const earliest = Math.min(...film.map(({ tick }) => tick));
  const [first, last] = [film.find(({ tick }) => tick === earliest), film.at(-1)];
  assert.ok(Math.abs(first.tick - from) <= 3, `${message}, but it starts at tick ${first.tick}`);
  assert.ok(last.tick > first.tick && last.tick <= first.tick + 54, `it plays from ${first.tick} to ${last.tick}`);
  assert.ok(last.tick - first.tick <= (12 * (last.at - first.at)) / 1000 + 2, "at 12 ticks a second at most");
  assert.ok(back.tick > last.tick, "the live match has run on behind it");
  await expectPicture(page, (tick) => tick > back.tick);

  await page.keyboard.press("r");
  await onAir("replay");
  await page.keyboard.press("Escape");
  await onAir("live");

  await server.control("auto_replay", { on: true });
  await page.reload();
  await filmUntil(page, ({ label }) => /^ReplayNPC 001 began lap/.test(label));
  await onAir("live");
});

test("while hidden it keeps reading and stays silent, and it is current when shown", async (t) => {
  const server = withRoom(await serve(t, "bomber"), "bomber");
  let received = 0;
  const countTicks = (socket) => {
    const decoder = new Decoder();
    socket.on("framereceived", ({ payload }) => {
      if (typeof payload !== "string") received = decoder.push(payload).at(-1).tick;
    });
  };
  // OBS stops a hidden source's animation frames, and nothing else.
  const prepare = (page) =>
    page.on("websocket", countTicks).addInitScript(() => {
      const [request, start] = [requestAnimationFrame, AudioBufferSourceNode.prototype.start];
      Object.assign(window, { held: null, sounds: 0 });
      window.requestAnimationFrame = (callback) =>
        request((now) => (window.held ? window.held.push(callback) : callback(now)));
      AudioBufferSourceNode.prototype.start = function (...args) {
        window.sounds++;
        start.apply(this, args);
      };
    });
  const page = await (await launch(t)).open(`${server.url}/overlay/bomber?replays=off`, { ...OBS, prepare });
  await page.keyboard.press("a");
  await until("a sound", () => page.evaluate(() => window.sounds));
  await page.evaluate(() => Object.assign(window, { held: [], sounds: 0 }));
  const hiddenAt = await drawnTick(page);

  await server.control("step", { ticks: 500 });
  const newest = await server.tick();
  await until("the ticks to arrive", () => received === newest);
  await server.control("caption", { text: "<b>Still here</b>" });
  await expectText(page, ".caption", "<b>Still here</b>");
  assert.deepEqual([await drawnTick(page), await page.evaluate(() => window.sounds)], [hiddenAt, 0]);

  const shown = await page.evaluate(() => {
    for (const callback of window.held.splice(0)) callback(performance.now());
    return { tick: Number(document.querySelector("canvas").dataset.tick), sounds: window.sounds };
  });
  assert.ok(shown.tick >= newest - 60, `its first frame shows tick ${shown.tick}`);
  assert.equal(shown.sounds, 0);
});

test("between matches it shows the results, and a reel with what was marked", async (t) => {
  const server = await serveTrack(t, "results = 3600");
  await server.pauseAt(70);
  const prepare = filming({ winner: ".results h2", label: ".clip-label", tag: ".headline .tag" });
  const page = await (await launch(t)).open(`${server.url}/overlay/track?camera=field`, { ...OBS, prepare });
  await expectText(page, ".slate", "Paused");
  await server.control("mark", { label: "What a start" });
  await server.finishMatch();

  await filmUntil(page, ({ winner, tag }) => winner === "NPC 001 wins" && tag === "Final");
  await filmUntil(page, ({ label, tick }) => /^Highlights 1\/\dMarked: What a start/.test(label) && tick < 70);
  await server.control("set", { params: { duration: null } });
  await server.control("start");
  await filmUntil(page, ({ air, tag }) => air === "live" && tag === "Live");
});
