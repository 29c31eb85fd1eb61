// A stream sniper's view of a delayed room: the overlay, and every route that a browser without the token can ask.

import assert from "node:assert/strict";
import { test } from "node:test";
import { drawnTick, expectText, launch, until } from "./harness.mjs";
import { expectPicture, serveTrack } from "./track.mjs";

/** Runs in the page. What each path answers, and the newest tick in what it and a new socket send. */
async function snoop(paths) {
  const { Decoder } = await import("/static/draw/index.js");
  const newest = (bytes) => Math.max(...new Decoder().push(new Uint8Array(bytes)).map((frame) => frame.tick));
  const answers = await Promise.all(
    paths.map(async (path) => {
      const response = await fetch(path);
      const { ok } = response;
      if (ok && path.includes("/segments/"))
        return { path, ok, text: `{"tick":${newest(await response.arrayBuffer())}}` };
      return { path, ok, text: await response.text() };
    }),
  );
  const socket = new WebSocket(`ws://${location.host}/api/rooms/track/watch`);
  socket.binaryType = "arraybuffer";
  const heard = new Map();
  await new Promise((resolve) => {
    socket.onmessage = ({ data }) => {
      if (typeof data !== "string") heard.set("feed", heard.get("feed") ?? `{"tick":${newest(data)}}`);
      else if (JSON.parse(data).type === "status") heard.set("status", data);
      if (heard.size === 2) resolve();
    };
  });
  socket.close();
  return [...answers, ...[...heard].map(([path, text]) => ({ path, ok: true, text }))];
}

/** Says whether every question was asked within the delay. If not, the answers prove nothing. */
async function snipe(t, delay) {
  // Held, so that no earlier match leaves a replay with results in it.
  const server = await serveTrack(t, `delay = ${delay}\nhold = true`);
  await server.pauseAt(24);
  const { match } = await server.status();
  const page = await (await launch(t)).open(`${server.url}/overlay/track?camera=field&replays=off`);
  await page.locator(`[data-match="${match}"]`).waitFor();
  await expectPicture(page, 24);
  const { paths: routes } = await server.api("/api/openapi.json");

  // The secrets: a leap forward that scores 25 points, the match's end, and the next match.
  const secretsBegan = performance.now();
  for (let leap = 0; leap < 3; leap++) await server.control("step", { ticks: 1000 });
  await server.control("restart");
  const { match: next } = await server.api("/api/rooms/track/state");
  assert.notEqual(next, match);

  const values = { room: ["track"], game: ["track"], id: [match, next], n: [0, 10, 31] };
  const expand = (path) => {
    const [slot, name] = /\{\*?(\w+)\}/.exec(path) ?? [];
    return slot ? (values[name] ?? ["0"]).flatMap((value) => expand(path.replace(slot, value))) : [path];
  };
  const paths = Object.keys(routes)
    .filter((path) => routes[path].get)
    .flatMap(expand);
  const answers = await page.evaluate(snoop, paths);
  const drawn = await drawnTick(page);
  if (performance.now() - secretsBegan >= delay * 1000) return false;

  assert.equal(drawn, 24);
  for (const { path, ok, text } of answers.filter(({ path }) => !path.includes("openapi"))) {
    if ((path.startsWith("/api/") && path.includes(next)) || /replays\/|highlights|segments\/[1-9]/.test(path))
      assert.ok(!ok, path);
    if (!ok) continue;
    assert.ok(!text.includes(next), `${path} names the next match`);
    assert.doesNotMatch(text, /"ticks?":\d{4}|"score":[1-9]\d|"rank"|lap 2\d/, path);
    assert.doesNotMatch(text, /^\w*ticks_total\S* \d{4}/m, path);
  }
  const answered = answers.filter(({ ok }) => ok).map(({ path }) => path);
  for (const path of ["/api/rooms", "/api/replays", `/api/matches/${match}/segments/0`, "feed", "status"]) {
    assert.ok(answered.includes(path), `${path} gave no answer to judge`);
  }

  const download = () => fetch(`${server.url}/api/replays/${match}`).then((response) => response.ok);
  await until("the replay to be public", download);
  assert.ok(performance.now() - secretsBegan >= delay * 1000);
  await page.locator(`[data-match="${next}"]`).waitFor();
  const about = await (await fetch(`${server.url}/api/matches/${match}`)).json();
  assert.equal(about.ticks, 3024);
  await expectText(page, ".headline .tag", "Live");
  return true;
}

test("no route gives away the last seconds of a delayed room, and its match airs to the end", async (t) => {
  // A slow machine needs a longer delay to ask everything within it.
  for (const delay of [4, 15, 45]) if (await snipe(t, delay)) return;
  assert.fail("no delay was long enough to ask within");
});
