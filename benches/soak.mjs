// Short matches with joins, reloads and churning spectators, and one suspension. Fails unless memory, threads and
// descriptors stay flat and every replay verifies. Usage: node benches/soak.mjs [MINUTES]
import assert from "node:assert/strict";
import { appendFileSync, readdirSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import {
  BINARY,
  execute,
  GAMES,
  grandstand,
  inProject,
  megabytes,
  quantile,
  scratch,
  serving,
  table,
} from "./tools.mjs";

const WebSocket = createRequire(inProject("benches/peers/"))("ws");
const MINUTES = Number(process.argv[2] ?? 30);
const ROOMS = [...GAMES, "edited"];

/** @template T @param {T[]} choices */
const any = (choices) => choices[Math.floor(Math.random() * choices.length)];

/** A spectator, person or bot who stays for up to 20 s, and then leaves politely or not. @param {string} ws */
async function visit(ws) {
  const route = any(["watch", "watch", "watch", "watch", "play?name=Guest", "play?name=Bot&format=json"]);
  const socket = new WebSocket(`${ws}/api/rooms/${any(ROOMS)}/${route}`).on("error", () => {});
  for (let presses = Math.random() * 40; presses > 0; presses--) {
    await sleep(500);
    if (route !== "watch" && socket.readyState === WebSocket.OPEN)
      socket.send(JSON.stringify({ hold: [any(["left", "right"])] }));
  }
  if (Math.random() < 0.5) socket.close(1000);
  else socket.terminate();
}

/** How many ticks a room plays across a suspension of 5 s and the half second after it. @param {number} pid @param {string} http */
async function ticksAcrossSuspension(pid, http) {
  const read = async () => (await fetch(`${http}/api/rooms/bomber`)).json();
  let before = await read();
  for (; before.phase !== "playing" || before.tick > 100; before = await read()) await sleep(200);
  process.kill(pid, "SIGSTOP");
  await sleep(5000);
  process.kill(pid, "SIGCONT");
  await sleep(500);
  const after = await read();
  assert.equal(after.match, before.match);
  return after.tick - before.tick;
}

await grandstand("new edited --from bomber");
const samples = await serving(`${ROOMS.join(" ")} --set duration=15`, { port: 17880 }, async ({ pid, http, ws }) => {
  const taken = [];
  assert.ok((await ticksAcrossSuspension(pid, http)) < 48, "the room raced through the ticks that it missed");
  for (let second = 1; second <= MINUTES * 60; second++) {
    for (let visitor = 0; visitor < 5; visitor++) visit(ws);
    if (second % 7 === 0) appendFileSync(join(scratch, "scripts/edited/rules.lua"), `-- ${second}\n`);
    if (second % 11 === 0) {
      const { replays } = await (await fetch(`${http}/api/replays`)).json();
      if (replays.length > 0) await (await fetch(`${http}/api/matches/${any(replays).id}/segments/1`)).arrayBuffer();
    }
    await sleep(1000);
    const count = (/** @type {string} */ folder) => readdirSync(`/proc/${pid}/${folder}`).length;
    taken.push({ MB: megabytes(pid, "VmRSS"), threads: count("task"), descriptors: count("fd") });
  }
  return taken;
});

const fifths = [0, 1, 2, 3, 4].map((fifth) => {
  const part = samples.slice((fifth * samples.length) / 5, ((fifth + 1) * samples.length) / 5);
  const median = (/** @type {string} */ name) => [
    name,
    quantile(
      part.map((sample) => sample[name]),
      0.5,
    ),
  ];
  return { "until minute": ((fifth + 1) * MINUTES) / 5, ...Object.fromEntries(Object.keys(part[0]).map(median)) };
});
table("Soak, medians", fifths);
const folder = join(
  scratch,
  readdirSync(scratch).find((name) => name.startsWith("replays-")),
);
const files = readdirSync(folder).filter((name) => name.endsWith(".gsr"));
await execute([BINARY, "verify", ...files], { cwd: folder });
console.log(`\nAll ${files.length} replays verify.`);
for (const name of ["MB", "threads", "descriptors"])
  assert.ok(fifths[4][name] <= 1.15 * fifths[2][name], `${name} grew`);
