// What a room's host pays for spectators at a relay. Needs Linux, two cores and nats-server. Prints JSON rows.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readdirSync, readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { measure } from "./peers/load.mjs";
import { BINARY, scratch } from "./tools.mjs";

const [NATS, HOST, RELAY] = [17880, 17881, 17882];
const SECONDS = 10;
const children = [];

/** @param {number} core @param {string} program @param {string} line */
function start(core, program, line) {
  const child = spawn("taskset", ["-c", `${core}`, program, ...line.split(" ")], { cwd: scratch, stdio: "ignore" });
  children.push({ child, exited: once(child, "exit") });
  return child.pid;
}

/** @param {number} core @param {number} port @param {string} line */
function node(core, port, line) {
  const options = `--nats nats://127.0.0.1:${NATS} --listen 127.0.0.1:${port} --replays replays-${port}`;
  return start(core, BINARY, `serve ${line} ${options}`);
}

/** The scheduler's count, which is finer than the 10 ms steps of /proc/PID/stat. @param {number} pid */
function cpuMs(pid) {
  const ofThread = (thread) => Number.parseInt(readFileSync(`/proc/${pid}/task/${thread}/schedstat`, "latin1"), 10);
  return readdirSync(`/proc/${pid}/task`).reduce((sum, thread) => sum + ofThread(thread) / 1e6, 0);
}

try {
  const nats = start(1, "nats-server", `-js -sd nats -a 127.0.0.1 -p ${NATS}`);
  const host = node(0, HOST, "snake --set duration=600");
  const relay = node(1, RELAY, "--relay");
  for (let tries = 0; !(await fetch(`http://127.0.0.1:${RELAY}/api/rooms/snake`).catch(() => null))?.ok; tries++) {
    if (tries === 100) throw new Error("the cluster did not start");
    await sleep(200);
  }
  // Snakes take this long to reach their usual length.
  await sleep(20_000);

  const samples = [];
  const sampler = setInterval(() => samples.push({ at: Date.now(), host: cpuMs(host), nats: cpuMs(nats) }), 100);
  sampler.unref();
  const rows = [];
  for (const spectators of [1, 1000, 3000]) {
    const url = `ws://127.0.0.1:${RELAY}/api/rooms/snake/watch`;
    const load = await measure({ url, pid: relay, spectators, seconds: SECONDS, idleSeconds: 1 });
    const during = samples.filter(({ at }) => at >= load.window[0] && at <= load.window[1]);
    const rate = (name) => (1000 * (during.at(-1)[name] - during[0][name])) / (during.at(-1).at - during[0].at);
    rows.push({
      "spectators at the relay": spectators,
      dropped: load.dropped,
      "host CPU, ms/s": rate("host"),
      "NATS CPU, ms/s": rate("nats"),
      "relay CPU, ms/s": load.serverCpuPercent * 10,
      "bytes/s a spectator": load.bytesPerSpectatorSecond,
    });
  }
  clearInterval(sampler);
  console.log(JSON.stringify(rows));
} finally {
  for (const { child, exited } of children.reverse()) {
    child.kill();
    await exited;
  }
}
