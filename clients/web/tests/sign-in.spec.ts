// Several people in one browser: signing in and out, and what each leaves behind.
import { Direction, SnakeStatus } from "snakepit";
import { button, buzzAndRoll, expect, heading, idOf, PHONE, players } from "./fixtures";
import {
  account,
  expectShutOut,
  myGames,
  newTab,
  open,
  privateGame,
  reloadOnceExpired,
  signOut,
  stored,
  test,
  tokenOf,
} from "./users";

test("signing out takes a private game off the screen in every tab, and leaves nothing stored", {
  tag: "@main",
}, async ({ backEnd, tokens, visit }) => {
  const { gameId } = await privateGame(backEnd, "ann");
  const page = await visit(`/#/game/${gameId}?user=${tokens.ann}`);
  await buzzAndRoll(page);
  const hosting = await newTab(page, "/");
  await hosting.getByLabel("Your name").fill("Ann");
  await button(hosting, "New game").click();
  await expect(button(hosting, "Cancel game")).toBeVisible();

  await page.bringToFront();
  await signOut(page);
  await expectShutOut(page);
  await hosting.bringToFront();
  await expect(heading(hosting)).toHaveText("Take a seat");
  await expect(button(hosting, "Cancel game")).toHaveCount(0);
  await expect(hosting.getByLabel("Your name")).toHaveValue("");
  await expect(account(hosting)).toHaveCount(0);
  for (const tab of [page, hosting]) expect(await stored(tab)).toBe("{}");
  await expect(await myGames(hosting)).toHaveCount(0);

  await open(hosting, `/#/?user=${tokens.ann}`);
  await (await myGames(hosting)).filter({ hasText: "Waiting" }).click();
  await expect(button(hosting, "Cancel game")).toBeVisible();
});

test("a tab that was elsewhere at the sign-out has no seat when it comes back", async ({
  backEnd,
  tokens,
  visit,
}) => {
  const { gameId } = await privateGame(backEnd, "ann");
  const page = await visit(`/#/game/${gameId}?user=${tokens.ann}`);
  await buzzAndRoll(page);
  const other = await newTab(page, "/");
  await open(page, "/licenses.txt");
  await signOut(other);
  await page.goBack();
  await expectShutOut(page);
  expect(await stored(page)).toBe("{}");
});

test("a second user's link in the same tab gives him his own seat, and none of hers", async ({
  backEnd,
  tokens,
  visit,
}) => {
  const [shared, hers] = [
    await privateGame(backEnd, "ann", "bo"),
    await privateGame(backEnd, "ann"),
  ];
  const page = await visit(`/#/game/${hers.gameId}?user=${tokens.ann}`);
  await buzzAndRoll(page);
  await open(page, `/#/game/${shared.gameId}`);
  await expect(players(page).filter({ hasText: "you" })).toContainText("ANN");
  await expect(account(page)).toHaveText("Signed in as ann");

  await open(page, `/#/game/${shared.gameId}?user=${tokens.bo}`);
  await expect(account(page)).toHaveText("Signed in as bo");
  await expect(players(page).filter({ hasText: "you" })).toContainText("BO");
  await expect(button(page, /Play as/)).toHaveCount(0);
  await expect(await myGames(page)).toHaveText([/ANN and BO/]);
  expect(await stored(page)).not.toContain(hers.gameId);
  expect(await stored(page)).not.toContain(shared.playerTokens[1]);
  await expectShutOut(await open(page, `/#/game/${hers.gameId}`));
});

