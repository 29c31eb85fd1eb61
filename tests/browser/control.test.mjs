// Directing a show and running an evening from the control page, with Twitch chat from an IRC server of our own.

import assert from "node:assert/strict";
import { once } from "node:events";
import { writeFile } from "node:fs/promises";
import { createServer } from "node:net";
import { join } from "node:path";
import { test } from "node:test";
import { drawnTick, grandstand, launch, serve, TOKEN, temporaryFolder, until } from "./harness.mjs";
import { expectText, HAND, locate, RUNNERS, TRACK } from "./track.mjs";

const press = (page, name) => page.getByRole("button", { name, exact: true }).first().click();

/** Paused first, or a match that is older than its new duration would end before the step. */
async function finishMatch(server, room) {
  await server.api(`/api/rooms/${room}/pause`, {});
  await server.api(`/api/rooms/${room}/set`, { params: { duration: 10 } });
  await server.api(`/api/rooms/${room}/step`, { ticks: 240 });
}

/** Joins from a page's own origin. The last notice's type is in `window.places[name]`. */
function joinAs(page, name, invite = "") {
  return page.evaluate(
    ([name, invite]) => {
      window.places ??= {};
      const query = new URLSearchParams(invite ? { name, invite } : { name });
      const socket = new WebSocket(`ws://${location.host}/api/rooms/track/play?${query}`);
      socket.onclose = () => (window.places[name] = "closed");
      socket.onmessage = ({ data }) => {
        const type = typeof data === "string" && JSON.parse(data).type;
        if (["pending", "queued", "seated"].includes(type)) window.places[name] = type;
      };
    },
    [name, invite],
  );
}

test("the control page directs the overlay, and its marks land in the replay", async (t) => {
  const server = await serve(t, TRACK);
  const browser = await launch(t);
  await expectText(await browser.open(`${server.url}/control/track`), ".failure", "needs the token");
  const desk = await browser.open(`${server.url}/control/track#token=${TOKEN}`);
  const overlay = desk.frameLocator(".preview");
  const status = () => server.api("/api/rooms/track");
  await desk.getByLabel("Replay great moments by itself").uncheck();

  await desk.keyboard.press("f");
  await until("the whole field", async () => (await locate(overlay, HAND)).x);
  await press(desk, "2 NPC 002");
  await until("a close-up", async () => (await locate(overlay, RUNNERS[2])).width > 40);
  await expectText(desk, "code", "/api/rooms/track/camera?mode=follow&seat=2");

  await desk.getByRole("textbox", { name: "Caption" }).fill("Grand final");
  await desk.keyboard.press("Enter");
  await expectText(overlay, ".caption", "Grand final");
  await press(desk, "Clear");
  await overlay.locator(".caption p").waitFor({ state: "detached" });

  await until("something to replay", async () => (await drawnTick(overlay)) > 24);
  await press(desk, "Replay");
  await expectText(overlay, ".clip-label", "Replay");
  await press(desk, "Back to live");
  await overlay.locator('[data-air="live"]').waitFor();

  await desk.getByLabel("Label (optional)").fill("Look");
  const earliest = await drawnTick(overlay);
  await press(desk, "Mark");
  await expectText(desk, ".toast", /mark/i);
  const latest = await drawnTick(overlay);
  await press(desk, "Pause");
  await expectText(overlay, ".slate", "Paused");
  await press(desk, "Resume");

  const { match } = await status();
  await desk.getByLabel("Game", { exact: true }).selectOption("bomber");
  await press(desk, "Play now");
  await expectText(overlay, ".headline h1", /bomber/i);
  const second = (await status()).match;
  await press(desk, "Restart");
  await until("another match", async () => (await status()).match !== second);

  const [best] = await grandstand("highlights", join(server.replays, `${match}.gsr`));
  assert.match(best.reason, /^Marked: Look/);
  // The match itself was 60 ticks further on.
  assert.ok(best.at > earliest - 24 && best.at < latest + 24, `${best.at} is not near ${earliest}–${latest}`);
});

/** Serves the rooms of a `grandstand.toml`. */
async function serveConfig(t, text) {
  const config = join(await temporaryFolder(t), "grandstand.toml");
  await writeFile(config, text);
  return serve(t, "--config", config);
}

