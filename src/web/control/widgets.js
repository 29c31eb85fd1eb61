// The pieces that the control page's cards are made of.

import { h, option } from "../ui/dom.js";

/** @import { Child } from "../ui/dom.js" */

/** @param {string} title @param {...(Child | Child[])} content */
export const card = (title, ...content) => h("section.card", { "aria-label": title }, h("h2.label", title), ...content);

/** @param {string} label @param {() => unknown} onclick @param {string} [key] Its shortcut, a letter. */
export function button(label, onclick, key) {
  const shortcut = key && h("kbd", { "aria-hidden": true }, key);
  return h("button", { type: "button", onclick, "aria-keyshortcuts": key }, h("span", label), shortcut);
}

/** A row that Enter submits. @param {() => unknown} submit @param {...Child} content */
export function form(submit, ...content) {
  const onsubmit = (/** @type {Event} */ event) => {
    event.preventDefault();
    submit();
  };
  return h("form.row", { onsubmit }, ...content);
}

/** @param {string} label @param {number} maxlength */
export const textField = (label, maxlength) =>
  h("input.spacer", { placeholder: label, "aria-label": label, maxlength });

/** @param {string} label @param {[string | number, string][]} choices Each a value and its words. */
export function select(label, choices, chosen = choices[0]?.[0]) {
  const options = choices.map(option);
  return Object.assign(h("select", { "aria-label": label }, options), { value: String(chosen) });
}

/** @param {string} label @param {(on: boolean) => unknown} onchange */
export function checkbox(label, onchange, checked = false) {
  const input = h("input", { type: "checkbox", checked });
  input.addEventListener("change", () => onchange(input.checked));
  return { input, element: h("label.check", input, label) };
}