test("signing out pauses a running snake, and takes away its controls and the best score", async ({
  backEnd,
  tokens,
  visit,
}) => {
  const snack = { rows: 2, columns: 2, start: {}, obstacles: [{ row: 1 }], manualClock: true };
  const scored = await backEnd.arcade.createSnakeGame({
    settings: snack,
    userId: "ann",
    requireTokens: true,
  });
  await backEnd.arcade.startSnakeGame({ gameId: scored.gameId });
  for (const direction of [Direction.RIGHT, Direction.DOWN])
    await backEnd.arcade.tickSnakeGame({ gameId: scored.gameId, direction });
  await backEnd.arcade.endSnakeGame({ gameId: scored.gameId });
  const page = await visit(`/#/snake/${scored.gameId}?user=${tokens.ann}`);
  await expect(button(page, "Watch the replay")).toBeVisible();
  await myGames(page);
  await expect(page.getByText("Your best Snake score")).toBeVisible();

  await open(page, "/#/snake");
  await page.getByLabel("Wrap round the edges").check();
  await button(page, "Play Snake").click();
  await button(page, "Start").click();
  await expect(button(page, "Pause")).toBeVisible();
  await signOut(page);
  await expect(page.getByText("You are watching.")).toBeVisible();
  await expect
    .poll(async () => (await backEnd.arcade.getSnakeGame({ gameId: idOf(page) })).game?.status)
    .toBe(SnakeStatus.PAUSED);
  await expect(await myGames(page)).toHaveCount(0);
  await expect(page.getByText("Your best Snake score")).toHaveCount(0);
});

for (const [press, rpc] of [
  ["New game", "CreateGame"],
  ["Play someone now", "QuickMatch"],
] as const) {
  test(`a seat that ${rpc} gives after the sign-out goes to nobody`, async ({ tokens, visit }) => {
    const page = await visit(`/#/?user=${tokens.ann}`);
    await page.route(`**/${rpc}`, async (route) => {
      const response = await route.fetch();
      await signOut(page);
      await route.fulfill({ response });
    });
    // A search is given up with its page, so its request ends before the answer.
    const ending = rpc === "QuickMatch" ? "requestfailed" : "requestfinished";
    const answered = page.waitForEvent(ending as "requestfinished", (it) => it.url().endsWith(rpc));
    await button(page, press).click();
    await answered;
    await page.getByRole("link", { name: "Snake", exact: true }).click();
    await expect(button(page, "Play Snake")).toBeVisible();
    await expect(await myGames(page)).toHaveCount(0);
    expect(await stored(page)).toBe("{}");
  });
}

test("a guest's seats are hidden from a user, and are there again afterwards", async ({
  tokens,
  visit,
}) => {
  const page = await visit("/");
  await button(page, "New game").click();
  await expect(heading(page)).toHaveText("Gather your players");
  await open(page, `/#/game/${idOf(page)}?user=${tokens.ann}`);
  await expect(heading(page)).toHaveText("Take a seat");
  await signOut(page);
  await expect(heading(page)).toHaveText("Gather your players");
});

test("a bad link signs nobody out and nobody in", async ({ backEnd, tokens, visit }) => {
  const { gameId } = await privateGame(backEnd, "ann", "bo");
  const page = await visit(`/#/game/${gameId}?user=${tokens.ann}`);
  await expect(account(page)).toHaveText("Signed in as ann");
  const cutShort = [tokens.ann, tokens.bo].map((token) => token.slice(0, -2));
  for (const bad of [...cutShort, "", "nonsense", `${tokens.bo}%E2%80%A6`]) {
    await open(page, `/#/game/${gameId}?user=${bad}`);
    await expect(page.getByRole("alert")).toHaveText(
      "That sign-in link is not valid. You are still signed in as ann.",
    );
    await expect(players(page).filter({ hasText: "you" })).toContainText("ANN");
    await expect(await myGames(page)).toHaveCount(1);
    await expect(page.getByRole("alert")).toHaveCount(0);
  }

  const stranger = await visit(`/#/?user=${cutShort[0]}`);
  await expect(stranger.getByRole("alert")).toContainText("That sign-in link is not valid.");
  await expect(account(stranger)).toHaveCount(0);
});

