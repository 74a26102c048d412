// A game in which nothing happens, and a stream that has died without a sound, look alike.
import { TurnOrder } from "snakepit";
import { test as base, button, expect, idOf, join, moves, seededGame, setHidden } from "./fixtures";
import { FaultyProxy } from "./proxy";

const test = base.extend<{ relay: FaultyProxy }>({
  relay: async ({ server }, use) => {
    const relay = new FaultyProxy(server.url);
    await use(relay);
    relay.stop();
  },
});

const SOLO = { openSeats: 1, requireTokens: false, rules: { turnOrder: TurnOrder.ROTATION } };

test("where headers wait for a body, a quiet game is live again on a return to its tab", async ({
  server,
  relay,
  visit,
}) => {
  relay.headersWith = "body";
  const page = await visit((await relay.start()) + (await seededGame(server, SOLO)));
  await join(page, "Ann");
  await setHidden(page, true);
  await expect(page.getByText("Reconnecting")).toBeVisible();
  await setHidden(page, false);
  await expect(page.getByText("Reconnecting")).toHaveCount(0);
  await button(page, "Roll").click();
  await expect(moves(page)).toHaveCount(1);
});

test("a stream that goes silent shows within 8 seconds, until one really works", async ({
  server,
  relay,
  visit,
}) => {
  const page = await visit(await relay.start());
  await page.clock.install();
  await page.goto(new URL(await seededGame(server, SOLO), page.url()).href);
  await join(page, "Ann");
  // With nothing to tell, this stream starts with a heartbeat.
  await setHidden(page, true);
  await expect(page.getByText("Reconnecting")).toBeVisible();
  await setHidden(page, false);
  await expect(button(page, "Roll")).toBeEnabled();
  await expect.poll(() => relay.flowing).toBe(true);

  relay.silent = true;
  await server.games.rollDiceAndMove({ gameId: idOf(page), playerId: 1 });
  const answered = page.waitForResponse("**/WatchGame");
  await page.clock.pauseAt((await page.evaluate(() => Date.now())) + 8000);
  await page.clock.runFor(100);
  // The next stream's headers have come through, which proves nothing.
  await answered;
  await page.clock.runFor(100);
  await expect(page.getByText("Reconnecting")).toBeVisible();
  await expect(button(page, "Roll")).toBeDisabled();

  relay.silent = false;
  await page.clock.resume();
  await page.clock.fastForward(8000);
  await expect(moves(page)).toHaveCount(1);
  await expect(page.getByText("Reconnecting")).toHaveCount(0);
});

test("a quiet game stays live, and is so again on a return to its tab", { tag: "@main" }, async ({
  visit,
}) => {
  const page = await visit("/");
  await button(page, "Play the bots").click();
  await expect(button(page, "Roll")).toBeEnabled();
  await setHidden(page, true);
  await expect(page.getByText("Reconnecting")).toBeVisible();
  await setHidden(page, false);
  await expect(page.getByText("Reconnecting")).toHaveCount(0);
  await button(page, "Roll").click();
  await expect(moves(page)).toHaveCount(3);
});
