// Records what a page shows, so that a test can judge a passing moment however late it looks.
import { until } from "./harness.mjs";

/**
 * A `prepare` for `open`. Each frame of the film has its time `at`, the drawn `tick`, what the overlay has on `air`,
 * and under each name of `selectors` that element's text, if it is shown.
 */
export const filming = (selectors) => (page) =>
  page.addInitScript((selectors) => {
    window.film = [];
    let last;
    const shoot = () => {
      const frame = {
        tick: Number(document.querySelector(".stage canvas")?.dataset.tick),
        air: document.querySelector(".overlay")?.dataset.air,
      };
      for (const [name, selector] of Object.entries(selectors)) {
        const element = document.querySelector(selector);
        frame[name] = element && !element.closest("[hidden]") ? element.textContent : "";
      }
      if (JSON.stringify(frame) !== last) window.film.push({ ...frame, at: document.timeline.currentTime });
      last = JSON.stringify(frame);
    };
    new MutationObserver(shoot).observe(document, { subtree: true, childList: true, attributes: true });
  }, selectors);

/** Waits for a frame that passes `test`, and cuts the film there. Returns what was cut off, with that frame last. */
export async function filmUntil(page, test) {
  const length = await until(
    `a frame with ${test}`,
    async () => (await page.evaluate(() => window.film)).findIndex(test) + 1,
  );
  return page.evaluate((length) => window.film.splice(0, length), length);
}
