// The match's state as a tree that can be searched, and that marks what has just changed.

import { h, setAttribute, setChildren, setText, show } from "./dom.js";

/** A table shows this many entries at first, and as many again on request. */
const PAGE = 50;
const MOST_FOUND = 200;

/** @param {unknown} value @returns {value is Record<string, unknown>} */
const isTable = (value) => typeof value === "object" && value !== null && !("$ref" in value);

/** Arrays count from 1, as in Lua. @param {Record<string, unknown>} table @returns {[string, unknown][]} */
const entries = (table) =>
  Array.isArray(table) ? table.map((item, at) => [`[${at + 1}]`, item]) : Object.entries(table);

/** @param {unknown} value */
function describe(value) {
  if (isTable(value)) return Array.isArray(value) ? `[${value.length}]` : `{${Object.keys(value).length}}`;
  if (typeof value === "object" && value) return `→ ${Object.values(value)[0]}`;
  return typeof value === "number" ? String(Math.round(value * 1e4) / 1e4) : JSON.stringify(value);
}

/** Every plain value with its path. @param {unknown} value @returns {Generator<[string, unknown]>} */
function* leaves(value, path = "") {
  if (!isTable(value)) return yield [path, value];
  for (const [key, item] of entries(value)) yield* leaves(item, path + (path && key[0] !== "[" ? "." : "") + key);
}

/** One entry. Its elements last from update to update, so that focus and what is open do too. */
class Entry {
  #value = h("span.value");
  #json = "";
  /** @type {Table | null} */
  #table = null;
  /** @type {unknown} */
  #latest;

  /** @param {string} key @param {boolean} table */
  constructor(key, table) {
    this.isTable = table;
    this.line = h(table ? "summary" : "div.leaf", h("span.key", key), this.#value);
    this.element = table ? h("details", { ontoggle: () => this.#showChildren(false) }, this.line) : this.line;
  }

  /** @param {unknown} value @param {boolean} markNew Whether an entry that was not there before counts as changed. */
  update(value, markNew) {
    const json = JSON.stringify(value);
    setAttribute(this.line, "data-changed", this.#json ? json !== this.#json : markNew);
    [this.#json, this.#latest] = [json, value];
    setText(this.#value, describe(value));
    this.#showChildren(true);
  }

  /** @param {boolean} markNew */
  #showChildren(markNew) {
    if (!this.element.hasAttribute("open") || !isTable(this.#latest)) {
      this.#table?.element.remove();
      this.#table = null;
      return;
    }
    this.#table ??= new Table();
    if (!this.#table.element.parentNode) this.element.append(this.#table.element);
    this.#table.update(entries(this.#latest), markNew);
  }
}

class Table {
  #more = h("button.quiet.more", { onclick: () => this.#showMore() });
  #list = h("div");
  element = h("div.entries", this.#list, this.#more);
  /** @type {Map<string, Entry>} */
  #entries = new Map();
  /** @type {[string, unknown][]} */
  #latest = [];
  #limit = PAGE;

  /** @param {[string, unknown][]} items @param {boolean} markNew */
  update(items, markNew) {
    const before = this.#entries;
    this.#latest = items;
    this.#entries = new Map();
    for (const [key, value] of items.slice(0, this.#limit)) {
      const kept = before.get(key);
      const entry = kept?.isTable === isTable(value) ? kept : new Entry(key, isTable(value));
      entry.update(value, markNew);
      this.#entries.set(key, entry);
    }
    setChildren(
      this.#list,
      [...this.#entries.values()].map((entry) => entry.element),
    );
    show(this.#more, items.length > this.#limit);
    setText(this.#more, `${items.length - this.#limit} more`);
  }

  #showMore() {
    this.#limit += PAGE;
    this.update(this.#latest, false);
  }
}

export class StateTree {
  #search = h("input", {
    type: "search",
    placeholder: "Search paths and values",
    "aria-label": "Search the state",
    oninput: () => this.#draw(false),
  });
  #tree = new Table();
  #found = new Table();
  #nothing = h("p.dim", { hidden: true }, "Nothing in the state matches.");
  element = h("div.state-tree", this.#search, h("div.scroll", this.#tree.element, this.#found.element, this.#nothing));
  /** @type {unknown} */
  #state;

  /** Marks what differs from the state given before. @param {unknown} state */
  update(state) {
    const first = this.#state === undefined;
    this.#state = state;
    this.#draw(!first);
  }

  /** @param {boolean} markNew */
  #draw(markNew) {
    const words = this.#search.value.toLowerCase().split(/\s+/).filter(Boolean);
    /** @type {[string, unknown][]} */
    const found = [];
    for (const [path, value] of words.length ? leaves(this.#state) : []) {
      const line = `${path} ${describe(value)}`.toLowerCase();
      if (words.every((word) => line.includes(word)) && found.push([path, value]) === MOST_FOUND) break;
    }
    this.#found.update(found, markNew);
    this.#tree.update(isTable(this.#state) ? entries(this.#state) : [], markNew);
    show(this.#tree.element, !words.length);
    show(this.#nothing, words.length && !found.length);
  }
}
