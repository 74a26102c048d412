// "Play someone now": nobody is matched with themselves, or with somebody who has gone.
import type { Page } from "@playwright/test";
import { Actor, BuzzerJudge, EndReason, GameStatus } from "snakepit";
import type { Server } from "../../typescript/tests/server";
import {
  button,
  buzzAndRoll,
  confirm,
  expect,
  gameOf,
  goHome,
  heading,
  idOf,
  PHONE,
  players,
  setHidden,
} from "./fixtures";
import { newTab, test } from "./users";

/** Returns the lobby's id, once the seat in it is watched. */
async function search(page: Page): Promise<string> {
  await button(page, "Play someone now").click();
  await expect(players(page)).toHaveText([/you$/]);
  return idOf(page);
}

const expectOver = (server: Server, gameId: string): Promise<void> =>
  expect
    .poll(async () => (await server.games.getGame({ gameId })).game?.status)
    .toBe(GameStatus.OVER);

async function expectAnotherLobby(page: Page, before: string): Promise<void> {
  await expect(page).not.toHaveURL(new RegExp(before));
  await expect(players(page)).toHaveText([/you$/]);
}

test("two strangers are matched under the lottery, after a wait that can be cancelled", {
  tag: "@main",
}, async ({ server, visit }) => {
  const [ann, bo] = [await visit("/"), await visit("/")];
  const cancelled = await search(ann);
  await expect(heading(ann)).toHaveText("Looking for a rival");
  await expect(ann.getByRole("timer")).toHaveText(/^\d+ s$/);
  await button(ann, "Cancel").click();
  await expect(button(ann, "New game")).toBeVisible();
  expect((await server.games.getGame({ gameId: cancelled })).game?.status).toBe(GameStatus.OVER);

  await ann.getByLabel("Your name").fill("Ann");
  await Promise.all([ann, bo].map((page) => button(page, "Play someone now").click()));
  await buzzAndRoll(bo);
  await expect(players(bo).filter({ hasText: "Ann" })).toBeVisible();
  expect(idOf(ann)).toBe(idOf(bo));
  expect((await gameOf(server, ann)).rules).toMatchObject({
    buzzer: { judge: BuzzerJudge.LOTTERY },
    presence: { forfeitAfter: { seconds: 120n } },
  });
});

test("Back or a closed tab gives the seat up at once, and Forward starts no search", async ({
  server,
  visit,
}) => {
  const page = await visit("/", PHONE);
  const first = await search(page);
  await page.goBack();
  await expectOver(server, first);
  await page.goForward();
  await expect(heading(page)).toHaveText("The search has stopped");
  const second = await search(page);
  await page.close({ runBeforeUnload: true });
  await expectOver(server, second);
  for (const gameId of [first, second]) {
    const exits = [];
    for await (const { kind, actor } of server.connect().watch(gameId))
      if (kind.case === "left") exits.push(actor);
    expect(exits).toEqual([Actor.PLAYER]);
  }
});

test("a search goes on after a reload or a look elsewhere, but asks after a long absence", async ({
  server,
  visit,
}) => {
  const page = await visit("/");
  const first = await search(page);
  await page.reload();
  await expectAnotherLobby(page, first);

  const second = idOf(page);
  await setHidden(page, true);
  await expectOver(server, second);
  await setHidden(page, false);
  await expectAnotherLobby(page, second);

  await setHidden(page, true);
  await expectOver(server, idOf(page));
  // The page tells the time by the server's Date header.
  await page.route("**/WatchGame", async (route) => {
    const response = await route.fetch();
    const date = new Date(Date.now() + 120_000).toUTCString();
    await route.fulfill({ response, headers: { ...response.headers(), date } });
  });
  await setHidden(page, false);
  await expect(heading(page)).toHaveText("The search has stopped");
});

test("a lost answer and a second tab share one seat, and a marked bot comes instead", async ({
  backEnd,
  visit,
}) => {
  const page = await visit("/");
  await page.route("**/QuickMatch", (route) => route.fetch().then(() => page.reload()), {
    times: 1,
  });
  await Promise.all([page.waitForEvent("load"), button(page, "Play someone now").click()]);
  const id = await search(page);
  const tab = await newTab(page, "/");
  await button(tab, "Play someone now").click();
  await expect(players(tab)).toHaveText([/you/, /bot/]);
  await expect(tab.getByRole("list", { name: "Moves" })).toContainText("(bot) joined.");
  expect((await backEnd.games.listGames({})).games).toMatchObject([{ gameId: id }]);
});

