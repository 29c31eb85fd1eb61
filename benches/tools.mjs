// What the benchmarks share: running the binary, serving, and printing tables.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { copyFileSync, existsSync, mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";

export const GAMES = ["bomber", "pengo", "spacewar", "panic", "snake"];
const TOKEN = "benchmark-token-0123456789";
/** Below the ports that the load client's sockets take. */
const PORT = 17878;

/** @param {string} path */
export const inProject = (path) => fileURLToPath(new URL(`../${path}`, import.meta.url));
export const BINARY = process.env.GRANDSTAND ?? inProject("target/release/grandstand");

/** The matches that commands and routes are timed on, each with its arguments to `run`. */
export const MATCHES = {
  ...Object.fromEntries(
    GAMES.flatMap((game) => [
      [`${game}, 10 s`, `${game} --seed 12 --set duration=10`],
      [`${game}, 3 min`, `${game} --seed 11`],
      [`${game}, 1 h`, `${game} --seed 12 --set duration=3600`],
    ]),
  ),
  "snake, 2 seats": "snake --seed 11 --set seats=2",
  "snake, 64 seats": "snake --seed 11 --set seats=64",
  "a beginner's game": `${inProject("benches/games/plain")} --seed 11`,
};

export const scratch = mkdtempSync(join(tmpdir(), "grandstand-bench-"));
process.on("exit", () => rmSync(scratch, { recursive: true, force: true }));

/** A line of /proc/PID/status in MB, or 0 once the process has gone. @param {number} pid @param {string} line */
export function megabytes(pid, line) {
  try {
    return (
      Number(readFileSync(`/proc/${pid}/status`, "latin1").match(new RegExp(`${line}:\\s*(\\d+)`))?.[1] ?? 0) / 1024
    );
  } catch {
    return 0;
  }
}

/** The peak memory of a process and of its ffmpeg, if it has one, in MB. @param {number} pid */
function peakWithFfmpeg(pid) {
  try {
    const lists = readdirSync(`/proc/${pid}/task`).map((task) => readFileSync(`/proc/${pid}/task/${task}/children`));
    const children = lists.join(" ").match(/\d+/g) ?? [];
    const encoders = children.filter((child) => readFileSync(`/proc/${child}/comm`, "latin1") === "ffmpeg\n");
    return [pid, ...encoders.map(Number)].reduce((sum, each) => sum + megabytes(each, "VmHWM"), 0);
  } catch {
    return 0;
  }
}

/**
 * Runs a program to its end in the scratch folder, and fails if it does.
 * @param {string[]} words @param {{env?: Record<string, string>, cwd?: string}} [options]
 * @returns {Promise<{ms: number, peakMb: number, output: string}>}
 */
export async function execute([program, ...words], { env = {}, cwd = scratch } = {}) {
  const started = performance.now();
  const child = spawn(program, words, { cwd, env: { ...process.env, ...env } });
  let [output, remarks, peakMb] = ["", "", 0];
  child.stdout.on("data", (text) => (output += text));
  child.stderr.on("data", (text) => (remarks += text));
  const watch = setInterval(() => (peakMb = Math.max(peakMb, peakWithFfmpeg(child.pid))), 10);
  const [status] = await once(child, "close");
  clearInterval(watch);
  if (status !== 0) throw new Error(`${program} ${words.join(" ")} failed:\n${remarks}`);
  return { ms: performance.now() - started, peakMb, output };
}

/** @param {string} line @param {Record<string, string>} [env] */
export const grandstand = (line, env) => execute([BINARY, ...line.split(" ")], { env });

/** Records a match in the scratch folder, unless it is there, and returns its file's name. @param {string} options */
export async function record(options) {
  const file = `${options.replaceAll(/\W+/g, "-").slice(-60).replace(/^-/, "")}.gsr`;
  if (!existsSync(join(scratch, file))) await grandstand(`run ${options} -o ${file}`);
  return file;
}

/** A new folder with so many copies of each game's 3-minute match, in all. @param {number} count */
export async function fillFolder(count) {
  const [folder, files] = [mkdtempSync(join(scratch, "replays-")), []];
  for (const game of GAMES) files.push(join(scratch, await record(MATCHES[`${game}, 3 min`])));
  for (let index = 0; index < count; index++) copyFileSync(files[index % files.length], join(folder, `${index}.gsr`));
  return folder;
}

