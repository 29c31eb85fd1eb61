// The one animation loop: on each of the display's frames, every part is shown the same moment.

/** @import { Moment } from "./playhead.js" */
/** @typedef {{ update(moment: Moment): void }} Part */

/**
 * @param {(now: number) => Moment | null} momentAt Null leaves the parts as they are.
 * @param {Part[]} parts
 * @returns {() => void} Stops it.
 */
export function animate(momentAt, parts) {
  let request = requestAnimationFrame(function frame(now) {
    request = requestAnimationFrame(frame);
    const moment = momentAt(now);
    if (moment) for (const part of parts) part.update(moment);
  });
  return () => cancelAnimationFrame(request);
}
