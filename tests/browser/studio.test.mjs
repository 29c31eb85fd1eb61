// The designer's page, with a game being edited under it.

import assert from "node:assert/strict";
import { test } from "node:test";
import { expectText, launch, TOKEN, until } from "./harness.mjs";
import { edit, expectPicture, HAND, locate, serveTrack, trackCopy } from "./track.mjs";

test("the studio", async (t) => {
  const game = await trackCopy(t);
  const server = await serveTrack(t, "", game);
  const browser = await launch(t);
  const page = await browser.open(`${server.url}/studio/track`, { viewport: { width: 1280, height: 720 } });
  const click = (name) => page.getByRole("button", { name }).click();

  await t.test("needs the token", async () => {
    await expectText(page, "main", "It is for the operator");
    await Promise.all([page.waitForEvent("load"), page.goto(`${server.url}/studio/track#token=${TOKEN}`)]);
    await expectPicture(page, (tick) => tick > 48);
  });

  await t.test("shows what the scripts print, and where a tick's time goes", async () => {
    await expectText(page, ".output", /second\s+\d/);
    await expectText(page, ".timings", /Rules.*µs.*View.*Seat 2: classic/);
  });

  await t.test("pauses and steps, and marks what the step changed", async () => {
    await click("Pause");
    await page.getByRole("button", { name: "Resume" }).waitFor();
    const tick = await server.tick();
    await expectPicture(page, tick);
    await expectText(page, ".state h2", new RegExp(`tick ${tick}$`));
    await click("Step one tick");
    await expectPicture(page, tick + 1);
    await expectText(page, ".state [data-changed]", new RegExp(`^swept${tick + 1}$`));
    assert.equal(await page.locator(".state [data-changed]").count(), 1);
    await page.getByLabel("Search the state").fill("runners[2]");
    await expectText(page, ".state .leaf:visible", "runners[2].x200");
    assert.equal(await page.locator(".state .leaf:visible").count(), 1);
  });

  await t.test("rewinds, and runs on from there under a new parameter", async () => {
    const before = await server.status();
    await server.control("step", { ticks: 120 });
    await expectPicture(page, await server.tick());
    await page.getByLabel("pace", { exact: true }).fill("9");
    await page.keyboard.press("Tab");
    await expectText(page, ".changes", "--set pace=9");
    await page.getByLabel("Timeline").fill("120");
    await expectPicture(page, 120);
    await click("Run on from here");
    await until("a fork", async () => (await server.status()).match !== before.match);
    await page.getByRole("button", { name: "Run on from here" }).waitFor({ state: "hidden" });
    await click("Step one tick");
    await until("120 ticks at the old pace and one at the new", async () => {
      const { tick, x } = await locate(page, HAND);
      return tick === 121 && Math.abs(x - (20 + 120 + 9)) < 1.5;
    });
    // The fork's own feed begins at tick 120, but its history goes further back.
    await page.getByLabel("Timeline").fill("10");
    await expectPicture(page, 10);
    await click("Back to live");
    await click("Reset pace");
    await page.locator(".changes").waitFor({ state: "hidden" });
  });

  await t.test("restarts with the same seed, at another speed", async () => {
    const before = await server.api("/api/rooms/track/studio");
    await click("Same seed");
    await until("a new match", async () => (await server.status()).match !== before.status.match);
    assert.equal((await server.api("/api/rooms/track/studio")).seed, before.seed);
    await server.control("resume");
    await page.getByLabel("Speed").selectOption("2");
    await until("the new speed", async () => (await server.status()).speed === 2);
  });

  await t.test("shows a saved view at once", async () => {
    await edit(game, "view.lua", "#00ff00", "#ffff00");
    await until("a yellow hand", async () => (await locate(page, [255, 255, 0])).x);
  });

  await t.test("says where a view failed, and what would help", async () => {
    const spectator = await browser.open(`${server.url}/watch/track`, { viewport: { width: 400, height: 600 } });
    await edit(game, "view.lua", "height = 40,", "hieght = 40,");
    await expectText(spectator, ".banner", /The view failed at view\.lua:\d+: .*hieght.*height/);
    await spectator.close();
    await edit(game, "view.lua", "hieght", "height");
    await page.locator(".standing-error").waitFor({ state: "hidden" });
  });

  await t.test("shows an error at its source line, and goes on after the fix", async () => {
    await edit(game, "rules.lua", "match.params.pace", "state.missing.pace");
    await expectText(page, ".standing-error mark", "state.missing.pace");
    await expectText(page, ".standing-error", /rules\.lua:\d+/);
    const { tick } = await locate(page, HAND);
    await edit(game, "rules.lua", "state.missing.pace", "match.params.pace");
    await page.locator(".standing-error").waitFor({ state: "hidden" });
    await until("the match to go on", async () => (await locate(page, HAND)).tick > tick + 48);
  });
});
