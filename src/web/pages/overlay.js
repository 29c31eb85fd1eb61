// The page for a browser source in OBS: a whole show, or the parts of one that its URL chooses.

import { pageSubject } from "../api.js";
import { Cards, deal, publicRoot } from "../broadcast/cards.js";
import { Caption, ClipFrame, Headline, slate } from "../broadcast/graphics.js";
import { Arrangement } from "../broadcast/layout.js";
import { readOptions } from "../broadcast/options.js";
import { LAG, Programme } from "../broadcast/programme.js";
import { RoomFeed } from "../player/room-feed.js";
import { Sound } from "../player/sound.js";
import { Stage } from "../player/stage.js";
import { h, setAttribute, setText, show, toast } from "../ui/dom.js";
import { EventLines } from "../ui/event-lines.js";
import { Results } from "../ui/results.js";
import { Scoreboard } from "../ui/scoreboard.js";

/** @import { Moment } from "../player/playhead.js" */

/** Milliseconds for which a card has its turn. */
const TURN = 8000;
/** Seconds that the R key replays. */
const REPLAY = 5;

const options = readOptions(new URLSearchParams(location.search));
const { parts } = options;
const page = document.documentElement;
setAttribute(page, "data-theme", options.theme);
setAttribute(page, "data-opaque", !options.transparent);
if (options.accent) page.style.setProperty("--accent", `#${options.accent}`);

const room = new RoomFeed(pageSubject(), { preview: window !== window.top });
const programme = new Programme(room, options.replays && parts.has("field"));
const stage = new Stage({ transparent: options.transparent });
const sound = new Sound(stage);
sound.volume = options.volume;
if (parts.has("field") && options.volume) sound.unlock();
const [headline, scoreboard, events] = [new Headline(), new Scoreboard(), new EventLines({ count: 4, seconds: 5 })];
const [clipFrame, caption, cards] = [new ClipFrame(), new Caption(), new Cards()];
const results = new Results({ actions: false });
const upNext = h("p.up-next");
const notice = h("p.slate", { role: "status" });
const interval = h("div.interval", results.element, upNext);

const arrangement = new Arrangement({
  ...(parts.has("field") && { field: h("div.field", stage.element, interval, clipFrame.element, notice) }),
  ...(parts.has("scoreboard") && { headline: headline.element, scoreboard: scoreboard.element }),
  ...(parts.has("events") && { events: events.element }),
  ...(parts.has("standings") && { standings: cards.standings.element }),
  ...(parts.has("chat") && { vote: cards.vote.element, prediction: cards.prediction.element }),
  ...(parts.has("join") && { join: cards.join.element }),
  ...(parts.has("caption") && { caption: caption.element }),
});
document.body.append(arrangement.element);
if (options.mistakes.length) toast(options.mistakes.join(" "));

/** The room as it was when the picture was played, so that no card gives the result away. */
let aired = room.status;
let cardsDue = true;
room.addEventListener("status", () => {
  const { status } = room;
  caption.show(status?.show.caption ?? null);
  const air = () => {
    aired = status;
    cardsDue = true;
  };
  if (aired) setTimeout(air, LAG * 1000);
  else air();
});
room.addEventListener("connection", async () => {
  cards.root = await publicRoot().catch(() => cards.root);
  cardsDue = true;
});
addEventListener("keydown", ({ code, ctrlKey, metaKey }) => {
  if (code === "KeyR" && !ctrlKey && !metaKey) programme.replayLast(REPLAY);
  if (code === "Escape" || code === "KeyL") programme.stop();
});

function liveCamera() {
  const { mode = "director", seat = 1 } = room.status?.show.camera ?? {};
  return options.camera ?? (mode === "follow" ? seat : mode);
}

/** @param {Moment} moment @param {Moment} live */
function showField(moment, live) {
  const { clip } = programme;
  stage.camera = options.camera ?? clip?.camera ?? liveCamera();
  stage.update(moment);
  sound.update(moment);
  arrangement.fit(stage.aspect);
  clipFrame.update(clip, live);
  results.update(live);
  show(interval, live.ended && !clip);
  if (live.ended)
    setText(upNext, aired?.next_game && aired.match === live.match.id ? `Up next: ${aired.next_game}` : "");
  setAttribute(arrangement.element, "data-air", clip?.kind ?? (live.ended ? "results" : "live"));
}

/** @type {Moment["frame"]["seats"] | undefined} */
let seats;
requestAnimationFrame(function frame(now) {
  requestAnimationFrame(frame);
  const moment = programme.advance(now);
  const { live } = programme;
  setText(notice, programme.clip ? "" : slate(room, aired, live));
  if (aired && (cardsDue || seats !== live?.frame.seats)) {
    [cardsDue, seats] = [false, live?.frame.seats];
    cards.update(aired, seats?.map((seat) => seat.color) ?? []);
  }
  deal(arrangement.deck, Math.floor(now / TURN));
  if (!moment || !live) return;
  if (parts.has("field")) showField(moment, live);
  for (const part of [headline, scoreboard, events]) if (part.element.isConnected) part.update(live);
  setAttribute(arrangement.element, "data-match", live.match.id);
  setAttribute(arrangement.element, "data-ended", live.ended);
});
