// What the scripts print, among the room's reloads and errors.

import { h, show } from "../ui/dom.js";
import { iconButton } from "../ui/icon.js";
import { scriptError } from "../ui/script-error.js";

const MOST_LINES = 500;

export class Output {
  /** The serial of the newest line, to ask for those after it. */
  since = 0;
  #lines = h("ol");
  #empty = h("p.dim", "What the scripts ", h("code", "print"), " appears here, with reloads and errors.");
  #scroll = h("div.scroll", { role: "log", "aria-live": "off", tabindex: 0 }, this.#empty, this.#lines);
  #clear = iconButton("close", "Clear the output", () => this.#lines.replaceChildren());
  element = h("section.card.output", h("div.row", h("h2.label.spacer", "Output"), this.#clear), this.#scroll);

  /** @param {import("../types.js").Studio} studio */
  update({ log }) {
    const scroll = this.#scroll;
    const atEnd = scroll.scrollTop + scroll.clientHeight > scroll.scrollHeight - 30;
    for (const { serial, tick, kind, source, text, error } of log) {
      this.since = serial;
      const body = error ? scriptError(error) : h("span", text);
      this.#lines.append(h("li", { "data-kind": kind }, h("span.dim", `${tick}t ${source}`), body));
    }
    while (this.#lines.children.length > MOST_LINES) this.#lines.children[0].remove();
    show(this.#empty, !this.#lines.children.length);
    if (atEnd && log.length) scroll.scrollTop = scroll.scrollHeight;
  }
}
