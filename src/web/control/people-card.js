// The control page's card for running an evening: who may join, who is here, invites and bans.

import { pageUrl, publicRoot } from "../api.js";
import { copy } from "../ui/clipboard.js";
import { h, setText, showEach } from "../ui/dom.js";
import { holderName } from "../ui/seat.js";
import { attempt } from "../ui/toast.js";
import { button, card, checkbox, form, textField } from "./widgets.js";

/** @import { Command, Desk, Person } from "../types.js" */

const ORDER = ["pending", "seated", "queued", "watching"];
const LOOPBACK = /^(localhost|127\..*|\[::1\])$/;

/** @param {Command} command @param {string} room */
export function peopleCard(command, room) {
  const lock = checkbox("Lock joins", (on) => command("lock", { on }));
  const approval = checkbox("Approve names", (on) => command("approval", { on }));
  const rotate = checkbox("Rotate the queue", (on) => command("rotate", { on }));
  const guest = textField("Guest's name (optional)", 20);
  const [people, invites, bans] = [h("ul"), h("ul"), h("ul")];
  const warning = h("p.dim.warning");
  publicRoot().then((root) => {
    if (!LOOPBACK.test(new URL(root).hostname)) return;
    setText(warning, "Join links work only on this computer. Serve with --public-url to let others in.");
  }, console.warn);

  // With the name that the host gave, a guest needs no approval.
  const copyInvite = attempt(async (/** @type {string} */ invite, /** @type {string | null} */ name) => {
    await copy(pageUrl("play", room, { invite, name }, await publicRoot()).href, "Copied the invite link");
  });

  async function invite() {
    const name = guest.value || null;
    const reply = await command("invite", { name });
    if (!reply) return;
    guest.value = "";
    await copyInvite(reply.invite, name);
  }

  /** @param {string} name @param {string} state @param {HTMLElement[]} actions */
  const row = (name, state, ...actions) => h("li.row", holderName(name), h("small.dim.spacer", state), actions);

  /** @param {Person} person */
  function personRow({ person, name, kind, place, seat, away }) {
    const act = (/** @type {string} */ label) => button(label, () => command(label.toLowerCase(), { person }));
    const state = [seat ? `seat ${seat}` : place, kind !== "person" && kind, away && "away"]
      .filter(Boolean)
      .join(" · ");
    const element = row(
      name,
      state,
      ...(place === "pending" ? ["Approve", "Refuse", "Ban"] : ["Kick", "Ban"]).map(act),
    );
    element.dataset.place = place;
    return element;
  }

  /** @param {Desk["invites"][0]} guest */
  function inviteRow({ invite, name, used }) {
    const actions = [
      button("Copy link", () => copyInvite(invite, name)),
      button("Revoke", () => command("revoke", { invite })),
    ];
    return row(name || "Guest", used ? "invite in use" : "invited", ...actions);
  }

  /** @param {string} name */
  function banRow(name) {
    const unban = button("Unban", () => command("unban", { name }));
    return row(name, "banned", unban);
  }

  const reset = button("Reset standings", () => command("reset_standings"));
  return {
    element: card(
      "People",
      h("div.row", lock.element, approval.element, rotate.element),
      h("div.people", people, invites, bans),
      form(invite, guest, button("Invite", invite), reset),
      warning,
    ),
    update(/** @type {Desk} */ desk) {
      lock.input.checked = desk.status.locked;
      approval.input.checked = desk.approval;
      rotate.input.checked = desk.rotate;
      reset.disabled = desk.status.standings.length === 0;
      const present = desk.people.toSorted((a, b) => ORDER.indexOf(a.place) - ORDER.indexOf(b.place));
      showEach(people, present, personRow);
      showEach(invites, desk.invites, inviteRow);
      showEach(bans, desk.bans, banRow);
    },
  };
}
