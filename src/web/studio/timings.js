// Where a tick's time goes: the rules, the view and each NPC.

import { fill, h, setText, show } from "../ui/dom.js";

/** @param {number} micros */
const duration = (micros) => (micros < 1000 ? `${micros.toFixed(1)} µs` : `${(micros / 1000).toFixed(1)} ms`);

export class Timings {
  #total = h("p.dim");
  #rows = h("div.scroll.bars", { tabindex: 0 });
  element = h("section.card.timings", h("h2.label", "Time a tick"), this.#total, this.#rows);

  /** @param {import("../types.js").Studio} studio */
  update({ timings: { rules, view, npcs, budget } }) {
    const parts = [
      { name: "Rules", micros: rules },
      { name: "View", micros: view },
      ...npcs.map(({ seat, npc, micros }) => ({ name: `Seat ${seat}: ${npc}`, micros })),
    ];
    const total = parts.reduce((sum, part) => sum + part.micros, 0);
    const share = `${duration(total)}: ${((100 * total) / budget).toFixed(1)}% of ${duration(budget)}`;
    setText(this.#total, total ? share : "Measured while the match runs.");
    show(this.#rows, total);
    const cells = parts.flatMap(({ name, micros }) => {
      const bar = h("span.bar");
      bar.style.width = `${(100 * micros) / (total || 1)}%`;
      return [h("span", name), bar, h("code.micros", duration(micros))];
    });
    fill(this.#rows, cells);
  }
}
