// The streamer's desk: the overlay as it airs, and a control for everything about the show.

import { ApiError, pageSubject, poll, request, roomPath, token, url } from "../api.js";
import { peopleCard } from "../control/people-card.js";
import { cameraCard, captionCard, matchCard, replayCard } from "../control/show-cards.js";
import { sourceCard } from "../control/source-card.js";
import { button, card } from "../control/widgets.js";
import { copy } from "../ui/clipboard.js";
import { h, setAttribute, setText, show } from "../ui/dom.js";
import { clock, explain } from "../ui/format.js";
import { isTyping } from "../ui/keys.js";
import { masthead, showFailure } from "../ui/masthead.js";
import { toast } from "../ui/toast.js";

const POLL_INTERVAL = 1000;

const name = pageSubject();
const call = h("code.spacer", "Press a control to see its HTTP call.");
let lastCall = "";
const copyCall = button("Copy as curl", () => copy(lastCall, "Copied, with your token in it"));
copyCall.disabled = true;
const commands = { sent: 0, answered: 0 };

/** Runs a control, says how it went, and gives its reply or null. @type {import("../types.js").Command} */
async function command(control, fields = {}) {
  const address = url(roomPath(name, control), /** @type {import("../api.js").Query} */ (fields));
  setText(call, `POST ${address}`);
  lastCall = `curl -X POST -H "Authorization: Bearer ${token}" "${address}"`;
  copyCall.disabled = false;
  commands.sent++;
  const reply = await request(roomPath(name, control), fields).catch((error) => {
    toast(explain(error));
    return null;
  });
  commands.answered++;
  if (reply) toast(reply.message);
  await refresh();
  return reply;
}

const preview = h("iframe.preview", { title: "The overlay, as it airs", tabindex: -1 });
const source = sourceCard(name, (address) => {
  address.searchParams.set("volume", "0");
  if (preview.src !== address.href) preview.src = address.href;
});
const cards = [cameraCard, replayCard, captionCard, matchCard].map((make) => make(command));
const people = peopleCard(command, name);
const [phase, summary] = [h("span.tag"), h("span.dim.summary")];
const trouble = h("p.trouble", { role: "alert", hidden: true });
const calls = card("For a Stream Deck", h("div.row", call, copyCall));

const columns = [
  [preview, people.element, calls],
  [...cards.map((each) => each.element), source],
];
// Hidden until the first desk says how its switches stand.
const main = h(
  "main.control",
  { hidden: true },
  columns.map((column) => h("div.cards", column)),
);
document.title = `${name} · Control`;
document.body.append(masthead(h("h1", name), phase, summary), trouble, main);

addEventListener("keydown", (event) => {
  const key = /^(?:Key|Digit|Numpad)(.)$/.exec(event.code)?.[1];
  if (isTyping(event) || !key || event.ctrlKey || event.metaKey || event.altKey || event.repeat) return;
  /** @type {HTMLElement | null} */ (document.querySelector(`[aria-keyshortcuts="${key}"]`))?.click();
});

/** Says whether to go on asking. */
async function refresh() {
  let problem = "";
  try {
    const { answered } = commands;
    /** @type {import("../types.js").Desk} */
    const desk = await request(roomPath(name, "desk"));
    // A desk from before the newest command would put its switch back.
    if (commands.sent !== answered) return true;
    show(main, true);
    for (const each of [...cards, people]) each.update(desk);
    const { status } = desk;
    setText(phase, status.phase === "playing" ? "Live" : status.phase);
    setAttribute(phase, "class", status.phase === "playing" ? "tag live" : "tag accent");
    const facts = [
      `${status.title} ${clock(status.tick / status.tick_rate)}`,
      `next: ${status.next_game}`,
      `${status.spectators} watching`,
      status.delay > 0 && `airs ${status.delay} s late`,
    ];
    setText(summary, facts.filter(Boolean).join(" · "));
    problem = desk.disk_error ?? status.error ?? "";
  } catch (error) {
    if (error instanceof ApiError && (error.status === 401 || error.status === 404)) {
      showFailure(error.status === 401 ? "This page needs the token" : "No such room", error);
      return false;
    }
    problem = explain(error);
  }
  setText(trouble, problem);
  show(trouble, problem);
  return true;
}

poll(POLL_INTERVAL, refresh);
