// Who won, in a few words.

/** @param {import("../types.js").ResultLine[]} results @param {string[]} teams Their names. */
export function verdict(results, teams) {
  const winners = results.filter((line) => line.rank === 1);
  if (!winners.length) return "No result";
  const [{ team, name }] = winners;
  if (team && winners.every((line) => line.team === team)) return `${teams[team - 1] ?? `Team ${team}`} wins`;
  if (winners.length === 1) return `${name} wins`;
  return winners.length === 2 && results.length > 2 ? `${name} and ${winners[1].name} tie` : "A draw";
}
