// Checks of a page, as it stands, for people who use a keyboard or a screen reader, or see poorly.
import assert from "node:assert/strict";
import axe from "axe-core";

/** Axe cannot judge text on a gradient, as nearly all of ours is, so `expectContrast` does that. */
export async function expectAxeToPass(page) {
  await page.evaluate(axe.source);
  const options = { iframes: false, preload: false, rules: { "color-contrast": { enabled: false } } };
  const { violations } = await page.evaluate((options) => window.axe.run(options), options);
  const faults = violations.flatMap(({ id, nodes }) => nodes.map(({ target }) => `${id}: ${target}`));
  assert.deepEqual(faults, [], page.url());
}

/** A screenshot with all text in one colour. */
async function shotWithInk(page, ink) {
  await page.evaluate((ink) => {
    const sheet = new CSSStyleSheet();
    sheet.replaceSync(`*, ::placeholder { -webkit-text-fill-color: ${ink}; -webkit-text-stroke: 1px ${ink} }`);
    document.adoptedStyleSheets = [sheet];
  }, ink);
  const png = await page.screenshot({ fullPage: true, scale: "css" });
  await page.evaluate(() => document.adoptedStyleSheets.pop());
  return png.toString("base64");
}

/** In the page: each piece of text that can be seen, with its WCAG contrast to the pixels under its letters. */
async function measureContrast(shots) {
  const decode = async (png) => {
    const image = await createImageBitmap(new Blob([Uint8Array.from(atob(png), (byte) => byte.charCodeAt(0))]));
    const context = new OffscreenCanvas(image.width, image.height).getContext("2d", { willReadFrequently: true });
    context.drawImage(image, 0, 0);
    return context;
  };
  const [inked, bare] = await Promise.all(shots.map(decode));
  const swatch = new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true });
  const linear = (value) => (value <= 10 ? value / 255 / 12.92 : ((value / 255 + 0.055) / 1.055) ** 2.4);
  const light = (rgb, at = 0) => 0.2126 * linear(rgb[at]) + 0.7152 * linear(rgb[at + 1]) + 0.0722 * linear(rgb[at + 2]);
  const isInk = (rgb, at) => rgb[at] > 235 && rgb[at + 1] < 20 && rgb[at + 2] > 235;

  const measure = (text, style, { x, y, width, height }) => {
    if (!text.trim() || width < 1 || height < 1) return [];
    Object.assign(swatch, { fillStyle: style.color }).fillRect(0, 0, 1, 1);
    const ink = light(swatch.getImageData(0, 0, 1, 1).data) + 0.05;
    const [letters, ground] = [inked, bare].map((it) => it.getImageData(x + scrollX, y + scrollY, width, height).data);
    const ratios = [];
    for (let at = 0; at < letters.length; at += 4) {
      if (!isInk(letters, at) || isInk(ground, at)) continue;
      const under = light(ground, at) + 0.05;
      ratios.push(Math.max(ink / under, under / ink));
    }
    // The worst quarter is forgiven, since the outline that finds the letters spills over their edges.
    const ratio = ratios.sort((a, b) => a - b)[Math.floor(ratios.length / 4)];
    return ratio ? [{ text, ratio }] : [];
  };

  const root = document.querySelector("dialog[open]") ?? document.body;
  return [...root.querySelectorAll("*")].flatMap((element) => {
    if (!element.checkVisibility({ visibilityProperty: true })) return [];
    if (element.matches("input, select")) {
      const style = getComputedStyle(element, element.value ? null : "::placeholder");
      return measure(element.value || element.placeholder || "", style, element.getBoundingClientRect());
    }
    return [...element.childNodes].flatMap((node) => {
      if (!(node instanceof Text)) return [];
      const range = new Range();
      range.selectNode(node);
      return measure(node.data, getComputedStyle(element), range.getBoundingClientRect());
    });
  });
}

/** All text has 4.5:1. `sample` is some that has to be among it. The page must be still. */
export async function expectContrast(page, sample) {
  await page.evaluate(() => document.fonts.ready);
  const shots = [await shotWithInk(page, "#f0f"), await shotWithInk(page, "transparent")];
  const measured = await page.evaluate(measureContrast, shots);
  assert.ok(
    measured.some(({ text }) => text.includes(sample)),
    `“${sample}” was not measured in ${page.url()}`,
  );
  assert.deepEqual(
    measured.filter(({ ratio }) => ratio < 4.5),
    [],
    page.url(),
  );
}

/** Tab reaches every control, and shows where it is. */
export async function expectTabToReachAll(page) {
  const waiting = await page.evaluateHandle(() => {
    const root = document.querySelector("dialog[open]") ?? document.body;
    const usable = (it) =>
      it.checkVisibility({ visibilityProperty: true }) && !it.closest(":disabled, [aria-hidden=true]");
    const waiting = new Set([...root.querySelectorAll("a, button, input, select, summary")].filter(usable));
    addEventListener("keyup", ({ target }) => {
      const outlined = getComputedStyle(target).opacity === "0" ? target.parentElement : target;
      if (getComputedStyle(outlined).outlineStyle !== "none") waiting.delete(target);
    });
    return waiting;
  });
  const count = await waiting.evaluate((it) => it.size);
  assert.ok(count > 0);
  // What scrolls is a stop too.
  for (let stop = 0; stop < count + 12; stop++) await page.keyboard.press("Tab");
  assert.deepEqual(await waiting.evaluate((it) => [...it].map((control) => control.outerHTML)), [], page.url());
}
