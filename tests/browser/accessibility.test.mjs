// Pages work by keyboard alone, have readable contrast, tell seats apart by more than colour, and respect reduced motion.
import assert from "node:assert/strict";
import { test } from "node:test";
import { expectAxeToPass, expectContrast, expectTabToReachAll } from "./audit.mjs";
import { serveShow } from "./chat.mjs";
import { difference, expectText, launch, PHONE, picture, serve, TOKEN, until, withRoom } from "./harness.mjs";
import { expectPicture, joinAs, record, serveTrack } from "./track.mjs";

const STILL = { viewport: { width: 1280, height: 720 }, reducedMotion: "reduce" };

/** What would move if it appeared or changed. */
const animated = (page) =>
  page.evaluate(() => {
    const moves = (style) => style.animationName !== "none" || Number.parseFloat(style.transitionDuration) > 0;
    return [...document.querySelectorAll("*")].filter((it) => moves(getComputedStyle(it))).map((it) => it.className);
  });

async function audit(page, sample) {
  await expectAxeToPass(page);
  await expectContrast(page, sample);
  await expectTabToReachAll(page);
  assert.deepEqual(await animated(page), []);
}

test("every page passes the audit", async (t) => {
  const server = await serveTrack(t, "hold = true");
  const replay = await record(server, 20);
  await server.pauseAt(130);
  const browser = await launch(t);
  const page = await browser.open(`${server.url}/#token=${TOKEN}`, STILL);

  await t.test("the lobby", async () => {
    await expectText(page, ".leader", "NPC 001");
    await page.locator(".replay").first().waitFor();
    await audit(page, "Jump in");
  });

  await t.test("a live match, and its help", async () => {
    await page.goto(`${server.url}/watch/track`);
    await expectPicture(page, 130);
    await expectText(page, ".happenings", "began lap 2");
    await audit(page, "Paused by the host");
    await page.getByRole("button", { name: "Help" }).press("Enter");
    await audit(page, "Back to live");
  });

  await t.test("a replay's results, and taking over", async () => {
    await page.goto(`${server.url}/replay/${replay}?t=20`);
    await expectText(page, ".happenings", "began lap 5");
    await audit(page, "NPC 001 wins");
    await page.keyboard.press("5");
    await page.getByRole("button", { name: "Take over" }).press("Enter");
    await audit(page, "Your name");
  });

  await t.test("the studio", async () => {
    await server.control("set", { params: { pace: 2 } });
    await page.goto(`${server.url}/studio/track`);
    await expectPicture(page, 130);
    await expectText(page, ".state", "swept");
    await audit(page, "--set pace=2");
  });

  await t.test("a page that cannot be shown", async () => {
    await page.goto(`${server.url}/watch/nowhere`);
    await page.locator(".failure").waitFor();
    await audit(page, "No such room");
  });

  await t.test("the control page", async () => {
    await page.goto(`${server.url}/control/track`);
    await (await joinAs(page, "Ada")).is("seated");
    await expectText(page, ".people", /Ada\s*seat/);
    await expectText(page, ".warning", "only on this computer");
    await audit(page, "Kick");
  });

  await t.test("playing on a phone", async () => {
    const phone = await browser.open(`${server.url}/play/track`, { ...STILL, ...PHONE, deviceScaleFactor: 1 });
    await phone.getByLabel("Your name").press("Enter");
    await phone.locator(".touch-pad .cross").waitFor();
    await expectPicture(phone, 130);
    await audit(phone, "action");
  });
});

test("the overlay is readable in every theme, and with an accent of the streamer's", async (t) => {
  const server = await serveShow(t);
  const page = await (await launch(t)).open(`${server.url}/overlay/show?replays=off`, STILL);
  const inEveryTheme = async (sample) => {
    for (const theme of ["night", "day", "neon"]) {
      await page.evaluate((theme) => (document.documentElement.dataset.theme = theme), theme);
      await expectContrast(page, sample);
    }
    assert.deepEqual(await animated(page), []);
  };
  await (await joinAs(page, "Ada", { room: "show" })).is("seated");
  await server.pauseAt(130);
  server.say("Lin", "!vote snake");
  server.say("Lin", "!predict 1");
  await server.control("caption", { text: "Grand final" });
  await expectText(page, ".slate", "Paused");
  await expectText(page, ".event-lines", "began lap 2");
  await expectText(page, ".vote li", /snake1$/);
  await expectText(page, ".prediction [data-ahead]", /1$/);
  await expectAxeToPass(page);
  await inEveryTheme("began lap");

  await server.control("caption");
  await server.finishMatch();
  await expectText(page, ".standings", "Ada");
  await expectText(page, ".prediction", "Called it");
  await expectText(page, ".up-next", "snake");
  await page.locator(".caption p").waitFor({ state: "detached" });
  await inEveryTheme("wins");

  await page.goto(`${server.url}/overlay/show?parts=scoreboard&accent=000080`);
  await expectText(page, ".headline", "Final");
  await expectContrast(page, "0:00");
});

test("a seat's colour always comes with its number or its name, and its row keeps the focus", async (t) => {
  const server = await serveTrack(t, "results = 3600");
  await server.pauseAt(130);
  const noteWords = () => {
    const { fillText } = CanvasRenderingContext2D.prototype;
    window.words = new Set();
    CanvasRenderingContext2D.prototype.fillText = function (text, ...rest) {
      window.words.add(text);
      fillText.call(this, text, ...rest);
    };
  };
  const prepare = (page) => page.addInitScript(noteWords);
  const page = await (await launch(t)).open(`${server.url}/watch/track`, { prepare });
  await page.locator('.seat[data-seat="2"]').focus();
  await (await joinAs(page, "Ada")).is("seated");
  await server.finishMatch();
  await expectText(page, ".results", "Ada");
  assert.equal(await page.evaluate(() => document.activeElement.dataset.seat), "2");

  const words = await page.evaluate(() => [...window.words]);
  assert.ok(words.includes("Ada") && words.includes("NPC 002"), `the picture says only ${words}`);
  for (const part of [".scoreboard", ".results", ".happenings"]) {
    const coloured = await page.locator(`${part} [style*="background"]`).allTextContents();
    assert.match(coloured.join(" "), /^\d( \d)*$/, part);
  }
});

test("reduced motion stills the page and calms the picture", async (t) => {
  const server = withRoom(await serve(t, "tests/fixtures/gallery"), "gallery");
  await server.pauseAt(93);
  const page = await (await launch(t)).open(`${server.url}/watch/gallery`, { reducedMotion: "no-preference" });
  await page.locator('canvas[data-tick="93"]').waitFor();
  await page.keyboard.press("Space");
  await page.locator(".tick", { hasText: "93" }).waitFor();
  assert.notDeepEqual(await animated(page), []);
  const lively = await picture(page);

  await page.emulateMedia({ reducedMotion: "reduce" });
  await until("a picture without its shaking", async () => difference(lively, await picture(page)) > 0.005);
  assert.deepEqual(await animated(page), []);
});
