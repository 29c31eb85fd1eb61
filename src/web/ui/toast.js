// A message that goes away by itself.
import { h } from "./dom.js";
import { explain } from "./format.js";

/** @param {string} text */
export function toast(text) {
  document.querySelector(".toast")?.remove();
  const element = h("div.toast", { role: "status" }, text);
  document.body.append(element);
  setTimeout(() => element.remove(), 2500 + 50 * text.length);
}

/**
 * Wraps a handler so that its failure is shown.
 * @template {unknown[]} Args @param {(...args: Args) => unknown} action @returns {(...args: Args) => Promise<void>}
 */
export function attempt(action) {
  return async (...args) => {
    try {
      await action(...args);
    } catch (error) {
      toast(explain(error));
    }
  };
}
