// What a back end does to a user, as they and their rivals see it: a name, a ban, and being forgotten.
import type { Page } from "@playwright/test";
import { audit } from "./audit";
import {
  button,
  buzzAndRoll,
  confirm,
  expect,
  heading,
  idOf,
  join,
  PHONE,
  players,
  SEED,
  startNow,
} from "./fixtures";
import {
  account,
  namedToken,
  newTab,
  open,
  privateGame,
  reloadOnceExpired,
  signOut,
  test,
  tokenOf,
} from "./users";

const ann = { userId: "ann" };
const expectBanned = (page: Page): Promise<void> =>
  expect(heading(page)).toHaveText("You are banned");
const expectLapsed = async (page: Page): Promise<void> => {
  await expect(page.getByText("Your sign-in is no longer valid")).toBeVisible();
  await expect(account(page)).toHaveCount(0);
  expect(await page.evaluate(() => localStorage.getItem("snakepit.user"))).toBeNull();
};

test("a user whose token has a name is asked for none, and a namesake does not shut them out", async ({
  backEnd,
  tokens,
  visit,
}) => {
  const name = "<b>Zoë";
  const page = await visit(`/#/?user=${tokens.ann}`, PHONE);
  await page.getByLabel("Your name").fill("Typed");
  await open(page, `/#/?user=${await namedToken(backEnd, "ann", name)}`);
  await expect(account(page)).toHaveText(`Signed in as ${name}`);
  const lobby = await backEnd.games.createGame({ openSeats: 2, requireTokens: true });
  const quiz = await backEnd.games.createGame({
    players: [{ name }],
    openSeats: 2,
    requireTokens: true,
    rules: { quiz: true },
  });
  for (const [path, press] of [
    ["/#/", "New game"],
    ["/#/new", "Create the game"],
    [`/#/game/${lobby.gameId}`, "Join"],
    [`/#/quiz/${quiz.gameId}/play`, "Join"],
  ] as const) {
    await open(page, path);
    await expect(page.getByText("You play as")).toHaveText(`You play as ${name}`);
    await expect(page.getByLabel("Your name")).toHaveCount(0);
    await audit(page, button(page, press));
    await button(page, press).click();
    await expect(heading(page)).toHaveText(/Gather your players|You're in/);
    const gameId = /[\da-f-]{36}/.exec(page.url())?.[0];
    const seat = (await backEnd.games.getGame({ gameId })).game?.players.at(-1);
    expect(seat).toMatchObject({ name, userId: "ann" });
    expect(seat?.piece).not.toBe("T");
  }
});

test("a ban shows in every tab and at every address, and ends when it is lifted", {
  tag: "@main",
}, async ({ backEnd, tokens, visit }) => {
  const page = await visit(`/#/design?user=${tokens.ann}`);
  await expect(account(page)).toBeVisible();
  const other = await newTab(page, "/#/new");
  await expect(heading(other)).toHaveText("New game");
  await backEnd.users.banUser(ann);
  await page.bringToFront();
  // That page makes no call of its own as the user.
  await page.getByRole("link", { name: "Snake", exact: true }).click();
  for (const tab of [page, other]) await expectBanned(tab);
  for (const path of ["/", "/#/quiz", "/#/join/ABCDEF", "/#/leaderboard", "/#/game/any"]) {
    await expectBanned(await open(page, path));
    await expect(account(page)).toHaveText("Signed in as ann");
  }
  await page.reload();
  await expect(page.getByText("The ban is still in force.")).toBeVisible();

  await backEnd.users.unbanUser(ann);
  await button(await open(page, "/#/"), "Check again").click();
  await expect(heading(other)).toHaveText("New game");
  await button(page, "New game").click();
  await expect(players(page)).toHaveText([/you$/]);
});

test("a banned user's link says so, asks the server no more than it must, and Sign out leaves a guest", async ({
  backEnd,
  tokens,
  visit,
}) => {
  const { gameId } = await privateGame(backEnd, "ann", "bo", "cy");
  await backEnd.users.banUser(ann);
  const page = await visit("/licenses.txt", PHONE);
  await page.clock.install();
  const calls: string[] = [];
  page.on("request", (it) => it.method() === "POST" && calls.push(it.url().replace(/.*\//, "")));
  await open(page, `/#/game/${gameId}?user=${tokens.ann}`);
  await audit(page, page.getByText("The ban is still in force."));
  await page.clock.runFor("10:00");
  await signOut(page);
  await expect(page.getByRole("alert")).toContainText("It is private.");
  expect(calls).toEqual(["ListGames", "ListGames", "GetGame"]);
});

for (const press of ["New game", "Play someone now"]) {
  test(`"${press}" tells of a ban that came after the page had opened`, async ({
    backEnd,
    tokens,
    visit,
  }) => {
    const page = await visit(`/#/?user=${tokens.ann}`);
    await expect(page.locator(".mine")).toHaveAttribute("aria-busy", "false");
    await backEnd.users.banUser(ann);
    await button(page, press).click();
    await expectBanned(page);
    expect((await backEnd.games.listGames({})).games).toEqual([]);
  });
}

test('"Play again" tells of a ban', async ({ backEnd, tokens, visit }) => {
  const request = { players: [ann, {}], requireTokens: true, cellCount: 6, seed: SEED };
  const { gameId } = await backEnd.games.createGame(request);
  const page = await visit(`/#/game/${gameId}?user=${tokens.ann}`);
  await buzzAndRoll(page);
  await backEnd.users.banUser(ann);
  await button(page, "Play again").click();
  await expectBanned(page);
});

for (const [fate, rpc, expectTold] of [
  ["banned", "banUser", expectBanned],
  ["forgotten", "forgetUser", expectLapsed],
] as const) {
  test(`a host who is ${fate} in play is told at once, and the others play on`, async ({
    backEnd,
    tokens,
    visit,
  }) => {
    const host = await visit(`/#/?user=${tokens.ann}`);
    await host.getByLabel("Your name").fill("Annabel");
    await button(host, "New game").click();
    await expect(heading(host)).toHaveText("Gather your players");
    const bo = await join(await visit(`${host.url()}?user=${tokens.bo}`), "Bo");
    const cy = await join(await visit(host.url()), "Cy");
    await startNow(host, 3);
    await buzzAndRoll(host);
    await button(host, "Buzz").click();
    await expect(heading(bo)).toHaveText("Annabel has the dice");

    await backEnd.users[rpc](ann);
    await expectTold(host);
    await expect(bo.getByRole("list", { name: "Moves" })).toContainText("was removed.");
    await buzzAndRoll(bo);
    await buzzAndRoll(cy);
    await cy.reload();
    await expect(players(cy).first()).toContainText(fate === "banned" ? "Annabel" : "Player 1");
    await cy.getByText("Rules, link and leaving").click();
    await confirm(cy, "Leave");
    await button(bo, "Check the dice").click();
    await expect(bo.locator(".note.good")).toBeVisible();
  });

  test(`a player who is ${fate} in a search or a game of Snake is told at once`, async ({
    backEnd,
    tokens,
    visit,
  }) => {
    const [seeker, steerer] = [
      await visit(`/#/?user=${tokens.ann}`),
      await visit(`/#/snake?user=${tokens.ann}`),
    ];
    await button(steerer, "Play Snake").click();
    await expect(button(steerer, "Start")).toBeVisible();
    await button(seeker, "Play someone now").click();
    await expect(players(seeker)).toHaveText([/you$/]);
    await backEnd.users[rpc](ann);
    for (const page of [seeker, steerer]) await expectTold(page);
    expect((await backEnd.games.listGames({})).games).toHaveLength(1);
  });

  test(`a quiz whose host is ${fate} stays on the screens that had the host's token`, async ({
    backEnd,
    server,
    tokens,
    visit,
  }) => {
    const { gameId, hostToken } = await server
      .connect({ token: tokens.ann })
      .games.createGame({ openSeats: 3, requireTokens: true, rules: { quiz: true } });
    await backEnd.games.joinGame({ gameId, player: { name: "Bo" } });
    const shared = `/#/quiz/${gameId}?host=${hostToken}`;
    const screens = [await visit(`/#/quiz/${gameId}?user=${tokens.ann}`)];
    screens.push(await visit(shared), await visit(shared));
    for (const page of screens) await expect(button(page, "Start the quiz")).toBeVisible();
    const [host, pressed, reloaded] = screens as [Page, Page, Page];
    await backEnd.users[rpc](ann);
    for (const page of [host, pressed]) await button(page, "Start the quiz").click();
    await reloaded.reload();

    await expectTold(host);
    await backEnd.games.joinGame({ gameId, player: { name: "Cy" } });
    for (const page of [pressed, reloaded]) {
      await expect(page.getByRole("alert")).toContainText("You cannot host this game");
      await expect(heading(page)).toHaveText("2 players");
      await expect(button(page, "Start the quiz")).toHaveCount(0);
    }
  });
}

test("a lobby whose host was banned is started by its players, and an unban does not give it back", async ({
  backEnd,
  tokens,
  visit,
}) => {
  const host = await visit(`/#/?user=${tokens.ann}`, PHONE);
  await button(host, "New game").click();
  await expect(heading(host)).toHaveText("Gather your players");
  const bo = await join(await visit(host.url()), "Bo");
  await backEnd.users.banUser(ann);
  await expect(host.getByText("The ban is still in force.")).toBeVisible();
  await backEnd.users.unbanUser(ann);
  await button(host, "Check again").click();
  await audit(host, host.getByText("You cannot host this game"));
  await join(host, "Ann");
  await expect(button(host, "Cancel game")).toHaveCount(0);
  await startNow(bo, 2);
  await buzzAndRoll(host);
});

test("a forgotten user's stored token is dropped on any page, and a new link works", async ({
  backEnd,
  tokens,
  visit,
}) => {
  const page = await visit(`/#/design?user=${tokens.ann}`);
  await expect(account(page)).toBeVisible();
  await backEnd.users.forgetUser(ann);
  await page.reload();
  await expectLapsed(page);
  await open(page, `/#/?user=${await tokenOf(backEnd, "ann")}`);
  await expect(account(page)).toHaveText("Signed in as ann");
  await expect(page.getByLabel("Your name")).toBeVisible();
});

test("a token that expires during a game does not take its seat", async ({
  backEnd,
  tokens,
  visit,
}) => {
  const expired = await tokenOf(backEnd, "ann", 1n);
  const page = await visit(
    `/#/game/${(await privateGame(backEnd, "ann")).gameId}?user=${tokens.ann}`,
  );
  await expect(button(page, "Buzz")).toBeVisible();
  await reloadOnceExpired(page, backEnd, expired);
  await buzzAndRoll(page);
  await expect(account(page)).toBeVisible();
  expect((await backEnd.games.getGame({ gameId: idOf(page) })).game?.rolls).toBe(1);
});

test("a token whose API key is removed during a game does not take its seat", async ({
  backEnd,
  tokens,
  visit,
}) => {
  const page = await visit(
    `/#/game/${(await privateGame(backEnd, "ann")).gameId}?user=${tokens.ann}`,
  );
  await expect(button(page, "Buzz")).toBeVisible();
  // To the server, a token of a key that it no longer has is one with a wrong signature.
  await page.evaluate(() => {
    const stored = localStorage.getItem("snakepit.user") ?? "";
    localStorage.setItem("snakepit.user", stored.replace(/-[0-9a-f]{32}/, `-${"0".repeat(32)}`));
  });
  const checked = page.waitForResponse(/ListGames$/);
  await page.reload();
  expect((await checked).headers()["grpc-status"]).toBe("16");
  await buzzAndRoll(page);
  await expect(account(page)).toBeVisible();
});
