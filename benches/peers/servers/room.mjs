// What the three servers share. Each is started as: <runtime> servers/<name>.mjs PORT [LIFETIME_SECONDS]
import { TICK_RATE, World } from "../snake-world.mjs";

export const HOST = "127.0.0.1";
export const port = Number(process.argv[2]);
const lifetimeSeconds = Number(process.argv[3] ?? 600);
if (!(port > 0 && lifetimeSeconds > 0)) throw new Error("expected arguments: PORT [LIFETIME_SECONDS]");

/** One endless match, begun 30 s in so that the bodies have a typical size. */
export const world = new World(1);
while (world.tick < 30 * TICK_RATE) world.step();

/** A coordinate in sixteenths of a pixel, which fits 16 bits. */
export const fixed = (pixels) => Math.round(pixels * 16);

/** Calls `onTick` 60 times a second, without drift. When late, it makes up for at most `catchUp` ticks. */
export function everyTick(onTick, catchUp) {
  const period = 1000 / TICK_RATE;
  let due = performance.now();
  (function wake() {
    const now = performance.now();
    due = Math.max(due, now - (catchUp + 0.9) * period);
    for (; due <= now; due += period) onTick();
    setTimeout(wake, Math.ceil(Math.max(0, due - performance.now())));
  })();
}

/** Call once listening: prints the tick count now and each second, and exits when the lifetime is over. */
export function announce() {
  const report = () => console.log(JSON.stringify({ tick: world.tick, time: Date.now() }));
  report();
  setInterval(report, 1000);
  setTimeout(() => process.exit(0), lifetimeSeconds * 1000);
}
