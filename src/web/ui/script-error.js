// A script's error, with the source lines around it.

import { h } from "./dom.js";

/** @param {import("../types.js").ScriptError} error */
export function scriptError({ message, help, file, line, snippet, tick, traceback }) {
  const place = [file && (line ? `${file}:${line}` : file), tick !== null && `tick ${tick}`].filter(Boolean);
  const lines = snippet.map(([number, text]) =>
    h(number === line ? "mark" : "span", h("span.dim", String(number).padStart(4)), `  ${text}`),
  );
  return h(
    "div.script-error",
    h("strong", message),
    place.length > 0 && h("code.dim", place.join(" · ")),
    lines.length > 0 && h("pre", lines),
    help && h("p", `Help: ${help}`),
    traceback.length > 0 && h("details", h("summary", "Traceback"), h("pre", traceback.join("\n"))),
  );
}
