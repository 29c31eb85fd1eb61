// Builds the overlay's URL from the streamer's choices, and hands it over as a link or as a file.

import { pageUrl, url } from "../api.js";
import { DEFAULT_VOLUME, PARTS, THEMES } from "../overlay/options.js";
import { copy } from "../ui/clipboard.js";
import { h } from "../ui/dom.js";
import { waitingPage } from "./waiting-page.js";
import { button, card, checkbox, select } from "./widgets.js";

/** @param {string} room @param {(address: URL) => void} preview Called at once, and on each change. */
export function sourceCard(room, preview) {
  const parts = PARTS.map((part) => checkbox(part, refresh, true));
  const transparent = checkbox("transparent", refresh);
  const theme = select(
    "Theme",
    THEMES.map((name) => [name, name]),
  );
  const volume = h("input", { type: "range", min: 0, max: 100, step: 5, value: DEFAULT_VOLUME, onchange: refresh });
  const shown = h("input", {
    readonly: true,
    "aria-label": "Overlay URL",
    onfocus: (event) => event.target.select(),
  });
  theme.addEventListener("change", refresh);

  function address() {
    const chosen = PARTS.filter((_, index) => parts[index].input.checked);
    const overlay = pageUrl("overlay", room, {
      parts: chosen.length > 0 && chosen.length < PARTS.length ? chosen.join() : null,
      transparent: transparent.input.checked ? "on" : null,
      theme: theme.value === THEMES[0] ? null : theme.value,
      volume: volume.valueAsNumber === DEFAULT_VOLUME ? null : volume.value,
    });
    overlay.search = overlay.search.replaceAll("%2C", ",");
    return overlay;
  }

  function refresh() {
    shown.value = address().href;
    preview(address());
  }

  function download() {
    const href = URL.createObjectURL(new Blob([waitingPage(address(), url("static/logo.svg"))], { type: "text/html" }));
    h("a", { href, download: `grandstand-${room}.html` }).click();
    URL.revokeObjectURL(href);
  }

  refresh();
  const copyButton = button("Copy URL", () => copy(shown.value, "Copied. Paste it into a browser source in OBS."));
  copyButton.classList.add("primary");
  const fileButton = button("Save as file", download);
  fileButton.title = "A local file for OBS that waits until the server is running";
  return card(
    "Source for OBS",
    shown,
    h("div.row.even", copyButton, fileButton),
    h(
      "div.row",
      parts.map((part) => part.element),
    ),
    h("div.row", h("label.check", "Theme", theme), transparent.element, h("label.check", "Volume", volume)),
  );
}
