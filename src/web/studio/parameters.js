// A control for each of a game's parameters, and the changes from its defaults, ready to copy.

import { copy } from "../ui/clipboard.js";
import { fill, h, setAttribute, setText, show } from "../ui/dom.js";
import { icon, iconButton } from "../ui/icon.js";

/** @import { ParamSpec, ParamValue, Studio } from "../types.js" */
/** @typedef {(name: string, value: ParamValue | null) => Promise<void>} Apply Null restores the default. */

/** Milliseconds for which a control that was just used ignores the server's older value. */
const SETTLING = 700;
/** A slider that is being dragged sends at most one value in this many milliseconds. */
const DRAG_INTERVAL = 120;

class Parameter {
  /** @type {(HTMLInputElement | HTMLSelectElement)[]} */
  #fields;
  #usedAt = -SETTLING;
  #dragTimer = 0;
  #reset;
  #spec;

  /** @param {string} name @param {ParamSpec} spec @param {Apply} apply */
  constructor(name, spec, apply) {
    this.#spec = spec;
    this.#fields = fieldsFor(name, spec);
    this.#reset = iconButton("restart", `Reset ${name} to ${spec.default}`, () => apply(name, null));
    for (const field of this.#fields) {
      const send = () => field.reportValidity() && apply(name, this.#read(field));
      field.addEventListener("input", () => {
        this.#usedAt = performance.now();
        if (field.type !== "range") return;
        this.#write(this.#read(field));
        // Dragging a `restart` parameter would start a match at every notch.
        if (spec.restart || this.#dragTimer) return;
        this.#dragTimer = setTimeout(() => {
          this.#dragTimer = 0;
          send();
        }, DRAG_INTERVAL);
      });
      field.addEventListener("change", () => {
        this.#usedAt = performance.now();
        send();
      });
    }
    const [field, slider] = this.#fields;
    const restart = spec.restart && h("span.tag", { title: "Changing it starts a new match" }, "restarts");
    const head = h("div.row", h("code", name), restart, h("span.spacer"), this.#reset, field);
    this.element = h("li.parameter", head, slider, spec.doc && h("p.dim", spec.doc));
  }

  /** @param {ParamValue} value */
  update(value) {
    setAttribute(this.element, "data-changed", value !== this.#spec.default);
    show(this.#reset, value !== this.#spec.default);
    if (performance.now() - this.#usedAt > SETTLING) this.#write(value);
  }

  /** @param {HTMLInputElement | HTMLSelectElement} field @returns {ParamValue} */
  #read(field) {
    if (field instanceof HTMLSelectElement) return this.#spec.choices[field.selectedIndex];
    if (field.type === "checkbox") return field.checked;
    return field.type === "text" ? field.value : field.valueAsNumber;
  }

  /** @param {ParamValue} value */
  #write(value) {
    for (const field of this.#fields) {
      const beingTypedIn = field === document.activeElement && ["text", "number"].includes(field.type);
      if (field instanceof HTMLInputElement && field.type === "checkbox") field.checked = value === true;
      else if (!beingTypedIn && field.value !== String(value)) field.value = String(value);
    }
  }
}

/** @param {string} name @param {ParamSpec} spec */
function fieldsFor(name, { choices, min, max, step, default: initial }) {
  const label = { "aria-label": name };
  if (choices.length) return [h("select", label, ...choices.map((choice) => h("option", String(choice))))];
  if (typeof initial === "boolean") return [h("input", label, { type: "checkbox" })];
  if (typeof initial === "string") return [h("input", label, { type: "text" })];
  // Without a minimum, steps count from the `value` attribute, as the engine's do from the default.
  const number = h("input", label, { type: "number", required: true, min, max, step: step ?? "any", value: initial });
  if (min === null || max === null || min === max) return [number];
  // On a vast range, every useful value would lie in the slider's first pixels. The number takes the rest.
  const top = initial > min && max - min > 50 * (initial - min) ? min + 5 * (initial - min) : max;
  const notch = step ?? 10 ** Math.floor(Math.log10((top - min) / 100));
  return [number, h("input", { type: "range", "aria-label": `${name} slider`, min, max: top, step: notch })];
}

/** @param {ParamValue} value */
const shellWord = (value) => (/^[\w.+-]+$/.test(String(value)) ? value : `'${String(value).replaceAll("'", "'\\''")}'`);

/** The changes as each place takes them. @type {Record<string, (changes: [string, ParamValue][]) => string>} */
const FORMATS = {
  Flags: (changes) => changes.map(([name, value]) => `--set ${name}=${shellWord(value)}`).join(" "),
  Lua: (changes) => changes.map(([name, value]) => `${name} = ${JSON.stringify(value)},`).join("\n"),
  TOML: (changes) => `params = { ${changes.map(([name, value]) => `${name} = ${JSON.stringify(value)}`).join(", ")} }`,
};

export class Parameters {
  #list = h("ul.scroll");
  #flags = h("code.flags");
  #footer;
  /** @type {Map<string, Parameter>} */
  #controls = new Map();
  /** @type {[string, ParamValue][]} */
  #changes = [];
  #declared = "";
  #apply;

  /** @param {Apply} apply */
  constructor(apply) {
    this.#apply = apply;
    const buttons = Object.entries(FORMATS).map(([name, format]) =>
      h("button", { onclick: () => copy(format(this.#changes)), "aria-label": `Copy as ${name}` }, icon("copy"), name),
    );
    this.#footer = h(
      "div.changes",
      { hidden: true },
      h("h2.label", "Your changes"),
      this.#flags,
      h("div.row", buttons),
    );
    this.element = h("section.card.parameters", h("h2.label", "Parameters"), this.#list, this.#footer);
  }

  /** @param {Studio} studio */
  update({ info, params, changed }) {
    const declared = JSON.stringify(info.params);
    if (declared !== this.#declared) {
      this.#declared = declared;
      const specs = Object.entries(info.params);
      this.#controls = new Map(specs.map(([name, spec]) => [name, new Parameter(name, spec, this.#apply)]));
      fill(this.#list, ...[...this.#controls.values()].map((control) => control.element));
    }
    for (const [name, control] of this.#controls) control.update(params[name]);
    this.#changes = Object.entries(changed);
    show(this.#footer, this.#changes.length);
    setText(this.#flags, FORMATS.Flags(this.#changes));
  }
}
