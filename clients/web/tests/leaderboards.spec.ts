// Leaderboards: who is who on one, the list of them, and the ways between a board and its games.
import type { MessageInitShape } from "@bufbuild/protobuf";
import type { Locator, Page } from "@playwright/test";
import type { Client, CreateSnakeGameRequestSchema } from "snakepit";
import { audit } from "./audit";
import { button, buzzAndRoll, expect, heading, idOf, list, PHONE, players, SEED } from "./fixtures";
import { KEY, open, test } from "./users";

const UNCOUNTED = "The next game will not count for a leaderboard.";
const rows = (page: Page): Locator => page.locator("tbody th");
const link = (page: Page, name: string): Locator => page.getByRole("link", { name, exact: true });

/** A finished game of Snake. Of equal scores the first ranks higher, so rows come in this order. */
async function score(
  { arcade }: Client,
  request: MessageInitShape<typeof CreateSnakeGameRequestSchema>,
): Promise<string> {
  const usual = { requireTokens: true, leaderboards: ["cup"] };
  const { gameId } = await arcade.createSnakeGame(Object.assign(usual, request));
  await arcade.endSnakeGame({ gameId });
  return gameId;
}

/** A running game that its first roll wins. */
function duel({ games }: Client, leaderboards: string[], requireTokens = true) {
  const players = ["ann", "bo"].map((userId) => ({ userId, name: userId.toUpperCase() }));
  return games.createGame({ players, leaderboards, requireTokens, cellCount: 6, seed: SEED });
}

test("namesakes and the nameless are told apart by their ids, on the board and in a replay", async ({
  backEnd,
  tokens,
  visit,
}) => {
  const long = `<b>auth0|${"0".repeat(40)}`;
  const names = { ann: "Ann", [`${long}1`]: "Sam", [`${long}2`]: "sa\u200bm", u4: "", u5: "" };
  for (const [userId, playerName] of Object.entries(names))
    await score(backEnd, { userId, playerName });
  const page = await visit(`/#/leaderboard/snake/cup?user=${tokens.ann}`, PHONE);
  await expect(rows(page)).toHaveText([
    "Ann you",
    `Sam ID ${long}1`,
    `sam ID ${long}2`,
    "No name ID u4",
    "No name ID u5",
  ]);
  await audit(page, page.getByText("A score opens its replay."));

  for (const [row, player] of [
    ["Ann", "you"],
    [`Sam, ID ${long}1`, `Sam ID ${long}1`],
    ["No name, ID u5", "somebody with no name ID u5"],
  ]) {
    await link(page, `0: replay of ${row}`).click();
    await expect(page.getByText("Played by")).toHaveText(`Played by ${player}`);
    await audit(page, page.getByText(UNCOUNTED));
    await link(page, "cup").click();
  }
});

test("a game of Snake that the page made says whose it is, and nothing of leaderboards", async ({
  visit,
}) => {
  const page = await visit("/");
  await page.getByLabel("Your name").fill("<i>Cy");
  await button(await open(page, "/#/snake"), "Play Snake").click();
  await expect(button(page, "Start")).toBeVisible();
  const watcher = await visit(page.url());
  await expect(watcher.getByText("Played by")).toHaveText("Played by <i>Cy");
  await button(page, "Give up").click();
  await button(page, "Really give up?").click();
  await expect(page.getByText("Played by")).toHaveText("Played by you");
  await expect(page.getByText("leaderboard")).toHaveCount(0);

  await open(page, "/#/snake");
  await page.getByRole("radio", { name: "Perfect bot" }).check();
  await button(page, "Play Snake").click();
  await expect(button(page, "End the game")).toBeVisible();
  await expect((await open(watcher, page.url())).getByText("Played by")).toHaveText(
    "Played by a bot",
  );
});

