// Whole processes, by the wall clock: each command on short, long and crowded matches.
import { setTimeout as sleep } from "node:timers/promises";
import { BINARY, execute, figure, fillFolder, GAMES, grandstand, MATCHES, quantile, record, table } from "../tools.mjs";

/** The median of three runs. @param {string} line */
async function milliseconds(line) {
  const runs = [await grandstand(line), await grandstand(line), await grandstand(line)];
  return quantile(
    runs.map((run) => run.ms),
    0.5,
  );
}

/** Until the terminal player, started at `seconds`, shows its first screen. @param {string} file @param {number} seconds */
async function firstScreen(file, seconds) {
  const tmux = (/** @type {string[]} */ ...words) => execute(["tmux", "-S", "tmux.socket", ...words]);
  // The outer tmux stands in for a terminal: a detached one would leave the player's questions unanswered.
  await tmux(
    "new-session",
    "-d",
    "-x",
    "120",
    "-y",
    "40",
    "env -u TMUX tmux -S inner.socket new sh \\; set status off",
  );
  await sleep(500);
  try {
    const started = performance.now();
    await tmux("send-keys", `'${BINARY}' play ${file} --at ${seconds}`, "Enter");
    while (!/\d:\d\d/.test((await tmux("capture-pane", "-p")).output)) {
      if (performance.now() - started > 60_000) throw new Error(`play ${file} showed nothing`);
      await sleep(2);
    }
    return performance.now() - started;
  } finally {
    await execute(["tmux", "-S", "inner.socket", "kill-server"]);
    await sleep(200);
  }
}

/** @param {string} match @param {string} options */
async function review(match, options) {
  const file = await record(options);
  const { ticks, tick_rate } = JSON.parse((await grandstand(`info ${file} --json`)).output);
  const seconds = Math.floor(ticks / tick_rate);
  /** @type {Record<string, unknown>} */
  const times = { match, run: await milliseconds(`run ${options}`) };
  for (const command of ["info", "verify", "state", "events", "stats", "highlights"]) {
    times[command] = await milliseconds(`${command} ${file}`);
  }
  // The worst case: a change that has no effect until the very end, so that every tick after it must be compared.
  const change = `--from ${seconds / 2} --set duration=${seconds - 1}`;
  times.whatif = await milliseconds(`whatif ${file} ${change} --force -o fork.gsr`);
  times.diff = await milliseconds(`diff ${file} fork.gsr`);
  times.play = await firstScreen(file, seconds - 5);
  times.PNG = await milliseconds(`export ${file} --at ${seconds - 5} --force -o out.png`);

  const clip = (/** @type {string} */ rest) => grandstand(`export ${file} --from ${seconds - 10} --force ${rest}`);
  const [gif, mp4] = [await clip("--size 480 -o out.gif"), await clip("--size 1280x720 -o out.mp4")];
  const sizes = {
    match,
    "GIF, s": gif.ms / 1000,
    "GIF, MB": gif.peakMb,
    "MP4, s": mp4.ms / 1000,
    "MP4, MB": mp4.peakMb,
  };
  return { times, sizes: { ...sizes, "`stats`, MB": (await grandstand(`stats ${file}`)).peakMb } };
}

/** How many times faster than real time half a minute from mid-match is exported. @param {string} game */
async function exportSpeed(game) {
  const file = await record(MATCHES[`${game}, 3 min`]);
  const speed = async (/** @type {string} */ options) =>
    30_000 / (await grandstand(`export ${file} --from 60 --to 90 --force ${options}`)).ms;
  return { game, GIF: await speed("--size 480 -o out.gif"), MP4: await speed("--size 1280x720 -o out.mp4") };
}

export async function films() {
  const rows = [];
  for (const game of GAMES) rows.push(await exportSpeed(game));
  table("Exports, in times faster than real time", rows);
}

/** @param {string} game */
async function workshop(game) {
  return {
    game,
    "new --from": (await grandstand(`new my-${game} --from ${game}`)).ms,
    games: await milliseconds(`games ${game}`),
    test: await milliseconds(`test ${game}`),
    check: (await grandstand(`check ${game}`)).ms,
    "sim, 20 matches": (await grandstand(`sim ${game} --matches 20`)).ms,
    "tournament, 20 matches": (await grandstand(`tournament ${game} --matches 20`)).ms,
  };
}

/** @param {number} count */
async function listing(count) {
  return {
    work: `\`list\` of ${figure(count)} replays`,
    measured: `${figure(await milliseconds(`list ${await fillFolder(count)} --json`))} ms`,
  };
}

/** @param {number} threads @param {number} matches */
async function simulation(threads, matches) {
  const { ms, peakMb } = await grandstand(`sim bomber --matches ${matches}`, { RAYON_NUM_THREADS: `${threads}` });
  return {
    work: `\`sim\` of ${figure(matches)} bomber matches, threads: ${threads}`,
    measured: `${figure(ms / 1000)} s, ${figure(peakMb)} MB`,
  };
}

export async function commands() {
  const [reviews, games] = [[], []];
  for (const [match, options] of Object.entries(MATCHES)) reviews.push(await review(match, options));
  table(
    "Commands on a match, in ms",
    reviews.map((review) => review.times),
  );
  table(
    "Clips of a match's last 10 s, and memory",
    reviews.map((review) => review.sizes),
  );
  for (const game of GAMES) games.push(await workshop(game));
  table("Commands on a game, in ms", games);
  table("Other commands", [
    { work: "`completions bash`", measured: `${figure(await milliseconds("completions bash"))} ms` },
    await listing(10),
    await listing(10_000),
    await simulation(2, 100),
    await simulation(2, 1000),
    await simulation(1, 1000),
  ]);
}