/** @param {string} text */
export const jsonLines = (text) => text.split("\n").flatMap((line) => (line.startsWith("{") ? [JSON.parse(line)] : []));

/**
 * Serves for as long as `use` takes.
 * @template T @param {string} line @param {{pin?: boolean, port?: number, replays?: string}} options
 * @param {(server: {pid: number, http: string, ws: string, startMs: number}) => Promise<T>} use
 */
export async function serving(
  line,
  { pin = false, port = PORT, replays = mkdtempSync(join(scratch, "replays-")) },
  use,
) {
  const words = [
    BINARY,
    "serve",
    ...line.split(" "),
    "--listen",
    `127.0.0.1:${port}`,
    "--replays",
    replays,
    "--token",
    TOKEN,
  ];
  const [program, ...rest] = pin ? ["taskset", "-c", "0", ...words] : words;
  const started = performance.now();
  const child = spawn(program, rest, { cwd: scratch, stdio: "ignore" });
  const [exited, http] = [once(child, "exit"), `http://127.0.0.1:${port}`];
  try {
    while (!(await fetch(`${http}/healthz`).catch(() => null))?.ok) {
      if (child.exitCode !== null) throw new Error(`serve ${line} did not start`);
      await sleep(2);
    }
    return await use({ pid: child.pid, http, ws: `ws://127.0.0.1:${port}`, startMs: performance.now() - started });
  } finally {
    child.kill();
    await exited;
  }
}

/**
 * A request with the token, and a POST if it has a body. It fails unless the answer is a success.
 * @param {string} url @param {object | Buffer} [body]
 */
export async function ask(url, body) {
  const started = performance.now();
  const post = body && { method: "POST", body: Buffer.isBuffer(body) ? body : JSON.stringify(body) };
  const response = await fetch(url, { headers: { authorization: `Bearer ${TOKEN}` }, ...post });
  const bytes = Buffer.from(await response.arrayBuffer());
  if (!response.ok) throw new Error(`${url}: ${response.status} ${bytes}`);
  return { ms: performance.now() - started, bytes, json: () => JSON.parse(bytes.toString()) };
}

/** Node 20 has no client of its own, and the peers have one. @param {string} url */
export const webSocket = (url) => new (createRequire(inProject("benches/peers/"))("ws"))(url);

/** How many ticks have begun within each lateness, in seconds, over all rooms. @param {string} http */
export async function lateness(http) {
  const text = (await ask(`${http}/metrics`)).bytes.toString();
  /** @type {Map<number, number>} */
  const buckets = new Map();
  for (const [, bound, count] of text.matchAll(/lateness_seconds_bucket\{.*?le="([^"]+)".*?\} (\d+)/g)) {
    const limit = bound === "+Inf" ? Number.POSITIVE_INFINITY : Number(bound);
    buckets.set(limit, (buckets.get(limit) ?? 0) + Number(count));
  }
  return buckets;
}

/**
 * The bucket, in ms, that holds this share of the ticks between two readings.
 * @param {Map<number, number>} before @param {Map<number, number>} after @param {number} share
 */
export function lateAtMost(before, after, share) {
  const within = (/** @type {number} */ limit) => after.get(limit) - before.get(limit);
  return 1000 * [...after.keys()].find((limit) => within(limit) >= share * within(Number.POSITIVE_INFINITY));
}

/** @param {number[]} values @param {number} share */
export const quantile = (values, share) => values.toSorted((a, b) => a - b)[Math.ceil(share * values.length) - 1];

/** Three significant digits. @param {unknown} value */
export const figure = (value) =>
  typeof value === "number"
    ? Number(value.toPrecision(3)).toLocaleString("en", { maximumFractionDigits: 6 })
    : (value ?? "");

/** @param {string} title @param {Record<string, unknown>[]} rows */
export function table(title, rows) {
  const columns = [...new Set(rows.flatMap(Object.keys))];
  const lines = [columns, columns.map(() => "---"), ...rows.map((row) => columns.map((name) => figure(row[name])))];
  console.log(`\n### ${title}\n\n${lines.map((cells) => `| ${cells.join(" | ")} |`).join("\n")}`);
}
