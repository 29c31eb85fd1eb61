// The control page's card for running an evening: who may join, who is here, invites and bans.

import { copy, h, setText } from "../ui/dom.js";
import { holderName } from "../ui/seat.js";
import { publicRoot } from "./cards.js";
import { button, card, checkbox, form, rebuild, textField } from "./controls.js";

/** @import { Command, Desk, Person } from "./types.js" */

const ORDER = ["pending", "seated", "queued", "watching"];
const LOOPBACK = /^(localhost|127\..*|\[::1\])$/;

/** @param {Command} command @param {string} room */
export function peopleCard(command, room) {
  const lock = checkbox("Lock joins", (on) => command("lock", { on }));
  const approval = checkbox("Approve names", (on) => command("approval", { on }));
  const rotate = checkbox("Rotate the queue", (on) => command("rotate", { on }));
  const guest = textField("Guest's name (optional)", 24);
  const list = h("ul.people");
  const warning = h("p.dim.warning");
  publicRoot().then((root) => {
    if (!LOOPBACK.test(new URL(root).hostname)) return;
    setText(warning, "Join links work only on this computer. Serve with --public-url to let others in.");
  }, reportError);

  /** @param {string} code */
  async function copyInvite(code) {
    const link = new URL(`play/${encodeURIComponent(room)}?invite=${encodeURIComponent(code)}`, await publicRoot());
    await copy(link.href, "Copied the invite link");
  }

  async function invite() {
    const reply = await command("invite", guest.value ? { name: guest.value } : {});
    if (!reply) return;
    guest.value = "";
    await copyInvite(reply.invite);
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

  /** @param {Desk} desk */
  const rows = ({ people, invites, bans }) => [
    ...people.toSorted((a, b) => ORDER.indexOf(a.place) - ORDER.indexOf(b.place)).map(personRow),
    ...invites.map(({ invite, name, used }) =>
      row(
        name || "Guest",
        used ? "invite in use" : "invited",
        button("Copy link", () => copyInvite(invite)),
        button("Revoke", () => command("revoke", { invite })),
      ),
    ),
    ...bans.map((name) =>
      row(
        name,
        "banned",
        button("Unban", () => command("unban", { name })),
      ),
    ),
  ];

  const reset = button("Reset standings", () => command("reset_standings"));
  return {
    element: card(
      "People",
      h("div.row", lock.element, approval.element, rotate.element),
      list,
      form(invite, guest, button("Invite", invite), reset),
      warning,
    ),
    update(/** @type {Desk} */ desk) {
      lock.input.checked = desk.status.locked;
      approval.input.checked = desk.approval;
      rotate.input.checked = desk.rotate;
      reset.disabled = desk.status.standings.length === 0;
      rebuild(list, [desk.people, desk.invites, desk.bans], () => rows(desk));
    },
  };
}
