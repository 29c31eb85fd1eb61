// A server under way: a player's latency, hot reload, and many rooms.
import { once } from "node:events";
import { appendFileSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { Decoder } from "../../src/web/draw/index.js";
import { Spectator } from "../peers/spectator.mjs";
import {
  ask,
  figure,
  GAMES,
  grandstand,
  inProject,
  lateAtMost,
  lateness,
  megabytes,
  quantile,
  scratch,
  serving,
  table,
  webSocket,
} from "../tools.mjs";

/** Connects a spectator to each URL, fifty at a time. @param {string[]} urls */
async function crowd(urls) {
  const tally = { bytes: 0, messages: 0, addGap() {} };
  const spectators = [];
  for (let at = 0; at < urls.length; at += 50) {
    spectators.push(...urls.slice(at, at + 50).map((url) => new Spectator(new URL(url), tally)));
    await Promise.all([sleep(25), ...spectators.slice(at).map((spectator) => spectator.started)]);
  }
  return () => {
    const dropped = spectators.filter((spectator) => spectator.closed).length;
    for (const spectator of spectators) spectator.close();
    if (dropped > 0) throw new Error(`${dropped} spectators were dropped: ${tally.firstError}`);
  };
}

/** From a key's message to the arrival of the frame that shows it, in a game that scores a point a press. */
function latency() {
  return serving(inProject("benches/games/echo"), {}, async ({ ws }) => {
    const leave = await crowd(Array(1000).fill(`${ws}/api/rooms/echo/watch`));
    const [socket, decoder, delays] = [webSocket(`${ws}/api/rooms/echo/play?name=Bench`), new Decoder(), []];
    let score = 0;
    socket.on("message", (bytes, binary) => {
      for (const frame of binary ? decoder.push(bytes) : []) {
        if (frame.scores[0] > score) socket.emit("shown");
        score = frame.scores[0];
      }
    });
    await once(socket, "open");
    await sleep(1000);
    for (let press = 0; press < 400; press++) {
      const sent = performance.now();
      socket.send('{"hold":["action"]}');
      await once(socket, "shown", { signal: AbortSignal.timeout(5000) });
      delays.push(performance.now() - sent);
      socket.send('{"hold":[]}');
      await sleep(30 + Math.random() * 17);
    }
    socket.close();
    leave();
    return `p50 ${figure(quantile(delays, 0.5))} ms, p99 ${figure(quantile(delays, 0.99))} ms`;
  });
}

/** From saving bomber's rules to the room's state showing that the new ones ran. */
async function reload() {
  await grandstand("new edited --from bomber");
  const rules = join(scratch, "scripts/edited/rules.lua");
  const original = readFileSync(rules, "utf8");
  return serving("edited", {}, async ({ http }) => {
    const state = async () => (await ask(`${http}/api/rooms/edited/state`)).json().state;
    const delays = [];
    for (let save = 1; save <= 20; save++) {
      await sleep(300);
      const saved = performance.now();
      writeFileSync(
        rules,
        original.replace(/return Game\s*$/, `function Game.reload(state) state.save = ${save} end return Game`),
      );
      while ((await state()).save !== save && performance.now() - saved < 5000) await sleep(2);
      delays.push(performance.now() - saved);
    }
    return `median ${figure(quantile(delays, 0.5))} ms, slowest ${figure(quantile(delays, 1))} ms`;
  });
}

/** Until a server with every game answers. */
async function startUp() {
  const times = [];
  while (times.length < 5) times.push(await serving(GAMES.join(" "), {}, async ({ startMs }) => startMs));
  return `${figure(quantile(times, 0.5))} ms`;
}

function rooms() {
  const names = Array.from({ length: 500 }, (_, index) => `room${index}`);
  for (const name of names) appendFileSync(join(scratch, "rooms.toml"), `[rooms.${name}]\ngame = "bomber"\n`);
  return serving("--config rooms.toml", {}, async ({ pid, http, ws, startMs }) => {
    const leave = await crowd(names.flatMap((name) => Array(10).fill(`${ws}/api/rooms/${name}/watch`)));
    await sleep(3000);
    const before = await lateness(http);
    await sleep(20_000);
    const [after, each] = [await lateness(http), megabytes(pid, "VmRSS") / names.length];
    leave();
    const late = `p99 lateness under ${lateAtMost(before, after, 0.99)} ms`;
    return `${late}, ${figure(each)} MB a room, ${figure(startMs / 1000)} s to start`;
  });
}

export async function live() {
  table("Live", [
    { work: "starting `serve` with five games, to its first answer", measured: await startUp() },
    { work: "key down to its frame, at 60 ticks/s with 1,000 spectators", measured: await latency() },
    { work: "saving a file to its effect in bomber", measured: await reload() },
    { work: "500 rooms of bomber with 10 spectators each", measured: await rooms() },
  ]);
}
