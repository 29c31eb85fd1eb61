// What every browser test shares: a real server in a temporary folder, a real Chromium, and ways to read a canvas.

import assert from "node:assert/strict";
import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { mkdir, mkdtemp, rm } from "node:fs/promises";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { delimiter, join, resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { chromium } from "playwright-core";

export const REPO = fileURLToPath(new URL("../..", import.meta.url));
export const BINARY = resolve(process.env.GRANDSTAND ?? join(REPO, "target/debug/grandstand"));
export const TOKEN = "browser-test-token";
export const PHONE = { viewport: { width: 390, height: 844 }, deviceScaleFactor: 2, hasTouch: true, isMobile: true };

/** Generous, because it only bounds a failure. */
const PATIENCE = 60_000;

/** Polls until `probe` gives something truthy, and returns that. */
export async function until(what, probe) {
  const deadline = Date.now() + PATIENCE;
  while (Date.now() < deadline) {
    const value = await probe();
    if (value) return value;
    await sleep(50);
  }
  assert.fail(`gave up waiting for ${what}`);
}

/** Runs a command with `--json`, and returns what it printed. */
export async function grandstand(...args) {
  const { stdout } = await promisify(execFile)(BINARY, [...args, "--json"], { cwd: REPO, maxBuffer: 1 << 28 });
  return JSON.parse(stdout);
}

/** A new folder, removed when the test `t` ends. */
export async function temporaryFolder(t) {
  const folder = await mkdtemp(join(tmpdir(), "grandstand-"));
  t.after(() => rm(folder, { recursive: true, force: true, maxRetries: 10 }));
  return folder;
}

async function freePort() {
  const probe = createServer().listen(0, "127.0.0.1");
  await once(probe, "listening");
  const { port } = probe.address();
  await promisify(probe.close.bind(probe))();
  return port;
}

/** Runs `grandstand serve ...args` on loopback until the test `t` ends. `stop` and `start` keep its port and replays. */
export async function serve(t, ...args) {
  let child;
  const stop = async () => {
    if (!child || child.exitCode !== null || child.signalCode !== null) return;
    child.kill("SIGTERM");
    await once(child, "exit");
  };
  t.after(stop);
  const replays = join(await temporaryFolder(t), "replays");
  await mkdir(replays);
  const address = `127.0.0.1:${await freePort()}`;
  const url = `http://${address}`;

  const start = async () => {
    let log = "";
    const options = ["--listen", address, "--replays", replays, "--token", TOKEN];
    child = spawn(BINARY, ["serve", ...args, ...options], { cwd: REPO });
    for (const stream of [child.stdout, child.stderr]) stream.on("data", (text) => (log += text));
    await once(child, "spawn");
    await until("the server to answer", () => {
      assert.equal(child.exitCode, null, `the server ended:\n${log}`);
      return fetch(`${url}/healthz`).then(
        (response) => response.ok,
        () => false,
      );
    });
  };

  /** GETs `path`, or POSTs `body` to it, with the token. Returns the JSON answer, if there is one. */
  const api = async (path, body, method = body ? "POST" : "GET") => {
    const headers = { authorization: `Bearer ${TOKEN}`, "content-type": "application/json" };
    const response = await fetch(url + path, { method, headers, body: JSON.stringify(body) });
    const text = await response.text();
    assert.ok(response.ok, `${method} ${path}: ${response.status} ${text}`);
    return text ? JSON.parse(text) : undefined;
  };

  await start();
  return { url, replays, api, start, stop };
}

function findChromium() {
  const names = ["chromium", "chromium-browser", "google-chrome", "chrome.exe"];
  const onPath = process.env.PATH.split(delimiter).flatMap((folder) => names.map((name) => join(folder, name)));
  return process.env.CHROMIUM ?? onPath.find(existsSync) ?? assert.fail("put chromium on PATH, or set CHROMIUM");
}

/**
 * Starts Chromium until the test `t` ends. Each page from `open` is a browser of its own, with its own storage.
 * An uncaught error or a breach of the Content-Security-Policy in any page fails the test.
 */
export async function launch(t) {
  const args = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"];
  const browser = await chromium.launch({ executablePath: findChromium(), args });
  const faults = [];
  t.after(async () => {
    await browser.close();
    assert.deepEqual(faults, []);
  });

  /** `options` are Playwright's for a context; `prepare(page)` runs before the page loads. */
  const open = async (url, { prepare, ...options } = {}) => {
    const context = await browser.newContext({ viewport: { width: 1100, height: 680 }, ...options });
    context.setDefaultTimeout(PATIENCE);
    const page = await context.newPage();
    page.on("pageerror", (error) => faults.push(`${page.url()}: ${error.stack}`));
    page.on("console", (message) => /Content.Security.Policy/.test(message.text()) && faults.push(message.text()));
    await prepare?.(page);
    await page.goto(url);
    return page;
  };
  return { open };
}

/** What a canvas shows, shrunk to `size` × `size`: RGBA `pixels`, and the number of distinct `colors`. */
export function picture(page, selector = ".stage canvas", size = 96) {
  return page
    .locator(selector)
    .first()
    .evaluate((canvas, size) => {
      const context = new OffscreenCanvas(size, size).getContext("2d");
      if (canvas.width && canvas.height) context.drawImage(canvas, 0, 0, size, size);
      const { data } = context.getImageData(0, 0, size, size);
      return { pixels: Array.from(data), colors: new Set(new Uint32Array(data.buffer)).size };
    }, size);
}

/** The share of pixels, from 0 to 1, in which two pictures visibly differ. */
export function difference(a, b) {
  let count = 0;
  for (let at = 0; at < a.pixels.length; at += 4) {
    if ([0, 1, 2, 3].some((channel) => Math.abs(a.pixels[at + channel] - b.pixels[at + channel]) > 16)) count++;
  }
  return count / (a.pixels.length / 4);
}

/** The tick that a stage has drawn, or NaN before its first picture. */
export async function drawnTick(page, selector = ".stage canvas") {
  return Number((await page.locator(selector).first().getAttribute("data-tick")) ?? Number.NaN);
}
