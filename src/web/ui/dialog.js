// A modal with a title and a close button.
import { h } from "./dom.js";
import { iconButton } from "./icon.js";

/** @import { Child } from "./dom.js" */

/** @param {string} title @param {...(Child | Child[])} content */
export function dialog(title, ...content) {
  const close = iconButton("close", "Close", () => element.close());
  const element = h("dialog.card", { "aria-label": title }, h("h2", title), ...content, close);
  element.addEventListener("close", () => element.remove());
  document.body.append(element);
  element.showModal();
  return element;
}
