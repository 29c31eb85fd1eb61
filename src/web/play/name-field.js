// Where a visitor gives their name. It starts as the one that they gave last time, or that the link suggests.
import { h } from "../ui/dom.js";

/** The server has the last word on a name; `maxlength` only stops a pasted page of text. */
export function nameField() {
  const query = new URLSearchParams(location.search);
  const [suggested, last] = [query.get("name"), localStorage.getItem("name")];
  // Only the name in an invite is spared the host's approval.
  const value = query.has("invite") ? (suggested ?? last) : (last ?? suggested);
  return h("input", { value, autofocus: true, autocomplete: "nickname", maxlength: 200, placeholder: "Player" });
}
