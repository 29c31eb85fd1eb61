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

/** What each child of a list was built from, as JSON. @type {WeakMap<Element, string>} */
const builtFrom = new WeakMap();

/**
 * Gives `list` a child for each item. A child whose item is unchanged stays, so it keeps the focus and is not replaced
 * under the pointer.
 * @template Item @param {Element} list @param {Item[]} items @param {(item: Item) => Element} build
 */
export function showEach(list, items, build) {
  const spare = new Map([...list.children].map((child) => [builtFrom.get(child), child]));
  const children = items.map((item) => {
    const json = JSON.stringify(item);
    const child = spare.get(json) ?? build(item);
    spare.delete(json);
    builtFrom.set(child, json);
    return child;
  });
  setChildren(list, children);
}

/** Unlike `fill`, it does not touch a child that is in its place. @param {Element} list @param {Element[]} children */
export function setChildren(list, children) {
  const kept = new Set(children);
  for (const child of [...list.children]) if (!kept.has(child)) child.remove();
  children.forEach((child, at) => {
    if (list.children[at] !== child) list.insertBefore(child, list.children[at]);
  });
}

/** One of a select's choices. @param {(string | number)[]} choice A value and its words. */
export const option = ([value, words]) => h("option", { value }, words);
