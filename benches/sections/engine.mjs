// Ticks a second, beside the peers' snake in plain JavaScript.
import { execute, GAMES, inProject, jsonLines, table } from "../tools.mjs";

export async function engine() {
  const games = [...GAMES, "snake:seats=2", "snake:seats=64", "benches/games/plain"];
  const ours = await execute(["cargo", "bench", "--locked", "--bench", "engine", "--", ...games], {
    cwd: inProject("."),
  });
  const [peer] = jsonLines((await execute([process.execPath, inProject("benches/peers/sim.mjs")])).output);
  table("Engine", [
    ...jsonLines(ours.output).map((row) => ({
      game: row.game,
      "ticks/s with NPCs": row.playTicksPerSecond,
      "ticks/s from inputs": row.verifyTicksPerSecond,
      "start-up ms": row.startMs,
      "replay KB": row.largestReplayBytes / 1000,
      "live, % of a core": row.liveCorePercent,
      "spectator B/s": row.spectatorBytesPerSecond,
    })),
    {
      game: `peer: snake on ${peer.runtime}`,
      "ticks/s with NPCs": peer.ticksPerCpuSecond,
      "ticks/s from inputs": peer.replayTicksPerCpuSecond,
    },
  ]);
}
