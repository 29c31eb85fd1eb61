// The overlay, as OBS would run it.

import assert from "node:assert/strict";
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { drawnTick, launch, serve, TOKEN, temporaryFolder, until } from "./harness.mjs";
import { expectPicture, expectText, TRACK } from "./track.mjs";

const OBS = { viewport: { width: 800, height: 600 } };

/** A server whose room is `ticks` into its match, and replays nothing by itself. */
async function serveTrack(t, ticks = 0) {
  const server = await serve(t, TRACK);
  const control = (name, fields = {}) => server.api(`/api/rooms/track/${name}`, fields);
  await control("auto_replay", { on: false });
  await control("camera", { mode: "field" });
  if (ticks) await control("step", { ticks });
  await control("resume");
  return { ...server, control };
}

const onAir = (page, what) => page.locator(`.overlay[data-air="${what}"]`).waitFor();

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
  const server = await serveTrack(t);
  // Without animations, parts are in their places at once.
  const page = await (await launch(t)).open(`${server.url}/overlay/track`, { ...OBS, reducedMotion: "reduce" });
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
  await expectText(page, ".toast", "There is no option “them”");
  await expectText(page, ".scoreboard", "NPC 002");
  assert.equal(await page.locator("canvas, .join").count(), 0);
});

test("the local file waits for the server, and the overlay outlasts a restart", async (t) => {
  const server = await serveTrack(t);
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
    const { match } = await server.api("/api/rooms/track");
    await server.control("camera", { mode: "field" });
    await page.locator(`[data-match="${match}"]`).waitFor();
    await expectPicture(page, (tick) => tick > 5);
  };
  await onMatch();

  await page.evaluate(() => Object.assign(window, { neverReloaded: true }));
  await server.stop();
  await expectText(page, ".slate", "Back in a moment");
  await server.start();
  await onMatch();
  assert.equal(await page.locator(".slate").textContent(), "");
  assert.equal(await page.evaluate(() => window.neverReloaded), true);
});

test("an instant replay plays in slow motion, by a call, a key or itself, and returns to live", async (t) => {
  const server = await serveTrack(t, 200);
  const page = await (await launch(t)).open(`${server.url}/overlay/track`, OBS);
  // The server takes the overlay to be 2.5 s behind by the clock, which the steps above did not move.
  const { tick_rate: rate } = await server.api("/api/rooms/track");
  await until("3 s of play", async () => (await server.api("/api/rooms/track")).tick > 220 + 3 * rate);
  const before = await expectPicture(page, (tick) => tick > 150);

  await server.control("replay", { seconds: 2, speed: 0.5 });
  const { replay } = (await server.api("/api/rooms/track")).show;
  await onAir(page, "replay");
  await expectPicture(page, (tick) => tick > replay.from && tick < replay.to);
  // The live match in the corner is the clock to measure the replay's speed by.
  const ticks = () => page.locator("canvas").evaluateAll((all) => all.map((canvas) => Number(canvas.dataset.tick)));
  const start = await ticks();
  const later = await until("the replay to move", async () => {
    const now = await ticks();
    return now[0] >= start[0] + 10 && now;
  });
  assert.ok(later[1] - start[1] > 1.5 * (later[0] - start[0]), `from ${start} to ${later}`);
  await onAir(page, "live");
  assert.ok((await expectPicture(page, (tick) => tick > replay.to)) > before + 48);

  await page.keyboard.press("r");
  await onAir(page, "replay");
  await page.keyboard.press("Escape");
  await onAir(page, "live");

  await server.control("auto_replay", { on: true });
  await page.reload();
  await expectText(page, ".clip-label", /ReplayNPC 001 began lap/);
  await onAir(page, "live");
});

test("while hidden it keeps reading and stays silent, and it is current when shown", async (t) => {
  const server = await serve(t, "bomber");
  // OBS stops a hidden source's animation frames, and nothing else.
  const prepare = (page) =>
    page.addInitScript(() => {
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

  await server.api("/api/rooms/bomber/speed", { speed: 8 });
  await until("the match to run on", async () => (await server.api("/api/rooms/bomber")).tick > hiddenAt + 500);
  await server.api("/api/rooms/bomber/speed", { speed: 1 });
  await server.api("/api/rooms/bomber/caption", { text: "<b>Still here</b>" });
  await expectText(page, ".caption", "<b>Still here</b>");
  assert.deepEqual([await drawnTick(page), await page.evaluate(() => window.sounds)], [hiddenAt, 0]);

  const shown = await page.evaluate(() => {
    for (const callback of window.held.splice(0)) callback(performance.now());
    return { tick: Number(document.querySelector("canvas").dataset.tick), sounds: window.sounds };
  });
  assert.ok(shown.tick > hiddenAt + 400, `its first frame shows tick ${shown.tick}`);
  assert.equal(shown.sounds, 0);
});

test("between matches it shows the results, and a reel with what was marked", async (t) => {
  const config = join(await temporaryFolder(t), "grandstand.toml");
  await writeFile(config, `[rooms.track]\ngame = ${JSON.stringify(TRACK)}\nresults = 60\n`);
  const server = await serve(t, "--config", config);
  const control = (name, fields = {}) => server.api(`/api/rooms/track/${name}`, fields);
  const page = await (await launch(t)).open(`${server.url}/overlay/track?camera=field`, OBS);
  await expectPicture(page, (tick) => tick > 12);
  await control("mark", { label: "What a start" });
  await control("step", { ticks: 300 });
  await control("set", { params: { duration: 10 } });
  await control("resume");

  await expectText(page, ".results h2", "NPC 001 wins");
  await expectText(page, ".clip-label", /Highlights 1\/\dMarked: What a start/);
  await expectPicture(page, (tick) => tick < 100);
  await expectText(page, ".headline .tag", "Final");
  await control("start");
  await onAir(page, "live");
  await expectText(page, ".headline .tag", "Live");
});
