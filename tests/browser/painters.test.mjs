// Drawing exists twice. This holds the browser's decoder and painter to the picture that `export` makes in Rust.

import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { test } from "node:test";
import { grandstand, launch, serve, TOKEN, temporaryFolder } from "./harness.mjs";

const GALLERY = "tests/fixtures/gallery";
const [WIDTH, HEIGHT] = [640, 480];

/** In the page: the canvas of one moment of a match, and a way to compare it with a PNG. */
async function install({ width, height }) {
  const { Decoder, loadAssets, Painter, segmentOf, Timeline } = await import("/static/draw/index.js");
  const canvas = document.body.appendChild(document.createElement("canvas"));
  Object.assign(canvas.style, { position: "fixed", width: `${width}px`, height: `${height}px` });
  const painter = new Painter(canvas);

  const pixelsOf = (image, shrink) => {
    const context = new OffscreenCanvas(width / shrink, height / shrink).getContext("2d");
    Object.assign(context, { fillStyle: "#080b17", imageSmoothingQuality: "high" }).fillRect(0, 0, width, height);
    context.drawImage(image, 0, 0, width / shrink, height / shrink);
    return context.getImageData(0, 0, width / shrink, height / shrink).data;
  };

  window.paint = async (id, tick, options) => {
    const base = `/api/matches/${id}`;
    const { tick_rate } = await (await fetch(base)).json();
    const bytes = await (await fetch(`${base}/segments/${segmentOf(tick, tick_rate)}`)).arrayBuffer();
    const timeline = new Timeline();
    timeline.add(new Decoder().push(new Uint8Array(bytes)));
    const moment = timeline.at(tick);
    painter.paint(moment, await loadAssets(`${base}/assets/${moment.frame.assets}`), options);
    return canvas.toDataURL();
  };

  /** How many pixels plainly differ. Both pictures are shrunk first, which forgives their anti-aliasing. */
  window.differing = async (...urls) => {
    const images = urls.map((src) => Object.assign(new Image(), { src }));
    await Promise.all(images.map((image) => image.decode()));
    const [a, b] = images.map((image) => pixelsOf(image, 4));
    let count = 0;
    for (let at = 0; at < a.length; at += 4) {
      if ([0, 1, 2].some((channel) => Math.abs(a[at + channel] - b[at + channel]) > 48)) count++;
    }
    return count;
  };
}

test("the browser's painter", async (t) => {
  const [server, folder] = [await serve(t, GALLERY), await temporaryFolder(t)];
  const page = await (await launch(t)).open(`${server.url}/replay/none`);
  // A page that has the font, and nothing of its own to draw.
  await page.locator(".failure").waitFor();
  await page.evaluate(install, { width: WIDTH, height: HEIGHT });
  const paint = (id, tick, options) => page.evaluate((all) => window.paint(...all), [id, tick, options]);
  const differing = (...urls) => page.evaluate((all) => window.differing(...all), urls);

  let files = 0;
  const record = async (...args) => {
    const file = join(folder, `${files++}.gsr`);
    await grandstand("run", ...args, "--seed", "1", "--ticks", "600", "-o", file);
    const upload = { method: "POST", headers: { authorization: `Bearer ${TOKEN}` }, body: await readFile(file) };
    return { file, ...(await (await fetch(`${server.url}/api/replays`, upload)).json()) };
  };
  const exported = async (file, tick, camera) => {
    const png = join(folder, `${files++}.png`);
    const view = [typeof camera === "number" ? "--follow" : "--camera", `${camera}`];
    await grandstand("export", file, "-o", png, "--at", `${tick}t`, "--size", `${WIDTH}x${HEIGHT}`, "--bare", ...view);
    return `data:image/png;base64,${await readFile(png, "base64")}`;
  };

  for (const [game, tick, cameras] of [
    [[GALLERY], 97, ["field", 1, 2, "director"]],
    [[GALLERY, "--set", "deep=true"], 97, ["field", 1, "director"]],
    [["bomber"], 460, ["field"]],
    [["pengo"], 460, ["director"]],
    [["panic"], 460, ["field"]],
    [["snake"], 460, [3]],
    [["spacewar"], 460, [2]],
  ]) {
    await t.test(`draws ${game.join(" ")} as Rust does`, async () => {
      const { file, id } = await record(...game);
      for (const camera of cameras) {
        const rust = await exported(file, tick, camera);
        const options = { camera, you: typeof camera === "number" ? camera : null };
        const [same, other] = [await paint(id, tick, options), await paint(id, tick - 20, options)];
        const [apart, fromAnother] = [await differing(rust, same), await differing(rust, other)];
        t.diagnostic(`camera ${camera}: ${apart} pixels differ, and ${fromAnother} from another tick`);
        assert.ok(apart <= 20 && apart * 4 < fromAnother, `camera ${camera}: ${apart} pixels differ`);
      }
    });
  }

  await t.test("gives up on a view that has too much to draw, as Rust does", async () => {
    const { file, id } = await record("tests/browser/games/overdrawn");
    const apart = await differing(await exported(file, 1, "field"), await paint(id, 1));
    assert.ok(apart <= 20, `${apart} pixels differ`);
  });

  await t.test("glides between ticks, marks the viewer's figure, and can hold still", async () => {
    const { id } = await record(GALLERY);
    const [start, end] = [await paint(id, 92), await paint(id, 93)];
    const left = [];
    for (const tick of [92.1, 92.5, 92.9999]) left.push(await differing(await paint(id, tick), end));
    assert.ok(left[0] > left[1] && left[1] > 50 && left[2] < 3, `${left}`);
    assert.ok((await differing(end, await paint(id, 93, { you: 2 }))) > 3);
    const calm = [await paint(id, 92, { reducedMotion: true }), await paint(id, 93, { reducedMotion: true })];
    assert.ok((await differing(...calm)) < (await differing(start, end)) / 2);
  });

  await t.test("plays the sound that a frame starts, once", async () => {
    const { id } = await record(GALLERY);
    await page.mouse.click(1, 1);
    const lengths = await page.evaluate(async (base) => {
      const { Decoder, loadAssets, Speaker } = await import("/static/draw/index.js");
      const frames = new Decoder().push(new Uint8Array(await (await fetch(`${base}/segments/0`)).arrayBuffer()));
      const [assets, speaker, started] = [await loadAssets(`${base}/assets/${frames[0].assets}`), new Speaker(), []];
      AudioBufferSourceNode.prototype.start = function () {
        started.push(this.buffer.duration.toFixed(2));
      };
      speaker.unlock();
      // Sounds are fetched at the first play.
      for (let tries = 0; started.length === 0 && tries < 1000; tries++) {
        await new Promise((resolve) => setTimeout(resolve, 50));
        speaker.play(frames.slice(25, 35), assets, null);
      }
      speaker.play(frames.slice(31, 60), assets, null);
      return started;
    }, `/api/matches/${id}`);
    assert.deepEqual(lengths, ["0.30"]);
  });
});
