// Runs every benchmark, beside the peers, and prints the tables of docs/performance.md. Needs Linux and two cores.
// Usage: node benches/all.mjs [SECTION…]
import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import { cpus } from "node:os";
import { commands, films } from "./sections/commands.mjs";
import { controls } from "./sections/controls.mjs";
import { engine } from "./sections/engine.mjs";
import { fairness } from "./sections/fairness.mjs";
import { live } from "./sections/live.mjs";
import { routes } from "./sections/routes.mjs";
import { browser, cluster } from "./sections/scripts.mjs";
import { spectators } from "./sections/spectators.mjs";
import { inProject } from "./tools.mjs";

/** @type {Record<string, () => Promise<void>>} */
const SECTIONS = { engine, spectators, live, cluster, commands, films, routes, controls, browser, fairness };

const wanted = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(SECTIONS);
if (!wanted.every((name) => Object.hasOwn(SECTIONS, name))) {
  console.error(`usage: node benches/all.mjs [${Object.keys(SECTIONS).join("|")}]…`);
  process.exit(2);
}

/** @param {string} folder @param {string} command @param {string[]} words */
const prepare = (folder, command, ...words) =>
  execFileSync(command, words, { cwd: inProject(folder), stdio: [0, 2, 2] });
// This builds the release binary too.
prepare(".", "cargo", "bench", "--locked", "--no-run", "--bench", "engine");
for (const folder of [".", "benches/peers"].filter((folder) => !existsSync(inProject(`${folder}/node_modules`)))) {
  prepare(folder, "npm", "install");
}

console.log(`${cpus().length} cores of ${cpus()[0].model}, Node ${process.versions.node}`);
for (const name of wanted) await SECTIONS[name]();
