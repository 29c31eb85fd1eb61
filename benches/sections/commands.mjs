// Whole processes, by the wall clock: each command on short, ordinary and hour-long matches.
import { copyFileSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import { figure, GAMES, grandstand, quantile, scratch, table } from "../tools.mjs";

/** The median of three runs. @param {string} line */
async function milliseconds(line) {
  const runs = [await grandstand(line), await grandstand(line), await grandstand(line)];
  return quantile(
    runs.map((run) => run.ms),
    0.5,
  );
}

/** How many times faster than real time a half-minute clip is made. @param {string} file @param {string} options */
const exportSpeed = async (file, options) =>
  30_000 / (await grandstand(`export ${file} --from 60 --to 90 --force ${options}`)).ms;

/** @param {string} game */
async function review(game) {
  const file = `${game}.gsr`;
  await grandstand(`run ${game} --seed 11 --force -o ${file}`);
  /** @type {Record<string, unknown>} */
  const row = { game };
  for (const command of ["info", "state", "verify", "events", "stats", "highlights"])
    row[command] = await milliseconds(`${command} ${file}`);
  return {
    ...row,
    whatif: await milliseconds(`whatif ${file} --from 90`),
    diff: await milliseconds(`diff ${file} ${file}`),
    PNG: await milliseconds(`export ${file} --at 170 --force -o out.png`),
    "GIF 480 px, × real time": await exportSpeed(file, "--size 480 -o out.gif"),
    "MP4 720p, × real time": await exportSpeed(file, "--size 1280x720 -o out.mp4"),
  };
}

/** @param {string} game */
async function lengths(game) {
  const show = (/** @type {{ms: number, peakMb: number}} */ run) => `${figure(run.ms)} ms, ${figure(run.peakMb)} MB`;
  await grandstand(`run ${game} --seed 12 --set duration=10 --force -o short.gsr`);
  return {
    game,
    "verify 10 s": `${figure(await milliseconds("verify short.gsr"))} ms`,
    "run 1 h": show(await grandstand(`run ${game} --seed 12 --set duration=3600 --force -o hour.gsr`)),
    "verify 1 h": show(await grandstand("verify hour.gsr")),
    "stats 1 h": show(await grandstand("stats hour.gsr")),
    "GIF of its last 10 s": show(await grandstand("export hour.gsr --from 3590 --force -o out.gif")),
    "check the game": show(await grandstand(`check ${game}`)),
  };
}

/** @param {number} count */
async function listing(count) {
  mkdirSync(join(scratch, `list${count}`));
  for (let index = 0; index < count; index++) {
    copyFileSync(join(scratch, `${GAMES[index % GAMES.length]}.gsr`), join(scratch, `list${count}/${index}.gsr`));
  }
  return {
    work: `\`list\` of ${figure(count)} replays`,
    measured: `${figure(await milliseconds(`list list${count} --json`))} ms`,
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
  const [reviews, hours] = [[], []];
  for (const game of GAMES) reviews.push(await review(game));
  table("Commands on a 3-minute match, in ms", reviews);
  for (const game of GAMES) hours.push(await lengths(game));
  table("Short and long matches", hours);
  table("Many matches", [
    await listing(10),
    await listing(10_000),
    await simulation(2, 100),
    await simulation(2, 1000),
    await simulation(1, 1000),
  ]);
}