test("a link that the server cannot judge yet shows nobody's seat, and outlives a reload", async ({
  backEnd,
  tokens,
  visit,
}) => {
  const { gameId } = await privateGame(backEnd, "ann", "bo");
  const page = await visit(`/#/game/${gameId}?user=${tokens.ann}`);
  await expect(button(page, "Buzz")).toBeVisible();
  await page.route("**/ListGames", (route) => route.abort());
  await open(page, `/#/game/${gameId}?user=${tokens.bo}`);
  await expect(page.getByText("Reconnecting")).toBeVisible();
  await expect(button(page, "Buzz")).toHaveCount(0);
  await page.reload();
  await expect(page.getByText("Signing you in")).toBeVisible();
  await page.unroute("**/ListGames");
  await expect(players(page).filter({ hasText: "you" })).toContainText("BO");
});

test("a fresh token keeps its user's seats, also once the last has expired", async ({
  backEnd,
  tokens,
  visit,
}) => {
  const expired = await tokenOf(backEnd, "ann", 1n);
  // A bot's snake is no user's game, so the server could not give this seat again.
  const page = await visit(`/#/snake?user=${tokens.ann}`);
  await page.getByRole("radio", { name: "Perfect bot" }).check();
  await button(page, "Play Snake").click();
  await expect(button(page, "End the game")).toBeVisible();
  const snake = `/#/snake/${idOf(page)}`;
  await open(page, `${snake}?user=${await tokenOf(backEnd, "ann", 60_000n)}`);
  await expect(await myGames(page)).toHaveText([/by a bot/]);

  await reloadOnceExpired(page, backEnd, expired);
  await expect(page.getByRole("alert")).toContainText("Your sign-in is no longer valid");
  await expect(account(page)).toHaveCount(0);
  await expect(await myGames(page)).toHaveCount(0);
  await open(page, `${snake}?user=${tokens.ann}`);
  await expect(button(page, "End the game")).toBeVisible();
});

test("users come and go where the browser stores nothing", async ({ backEnd, tokens, visit }) => {
  const { gameId } = await privateGame(backEnd, "ann", "bo");
  const page = await visit("/");
  await page.addInitScript(() => {
    const get = (): never => {
      throw new DOMException("blocked", "SecurityError");
    };
    for (const area of ["localStorage", "sessionStorage"])
      Object.defineProperty(window, area, { get });
  });
  await page.reload();
  for (const user of ["ann", "bo"] as const) {
    await open(page, `/#/game/${gameId}?user=${tokens[user]}`);
    await expect(players(page).filter({ hasText: "you" })).toContainText(user.toUpperCase());
  }
  await signOut(page);
  await expectShutOut(page);
});

test("any user's id shows as text, and leaves a phone room for the game", async ({
  backEnd,
  visit,
}) => {
  const userId = `<b>Zoë/${"W".repeat(100)}`;
  const token = await tokenOf(backEnd, userId);
  const { gameId } = await backEnd.games.createGame({ players: [{ userId }], membersOnly: true });
  const page = await visit(`/#/game/${gameId}?user=${token}`, PHONE);
  await expect(account(page)).toHaveText(`Signed in as ${userId}`);
  for (const name of ["Sign out", "Buzz"])
    await expect(button(page, name)).toBeInViewport({ ratio: 0.99 });
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(360);
});

test.describe("with only an API key", () => {
  const key = "open-sesame-0123456789";
  test.use({ flags: `--api-key ${key}` });

  test("a key that a user entered goes with her", async ({ tokens, visit }) => {
    const page = await visit(`/#/?user=${tokens.ann}`);
    await button(page, "New game").click();
    await page.getByLabel("API key").fill(key);
    await button(page, "Use key").click();
    await expect(heading(page)).toHaveText("Gather your players");
    await signOut(page);
    await myGames(page);
    await expect(button(page, "Play someone now")).toHaveCount(0);
    expect(await stored(page)).toBe("{}");
  });
});
