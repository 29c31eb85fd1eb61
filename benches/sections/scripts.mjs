// Benchmarks that are scripts of their own, and print their rows as JSON.
import { BINARY, execute, inProject, table } from "../tools.mjs";

/** @param {string} script */
async function rowsOf(script) {
  const { output } = await execute([process.execPath, inProject(`benches/${script}`)], {
    env: { GRANDSTAND: BINARY },
    cwd: inProject("."),
  });
  return [JSON.parse(output)].flat();
}

export async function browser() {
  const [{ lobbies, opened, sought }] = await rowsOf("browser.mjs");
  table("The lobby", lobbies);
  table("Other pages, to the first picture, in ms", opened);
  table("Seeks, from click to picture, in ms", sought);
  table("Overlay at 1080p", await rowsOf("overlay.mjs"));
}

export async function cluster() {
  table("A relay", await rowsOf("cluster.mjs"));
}
