// Icons, and buttons that are only an icon.
import { h, setAttribute } from "./dom.js";

/** One of the shapes that style/icons.css draws. @param {string} name */
export function icon(name) {
  return h("span.icon", { "data-icon": name, "aria-hidden": true });
}

/** @param {string} name @param {string} label @param {() => unknown} onclick */
export function iconButton(name, label, onclick) {
  const button = h("button.quiet.square", { type: "button", onclick }, icon(name));
  setIcon(button, name, label);
  return button;
}

/** @param {HTMLElement} button @param {string} name @param {string} label */
export function setIcon(button, name, label) {
  setAttribute(button.children[0], "data-icon", name);
  setAttribute(button, "title", label);
  setAttribute(button, "aria-label", label);
}
