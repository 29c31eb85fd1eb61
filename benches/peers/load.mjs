// Connects spectators to a server on this machine (Linux), and prints what they cost it as one JSON line.
import { execFileSync } from "node:child_process";
import { readFileSync, realpathSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { OPCODE, Spectator } from "./spectator.mjs";

const USAGE = `usage: node load.mjs --url ws://127.0.0.1:PORT/PATH --pid PID
  [--join plain|socketio|colyseus] [--spectators 100] [--seconds 15] [--idle-seconds 5]`;
const JOINS_AT_ONCE = 50;
const RAMP_LIMIT_MS = 30_000;
const SETTLE_MS = 2000;
const RSS_LIMIT_KIB = 4 * 1024 * 1024; // a server that queues without bound ends the run early
const CLOCK_TICKS = Number(execFileSync("getconf", ["CLK_TCK"]));

/** How to join each kind of server: the URL to upgrade, and the answers that its protocol expects. */
const JOINS = {
  plain: { locate: (url) => url },
  socketio: {
    locate: (url) => new URL("/socket.io/?EIO=4&transport=websocket", url),
    reply(spectator, firstByte) {
      if (firstByte === 0x30) spectator.send(OPCODE.text, "40"); // "0" open: enter the default namespace
      if (firstByte === 0x32) spectator.send(OPCODE.text, "3"); // "2" ping: pong
    },
  },
  colyseus: {
    async locate(url) {
      const response = await fetch(`http://127.0.0.1:${url.port}/matchmake/join/snake`, {
        method: "POST",
        headers: { "content-type": "application/json" },
        body: "{}",
        signal: AbortSignal.timeout(10_000),
      });
      if (!response.ok) throw new Error(`matchmaking answered ${response.status}`);
      const seat = await response.json();
      return new URL(`/${seat.processId}/${seat.roomId}?sessionId=${seat.sessionId}`, url);
    },
    reply(spectator, firstByte) {
      if (firstByte === 10) spectator.send(OPCODE.binary, [10]); // acknowledge JOIN_ROOM
    },
  },
};

/** Totals over all spectators. Gaps go into 0.1 ms buckets, up to 30 s. */
class Tally {
  bytes = 0;
  messages = 0;
  firstError;
  #gaps = new Uint32Array(300_000);

  reset() {
    this.bytes = this.messages = 0;
    this.#gaps.fill(0);
  }

  addGap(ms) {
    this.#gaps[Math.min(Math.round(ms * 10), this.#gaps.length - 1)]++;
  }

  gapQuantile(quantile) {
    let left = quantile * this.#gaps.reduce((sum, count) => sum + count);
    const reached = (count) => {
      left -= count;
      return left <= 0;
    };
    return left > 0 ? this.#gaps.findIndex(reached) / 10 : null;
  }
}

/** User plus system time of all of a process's threads. */
function cpuMs(pid) {
  const stat = readFileSync(`/proc/${pid}/stat`, "latin1");
  const fields = stat.slice(stat.lastIndexOf(")") + 2).split(" ");
  return ((Number(fields[11]) + Number(fields[12])) * 1000) / CLOCK_TICKS;
}

function rssKiB(pid) {
  const match = /VmRSS:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, "latin1"));
  if (!match) throw new Error(`process ${pid} has exited`);
  return Number(match[1]);
}

/** Watches the server for a while. CPU figures are in ms per second. */
async function watch(pid, seconds) {
  const [from, server, client] = [Date.now(), cpuMs(pid), cpuMs("self")];
  const end = from + seconds * 1000;
  do await sleep(Math.min(500, Math.max(1, end - Date.now())));
  while (Date.now() < end && rssKiB(pid) < RSS_LIMIT_KIB);
  const to = Date.now();
  const elapsed = (to - from) / 1000;
  return {
    from,
    to,
    elapsed,
    serverCpu: (cpuMs(pid) - server) / elapsed,
    clientCpu: (cpuMs("self") - client) / elapsed,
    rss: rssKiB(pid),
  };
}

