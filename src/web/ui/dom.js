// Builds elements. Strings always become text nodes, so a player's name can never become markup.

/** @typedef {Node | string | number | false | null | undefined} Child */
/** @typedef {Record<string, string | number | boolean | null | undefined | URL | ((event: any) => unknown)>} Attributes */
/**
 * @template {string} Selector
 * @typedef {Selector extends `${infer Tag}.${string}` ? ElementOf<Tag>
 *   : Selector extends keyof HTMLElementTagNameMap ? HTMLElementTagNameMap[Selector] : HTMLElement} ElementOf
 */

/**
 * `h("button.primary", { onclick, title: "Join" }, "Join")`. The attributes are optional; a function is a listener.
 * @template {string} Selector
 * @param {Selector} selector @param {...(Attributes | Child | Child[])} content
 * @returns {ElementOf<Selector>}
 */
export function h(selector, ...content) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  if (classes.length) element.className = classes.join(" ");
  for (const item of content.flat()) {
    if (item instanceof Node) element.append(item);
    else if (typeof item === "string" || typeof item === "number") element.append(String(item));
    else if (item) setAttributes(element, item);
  }
  return /** @type {ElementOf<Selector>} */ (element);
}

/** @param {Element} element @param {Attributes} attributes */
function setAttributes(element, attributes) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name.slice(2), value);
    else setAttribute(element, name, value);
  }
}

/**
 * Like the other setters here, it touches the page only on a change, so it can be called on every frame.
 * @param {Element} element @param {string} name @param {string | number | boolean | null | undefined | URL} value
 */
export function setAttribute(element, name, value) {
  const flag = typeof value === "boolean" && !name.startsWith("aria-");
  if (value === null || value === undefined) element.removeAttribute(name);
  else if (flag) element.toggleAttribute(name, value);
  else if (element.getAttribute(name) !== String(value)) element.setAttribute(name, String(value));
}

/** @param {Element} element @param {string | number} text */
export function setText(element, text) {
  if (element.textContent !== String(text)) element.textContent = String(text);
}

/** @param {Element} element @param {unknown} shown */
export function show(element, shown) {
  element.toggleAttribute("hidden", !shown);
}

/** Replaces an element's children. @param {Element} element @param {...(Child | Child[])} children */
export function fill(element, ...children) {
  element.replaceChildren(...h("div", ...children).childNodes);
}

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

/** A modal with a title and a close button. @param {string} title @param {...(Child | Child[])} content */
export function dialog(title, ...content) {
  const close = iconButton("close", "Close", () => element.close());
  const element = h("dialog.card", { "aria-label": title }, h("h2", title), ...content, close);
  element.addEventListener("close", () => element.remove());
  document.body.append(element);
  element.showModal();
  return element;
}

/** @param {string} text */
export function toast(text) {
  document.querySelector(".toast")?.remove();
  const element = h("div.toast", { role: "status" }, text);
  document.body.append(element);
  setTimeout(() => element.remove(), 2500 + 50 * text.length);
}

/** An error as a sentence or two. @param {any} error */
export function explain(error) {
  const sentences = [error.message, error.help].filter(Boolean);
  return sentences.map((text) => text[0].toUpperCase() + text.slice(1).replace(/(?<![.?])$/, ".")).join(" ");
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

/** Browsers keep the clipboard from pages on plain HTTP, so there the text is shown, selected. @param {string} text */
export async function copy(text, done = "Copied") {
  try {
    await navigator.clipboard.writeText(text);
    toast(done);
  } catch {
    const field = h("textarea", { readonly: true, "aria-label": "Text to copy" }, text);
    dialog("Copy this", field);
    field.select();
  }
}
