// Over 200 seeded matches of each game: whether all verify, whether a seat has an edge, and how `ace` does.
import { GAMES, grandstand, table } from "../tools.mjs";

const MATCHES = 200;

/** Plays the seeds from `first` on, every second one, with `ace` and `classic` in turn. @param {string} game @param {number} first */
async function duels(game, first) {
  let wins = 0;
  for (let seed = first; seed <= MATCHES; seed += 2) {
    const [npcs, file] = [first === 1 ? "ace,classic" : "classic,ace", `duel${first}.gsr`];
    const { results } = JSON.parse(
      (await grandstand(`run ${game} --seed ${seed} --npc ${npcs} --json --force -o ${file}`)).output,
    );
    await grandstand(`verify ${file}`);
    wins += Number(results.reduce((lead, line) => lead + (line.npc === "ace" ? line.score : -line.score), 0) > 0);
  }
  return wins;
}

export async function fairness() {
  const rows = [];
  for (const game of GAMES) {
    const [odd, even] = await Promise.all([duels(game, 1), duels(game, 2)]);
    const [{ seats, longest_lull }] = JSON.parse((await grandstand(`sim ${game} --matches ${MATCHES} --json`)).output);
    const wins = seats.map((seat) => seat.wins);
    const expected = wins.reduce((sum, count) => sum + count) / wins.length;
    rows.push({
      game,
      verified: MATCHES,
      "`ace` outscores `classic`, %": (100 * (odd + even)) / MATCHES,
      "wins by seat, all `classic`": wins.join(" "),
      "χ²": wins.reduce((sum, count) => sum + (count - expected) ** 2 / expected, 0),
      "longest lull, s": longest_lull.amount,
    });
  }
  table("Fairness", rows);
}