test("a search that met an outage does not start again unasked", async ({
  backEnd,
  server,
  visit,
}) => {
  const page = await visit("/");
  await server.kill();
  await button(page, "Play someone now").click();
  await expect(page.getByText("Reconnecting")).toBeVisible();
  await page.getByRole("link", { name: "Snake", exact: true }).click();
  await expect(page.getByText("Reconnecting")).toHaveCount(0);
  await server.start();
  await goHome(page);
  await page.reload();
  await button(page, "Play the bots").click();
  await expect(heading(page)).toHaveText("Your turn");
  expect((await backEnd.games.listGames({})).games).toHaveLength(1);
});

test("a lobby that gives way is matched again, and the end leads to a new stranger", async ({
  server,
  visit,
}) => {
  const [ann, bo, cy] = [await visit("/"), await visit("/"), await visit("/")];
  const older = await search(ann);
  // Bo fills Ann's lobby and never watches it, so Cy gets a lobby of her own.
  await bo.route("**/WatchGame", (route) => route.abort());
  await button(bo, "Play someone now").click();
  await expect(players(ann).last()).toContainText("away");
  const newer = await search(cy);
  await button(bo, "Cancel").click();
  await buzzAndRoll(cy);
  expect(idOf(cy)).toBe(older);
  const { game } = await server.games.getGame({ gameId: newer });
  expect(game?.outcome?.reason).toBe(EndReason.MATCH_AGAIN);

  await cy.getByText("Rules, link and leaving").click();
  await confirm(cy, "Leave");
  await button(ann, "Play someone new").click();
  await expect(heading(ann)).toHaveText("Looking for a rival");

  // Friends on the same board do not get the strangers' forfeit.
  await button(cy, "Play this board").click();
  await expect(heading(cy)).toHaveText("Gather your players");
  const { rules } = await gameOf(server, cy);
  expect(rules?.presence).toBeDefined();
  expect(rules?.presence?.forfeitAfter).toBeUndefined();
});

test("one whose lobby started without them is offered another search, and none starts unasked", async ({
  visit,
}) => {
  const [ann, bo, cy] = [await visit("/"), await visit("/"), await visit("/")];
  await ann.route("**/WatchGame", (route) => route.abort());
  await button(ann, "Play someone now").click();
  await expect(players(ann)).toContainText(["away"]);
  const lost = idOf(ann);
  await button(bo, "Play someone now").click();
  await expect(players(bo)).toHaveCount(2);
  await setHidden(ann, true);
  await expect(players(bo)).toHaveText([/you$/]);
  await button(cy, "Play someone now").click();
  await bo.getByText("Rules, link and leaving").click();
  await confirm(bo, "Leave");
  await expect(heading(cy)).toContainText("wins");

  await ann.unroute("**/WatchGame");
  await ann.reload();
  await expect(heading(ann)).toHaveText("The search has stopped");
  expect(await search(ann)).not.toBe(lost);
});

test("a full lobby that is cancelled while it waits for a watch is a stopped search, not a game", async ({
  backEnd,
  visit,
}) => {
  const [ann, bo] = [await visit("/"), await visit("/")];
  const gameId = await search(ann);
  await bo.route("**/WatchGame", (route) => route.abort());
  await button(bo, "Play someone now").click();
  await expect(players(ann)).toHaveCount(2);
  await backEnd.games.cancelGame({ gameId });
  expect((await backEnd.games.getGame({ gameId })).game?.openSeats).toBe(0);
  await expect(heading(ann)).toHaveText("The search has stopped");
  await bo.unroute("**/WatchGame");
  await bo.reload();
  await expect(heading(bo)).toHaveText("The search has stopped");

  // One that had started is a game, even with no roll in it.
  await search(ann);
  await button(bo, "Play someone now").click();
  await expect(button(ann, "Buzz")).toBeVisible();
  await backEnd.games.cancelGame({ gameId: idOf(ann) });
  await ann.reload();
  await expect(heading(ann)).toHaveText("The game was called off.");
});

test("one who lost the seat while off the network is matched again", async ({ server, visit }) => {
  const page = await visit("/");
  await page.route("**/WatchGame", (route) => route.abort());
  await button(page, "Play someone now").click();
  await expect(players(page)).toContainText(["away"]);
  const lost = idOf(page);
  await expectOver(server, lost);
  await page.unroute("**/WatchGame");
  await expectAnotherLobby(page, lost);
});