/** Adds spectators to `crowd` in batches; each batch waits for its first messages, but not for long. */
async function ramp(crowd, count, url, join, tally) {
  const deadline = Date.now() + RAMP_LIMIT_MS;
  const joinOne = async () => {
    try {
      const spectator = new Spectator(await join.locate(url), tally, join.reply);
      crowd.push(spectator);
      await Promise.race([spectator.started, sleep(1000)]);
    } catch (error) {
      tally.firstError ??= error.message;
    }
  };
  for (let asked = 0; asked < count && Date.now() < deadline; asked += JOINS_AT_ONCE) {
    await Promise.all([sleep(25), ...Array.from({ length: Math.min(JOINS_AT_ONCE, count - asked) }, joinOne)]);
  }
  if (crowd.length < count) tally.firstError ??= "the ramp ran out of time";
}

const round = (value) => Number(value.toPrecision(4));

export async function measure({ url, pid, join = "plain", spectators = 100, seconds = 15, idleSeconds = 5 }) {
  const target = new URL(url);
  if (target.protocol !== "ws:" || !["127.0.0.1", "localhost"].includes(target.hostname)) {
    throw new Error("the URL must start with ws://127.0.0.1 or ws://localhost");
  }
  if (!Object.hasOwn(JOINS, join)) throw new Error(`unknown join procedure: ${join}`);
  for (const [name, value] of Object.entries({ pid, spectators, seconds, idleSeconds })) {
    if (!Number.isInteger(value) || value < 1) throw new Error(`${name} must be a positive integer`);
  }

  const idle = await watch(pid, idleSeconds);
  const tally = new Tally();
  const crowd = [];
  try {
    await ramp(crowd, spectators, target, JOINS[join], tally);
    await watch(pid, SETTLE_MS / 1000);
    const before = crowd.map((spectator) => spectator.messages);
    const connected = crowd.filter((spectator) => !spectator.closed).length;
    if (connected === 0) throw new Error(`no spectator stayed connected: ${tally.firstError}`);
    tally.reset();
    const busy = await watch(pid, seconds);
    const served = crowd.filter((spectator, i) => !spectator.closed && spectator.messages > before[i]).length;
    if (served < spectators) tally.firstError ??= "some spectators got no message";
    return {
      spectators,
      connected,
      dropped: spectators - served,
      seconds: busy.elapsed,
      cpuMsPerSpectatorSecond: round(busy.serverCpu / connected),
      netCpuMsPerSpectatorSecond: round((busy.serverCpu - idle.serverCpu) / connected),
      bytesPerSpectatorSecond: Math.round(tally.bytes / connected / busy.elapsed),
      messagesPerSpectatorSecond: round(tally.messages / connected / busy.elapsed),
      gapP50Ms: tally.gapQuantile(0.5),
      gapP99Ms: tally.gapQuantile(0.99),
      rssKiBPerSpectator: round((busy.rss - idle.rss) / connected),
      serverCpuPercent: round(busy.serverCpu / 10),
      idleCpuPercent: round(idle.serverCpu / 10),
      clientCpuPercent: round(busy.clientCpu / 10),
      window: [busy.from, busy.to],
      firstError: busy.rss >= RSS_LIMIT_KIB ? "stopped early: server RSS over 4 GiB" : tally.firstError,
    };
  } finally {
    for (const spectator of crowd) spectator.close();
  }
}

if (realpathSync(process.argv[1]) === fileURLToPath(import.meta.url)) {
  try {
    const names = ["url", "pid", "join", "spectators", "seconds", "idle-seconds"];
    const { values } = parseArgs({ options: Object.fromEntries(names.map((name) => [name, { type: "string" }])) });
    const number = (name) => (name in values ? Number(values[name]) : undefined);
    console.log(
      JSON.stringify(
        await measure({
          url: values.url,
          join: values.join,
          pid: number("pid"),
          spectators: number("spectators"),
          seconds: number("seconds"),
          idleSeconds: number("idle-seconds"),
        }),
      ),
    );
  } catch (error) {
    console.error(`${error.message}\n${USAGE}`);
    process.exitCode = 1;
  }
}
