// Prints ticks per CPU-second for whole matches: played by the NPCs, then replayed from the recorded inputs.
// Usage: node sim.mjs [matches]
import assert from "node:assert/strict";
import { MATCH_TICKS, World } from "./snake-world.mjs";

function play(seed) {
  const world = new World(seed);
  const inputs = [];
  let points = 0;
  while (world.tick < MATCH_TICKS) {
    inputs.push(world.npcTurns());
    world.step(inputs.at(-1));
    for (const snake of world.snakes) points += snake.xs.length;
  }
  return { seed, world, inputs, points };
}

function replay({ seed, inputs }) {
  const world = new World(seed);
  for (const turns of inputs) world.step(turns);
  return world;
}

/** Maps `items`, one match each, and returns the results with the ticks per CPU-second. */
function timed(items, runMatch) {
  const start = process.cpuUsage();
  const results = items.map(runMatch);
  const { user, system } = process.cpuUsage(start);
  return [results, Math.round((items.length * MATCH_TICKS * 1e6) / (user + system))];
}

const matches = Number(process.argv[2] ?? 10);
assert(Number.isInteger(matches) && matches > 0, "matches must be a positive integer");
const [, coldTicksPerCpuSecond] = timed([1000], play); // also warms the JIT
const [played, ticksPerCpuSecond] = timed(
  Array.from({ length: matches }, (_, i) => i + 1),
  play,
);
const [replayed, replayTicksPerCpuSecond] = timed(played, replay);
for (const [i, world] of replayed.entries()) assert.deepEqual(world.snakes, played[i].world.snakes);

const mean = (of) => played.reduce((sum, match) => sum + of(match), 0) / matches;
console.log(
  JSON.stringify({
    runtime: process.versions.bun ? `bun ${process.versions.bun}` : `node ${process.versions.node}`,
    matches,
    ticksPerMatch: MATCH_TICKS,
    ticksPerCpuSecond,
    coldTicksPerCpuSecond,
    replayTicksPerCpuSecond,
    meanBodyPoints: Math.round(mean((match) => match.points) / MATCH_TICKS),
    deathsPerMatch: mean((match) => match.world.deaths),
  }),
);
