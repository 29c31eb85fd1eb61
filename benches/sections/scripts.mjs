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
  table("Browser", await rowsOf("browser.mjs"));
  table("Overlay at 1080p", await rowsOf("overlay.mjs"));
}

export async function cluster() {
  table("A relay", await rowsOf("cluster.mjs"));
}