test("a score is a link only for a visitor who can open its game", async ({
  backEnd,
  tokens,
  visit,
}) => {
  await score(backEnd, { userId: "ann", playerName: "Ann", membersOnly: true });
  const his = await score(backEnd, { userId: "bo", playerName: "Bo", membersOnly: true });
  await score(backEnd, { userId: "cy", playerName: "Cy" });
  await score(backEnd, { userId: "di", playerName: "Di", requireTokens: false });
  await backEnd.games.deleteGame({
    gameId: await score(backEnd, { userId: "ed", playerName: "Ed" }),
  });
  const linked = async (page: Page): Promise<Locator> => {
    await expect(page.getByRole("table")).toHaveAttribute("aria-busy", "false");
    return page.locator("tbody tr:has(a) th");
  };
  const guest = await visit("/#/leaderboard/snake/cup");
  await expect(await linked(guest)).toHaveText(["Cy"]);
  await open(guest, "/#/leaderboard");
  await guest.getByText("I run this server").click();
  await guest.getByLabel("API key").fill(KEY);
  await button(guest, "Use key").click();
  await list(guest, "Leaderboards").click();
  await expect(await linked(guest)).toHaveText(["Ann", "Bo", "Cy", "Di"]);

  const page = await visit(`/#/leaderboard/snake/cup?user=${tokens.ann}`, PHONE);
  await expect(await linked(page)).toHaveText(["Ann you", "Cy"]);
  await audit(page, page.getByText("The other games are private, or no longer kept."));
  await link(page, "0: replay of Ann").click();
  await expect(page.getByText("Tick 0 of")).toBeVisible();
  await open(page, `/#/snake/${his}/replay`);
  await expect(page.getByRole("alert")).toHaveText("It is private. Your sign-in does not open it.");
  await expect(page.getByLabel("API key")).toHaveCount(0);
});

test("Leaderboards lists a user's own, page by page, and capitals lead to the same board", {
  tag: "@main",
}, async ({ backEnd, tokens, visit }) => {
  const page = await visit(`/#/leaderboard?user=${tokens.ann}`);
  await expect(page.getByText("You are on no leaderboard yet.")).toBeVisible();
  const { gameId } = await duel(backEnd, ["2026-W53"]);
  await backEnd.games.holdDice({ gameId, playerId: 1 });
  await backEnd.games.rollDiceAndMove({ gameId, playerId: 1 });
  await score(backEnd, { userId: "bo", leaderboards: ["his"] });
  const weeks = Array.from({ length: 52 }, (_, week) => `w/${week + 10}`);
  for (let at = 0; at < weeks.length; at += 4)
    await score(backEnd, { userId: "ann", leaderboards: weeks.slice(at, at + 4) });
  await page.reload();
  await button(page, "Show more").click();
  await expect(list(page, "Leaderboards")).toHaveText([
    "2026-w53 Ladders wins",
    ...weeks.map((week) => `${week} Snake scores`),
  ]);
  await list(page, "Leaderboards").last().click();
  await expect(rows(page)).toHaveText(["No name you ID ann"]);

  await open(page, "/#/leaderboard/wins/2026-W53");
  await expect(heading(page)).toHaveText("Ladders wins: 2026-w53");
  await expect(rows(page)).toHaveText(["ANN you", "BO"]);
});

test("a visitor with no user is told to sign in, and the API key lists every board", async ({
  backEnd,
  visit,
}) => {
  const name = "w".repeat(63);
  await score(backEnd, { userId: "bo", leaderboards: ["cup", name] });
  const page = await visit("/#/leaderboard", PHONE);
  await audit(page, page.getByText("follow your sign-in link"));
  await expect(page.getByLabel("API key")).toBeHidden();
  await page.getByText("I run this server").click();
  for (const key of ["wrong", KEY]) {
    await page.getByLabel("API key").fill(key);
    await button(page, "Use key").click();
    if (key !== KEY) await expect(page.getByRole("alert")).toContainText("did not accept");
  }
  await audit(page, page.getByText("Every leaderboard of this server."));
  await list(page, "Leaderboards").filter({ hasText: name }).click();
  await audit(page, page.getByRole("table"));
});