test("the control page runs an evening", async (t) => {
  const server = await serveConfig(t, `[rooms.track]\ngame = ${JSON.stringify(TRACK)}\nresults = 1\n`);
  const desk = await (await launch(t)).open(`${server.url}/control/track#token=${TOKEN}`);
  const overlay = desk.frameLocator(".preview");
  const row = (name) => desk.locator(".people li", { hasText: name });
  const placed = (name, place) => desk.waitForFunction(([name, place]) => window.places[name] === place, [name, place]);
  const turnOn = async (label) =>
    Promise.all([desk.waitForResponse((it) => it.request().method() === "POST"), desk.getByLabel(label).click()]);

  await turnOn("Approve names");
  await joinAs(desk, "Ada");
  await placed("Ada", "pending");
  assert.ok(!JSON.stringify(await server.api("/api/rooms")).includes("Ada"));
  await press(row("Ada"), "Approve");
  await expectText(overlay, ".scoreboard", "Ada");

  await turnOn("Lock joins");
  await joinAs(desk, "Mallory");
  await placed("Mallory", "closed");
  await expectText(overlay, ".join h2", "Watch along");
  await desk.getByLabel("Guest's name").fill("Grace");
  await press(desk, "Invite");
  await row("Grace").waitFor();
  await desk.keyboard.press("Escape");
  await joinAs(desk, "Grace", (await server.api("/api/rooms/track/desk")).invites[0].invite);
  await placed("Grace", "seated");

  await turnOn("Hold each match until Start");
  await finishMatch(server, "track");
  await expectText(overlay, ".standings", "Ada");
  await expectText(desk, ".masthead .tag", "held");
  await press(desk, "Start");
  await expectText(desk, ".masthead .tag", "Live");

  await press(row("Ada"), "Ban");
  await placed("Ada", "closed");
  await press(row("Ada"), "Unban");
  await row("Ada").waitFor({ state: "detached" });
});

test("chat takes a seat's name, predicts the winner and picks the next game, and the match verifies", async (t) => {
  const irc = createServer().listen(0, "127.0.0.1");
  await once(irc, "listening");
  const connection = once(irc, "connection");
  process.env.GRANDSTAND_IRC = `127.0.0.1:${irc.address().port}`;
  const server = await serveConfig(
    t,
    `[rooms.show]\nplaylist = [${JSON.stringify(TRACK)}, "bomber", "snake"]\nchannel = "host"\n`,
  );
  const [socket] = await connection;
  socket.on("error", () => {}).resume();
  t.after(() => irc.close());
  const say = (user, text) => {
    const tags = `badge-info=;badges=;color=;display-name=${user};emotes=;id=m;room-id=7;tmi-sent-ts=1;user-id=${user}`;
    socket.write(`@${tags} :fan!fan@fan.tmi.twitch.tv PRIVMSG #host :${text}\r\n`);
  };

  say("Kai", "!join \u{e0000}");
  for (const user of ["Kai", "Lin", "Lin"]) say(user, "!vote snake");
  say("Moe", "!vote 2");
  say("Lin", "!predict 1");
  say("Moe", "!predict 2");
  const viewport = { width: 1280, height: 720 };
  const page = await (await launch(t)).open(`${server.url}/overlay/show?replays=off`, { viewport });
  await expectText(page, ".scoreboard", "Kai");
  await expectText(page, ".vote li", /snake2$/);
  await expectText(page, ".vote li", /bomber1$/);
  assert.deepEqual(await page.locator(".prediction .points").allTextContents(), ["1", "1"]);

  const { match } = await server.api("/api/rooms/show");
  await finishMatch(server, "show");
  await expectText(page, ".prediction", /Called it.*Lin$/);
  await server.api("/api/rooms/show/start", {});
  await expectText(page, ".headline h1", /snake/i);
  const file = join(server.replays, `${match}.gsr`);
  assert.equal((await grandstand("verify", file))[0].ok, true);
  assert.ok((await grandstand("info", file)).results.some((line) => line.name === "Kai"));
});
