// Copies text, and says so.
import { dialog } from "./dialog.js";
import { h } from "./dom.js";
import { toast } from "./toast.js";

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