test("a counted game links to its boards throughout, and its players' rematch is said not to count", async ({
  backEnd,
  tokens,
  visit,
}) => {
  const { gameId } = await backEnd.games.createGame({
    players: [{ userId: "ann", name: "Ann" }],
    openSeats: 1,
    leaderboards: ["All", "2026-W53"],
    requireTokens: true,
    cellCount: 6,
    seed: SEED,
  });
  const page = await visit(`/#/game/${gameId}?user=${tokens.ann}`, PHONE);
  const boards = page.locator(".game-boards").getByRole("link");
  await expect(boards).toHaveCount(2);
  await audit(page, link(page, "all"));
  await backEnd.games.joinGame({ gameId, player: { userId: "bo", name: "Bo" } });
  await expect(button(page, "Buzz")).toBeVisible();
  await audit(page, link(page, "all"));
  await buzzAndRoll(page);
  await audit(page, page.getByText(UNCOUNTED));
  await link(page, "2026-w53").click();
  await expect(rows(page)).toHaveText(["Ann you", "Bo"]);
  await page.goBack();
  await button(page, "Play again").click();
  await expect(heading(page)).toHaveText("Waiting for the others");
  await expect(boards).toHaveCount(0);
});

async function expectCountedRematch(page: Page): Promise<void> {
  await expect(page.getByText("The rematch counts for the leaderboard too.")).toBeVisible();
  await expect(page.getByText(UNCOUNTED)).toHaveCount(0);
  await button(page, "Play again").click();
  await expect(page.getByText("The rematch counts")).toHaveCount(0);
  await expect(players(page).filter({ hasText: "you" })).toBeVisible();
  await expect(link(page, "cup")).toBeVisible();
}

test("a rematch that the back end has opened counts", async ({ backEnd, tokens, visit }) => {
  const { gameId } = await duel(backEnd, ["cup"]);
  const page = await visit(`/#/game/${gameId}?user=${tokens.ann}`);
  await buzzAndRoll(page);
  await expect(page.getByText(UNCOUNTED)).toBeVisible();
  await backEnd.matches.rematch({ gameId, playerId: 2 });
  await expectCountedRematch(page);
});

test.describe("on a server that trusts everybody", () => {
  test.use({ flags: "" });

  test("a player's own rematch counts, and every board is listed", async ({ backEnd, visit }) => {
    const page = await visit("/#/leaderboard");
    await expect(page.getByText("This server has no leaderboard yet.")).toBeVisible();
    await open(page, `/#/game/${(await duel(backEnd, ["cup"], false)).gameId}`);
    await button(page, "Play as ANN").click();
    await buzzAndRoll(page);
    await expectCountedRematch(page);
    expect((await backEnd.games.getGame({ gameId: idOf(page) })).game?.previousGameId).not.toBe("");
    await open(page, "/#/leaderboard");
    await expect(list(page, "Leaderboards")).toHaveText(["cup Ladders wins"]);
  });
});

test.describe("with only an API key", () => {
  test.use({ flags: `--api-key ${KEY}` });

  test("a visitor with no user gets no link that would ask for the key", async ({
    backEnd,
    visit,
  }) => {
    const page = await visit(`/#/snake/${await score(backEnd, { userId: "ann" })}`);
    await expect(page.locator(".game-boards")).toHaveText("Leaderboard: cup");
    await expect(link(page, "cup")).toHaveCount(0);
    await open(page, "/#/leaderboard/snake/cup");
    await expect(page.getByText("follow your sign-in link")).toBeVisible();
    await page.getByText("I run this server").click();
    await page.getByLabel("API key").fill(KEY);
    await button(page, "Use key").click();
    await expect(rows(page)).toHaveText(["No name ID ann"]);
  });
});
