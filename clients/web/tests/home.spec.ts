// The first page's own games, signed-in users and leaderboards.
import { Direction, LeaderboardKind, TurnOrder } from "snakepit";
import {
  button,
  buzzAndRoll,
  confirm,
  expect,
  gameOf,
  goHome,
  heading,
  idOf,
  join,
  list,
  moves,
  PHONE,
  players,
  SEED,
  seededGame,
  test,
} from "./fixtures";

const KEY = "open-sesame-0123456789";

test("it lists unfinished and recent games of both kinds, and none that is gone or was never joined", async ({
  server,
  visit,
}) => {
  const page = await join(
    await visit(await seededGame(server, { cellCount: 6, openSeats: 1 }), PHONE),
    "Ann",
  );
  await buzzAndRoll(page);
  await goHome(page);
  await button(page, "Play someone now").click();
  await button(page, "Cancel").click();
  await button(page, "New game").click();
  await expect(heading(page)).toHaveText("Gather your players");
  const lobby = idOf(page);
  await goHome(page);
  await button(page, "Play the bots").click();
  await expect(heading(page)).toHaveText("Your turn");
  const bots = idOf(page);
  await page.goto(`${server.url}/#/snake`);
  await page.getByLabel("Wrap round the edges").check();
  await button(page, "Play Snake").click();
  await button(page, "Start").click();
  await button(page, "Pause").click();
  await expect(button(page, "Resume")).toBeVisible();

  await goHome(page);
  await expect(list(page, "Unfinished games")).toHaveText([
    /Snake.*Paused/,
    /Viper.*Your turn/,
    /Ann.*Waiting for players/,
  ]);
  await expect(list(page, "Recent games")).toHaveText([/Ann won/]);
  await server.games.deleteGame({ gameId: bots });
  await page.reload();
  await expect(list(page, "Unfinished games")).toHaveCount(2);
  await list(page, "Unfinished games").last().click();
  await expect(heading(page)).toHaveText("Gather your players");
  expect(idOf(page)).toBe(lobby);
});

test("with the server down or silent it says so at once, and lists the games when it is back", async ({
  server,
  visit,
}) => {
  const page = await join(await visit(await seededGame(server)), "Ann");
  const notice = page.locator(".mine").getByRole("status");
  await server.kill();
  await goHome(page);
  await expect(notice).toContainText("The server does not answer");
  await server.start();
  await expect(list(page, "Unfinished games")).toHaveCount(1);
  await expect(notice).toHaveCount(0);

  await page.route("**/GetGame", () => {});
  await page.reload();
  await expect(notice).toHaveText("Looking for your games…");
});

/** On a board of two free cells, a snake that goes right and then down has eaten. */
const SNACK = { rows: 2, columns: 2, start: {}, obstacles: [{ row: 1 }], manualClock: true };

test("seats that an earlier page stored are listed and work, and the best score outlives its game", async ({
  server,
  visit,
}) => {
  const { gameId, playerTokens, hostToken } = await server.games.createGame({
    playerIds: [1],
    requireTokens: true,
  });
  const snake = await server.arcade.createSnakeGame({ settings: SNACK, requireTokens: true });
  const { arcade } = server.connect({ token: snake.playerToken });
  await arcade.startSnakeGame({ gameId: snake.gameId });
  await arcade.tickSnakeGame({ gameId: snake.gameId });
  await arcade.tickSnakeGame({ gameId: snake.gameId, direction: Direction.DOWN });
  const score = (await arcade.endSnakeGame({ gameId: snake.gameId })).game?.score;
  const page = await visit("/");
  await page.evaluate((stored) => Object.assign(localStorage, stored), {
    [`snakepit.seat.${gameId}`]: JSON.stringify({ playerId: 1, token: playerTokens[1], hostToken }),
    [`snakepit.seat.${snake.gameId}`]: JSON.stringify({ token: snake.playerToken }),
  });
  await page.reload();
  await expect(page.getByText("Your best Snake score")).toContainText(`${score} Watch it again`);
  await server.games.deleteGame({ gameId: snake.gameId });
  await page.reload();
  await expect(page.getByText("Your best Snake score")).toHaveText(
    `Your best Snake score: ${score}`,
  );
  await list(page, "Unfinished games").click();
  await buzzAndRoll(page);
});

test("games against bots are told apart by position and turn, and a lobby that was cancelled is not listed", async ({
  server,
  visit,
}) => {
  const page = await visit("/", PHONE);
  const rules = { turnOrder: TurnOrder.ROTATION, botDelay: { seconds: 10n } };
  const request = { players: [{ name: "Viper", bot: true }], openSeats: 1, rules };
  await page.goto(server.url + (await seededGame(server, request)));
  await join(page, "Ann");
  await page.goto(server.url + (await seededGame(server, { cellCount: 30, openSeats: 1, rules })));
  await button(await join(page, "Ann"), "Roll").click();
  await expect(moves(page)).toHaveCount(1);
  await goHome(page);
  await button(page, "New game").click();
  await confirm(page, "Cancel game");
  await expect(heading(page)).toHaveText("The host ended the game.");
  await goHome(page);
  await expect(list(page, "Unfinished games")).toHaveText([
    /^AnnYour turn · You are on 6 of 30/,
    /^Viper \(bot\) and AnnViper's turn \(bot\) · You are at the start/,
  ]);
  await expect(list(page, "Recent games")).toHaveCount(0);
});

test("a signed-in user's list has positions, and no game that they left unless they host it", async ({
  server,
  visit,
}) => {
  const { games, users } = server.connect();
  const { userToken } = await users.createUserToken({ userId: "ann" });
  const ann = { userId: "ann", name: "Ann" };
  for (const openSeats of [0, 1]) {
    const { gameId } = await games.createGame({ players: [ann, {}, {}], openSeats });
    await games.leaveGame({ gameId, playerId: 1 });
  }
  const rules = { turnOrder: TurnOrder.ROTATION };
  const { gameId } = await games.createGame({ players: [ann, { name: "Bo" }], rules, seed: SEED });
  await games.rollDiceAndMove({ gameId, playerId: 1 });
  const desk = await visit(`/#/?user=${userToken}`);
  await button(desk, "New game").click();
  await confirm(desk, "Leave");
  await expect(players(desk)).toHaveCount(0);
  const phone = await visit(`/#/?user=${userToken}`, PHONE);
  await expect(list(phone, "Unfinished games")).toHaveText([
    /Waiting for players · You host/,
    /Bo's turn · You are on 6 of 100/,
  ]);
});

test("a signed-in user's own game is theirs on another device", async ({ server, visit }) => {
  const { userToken } = await server.connect().users.createUserToken({ userId: "ann" });
  const desk = await visit(`/#/?user=${userToken}`);
  await button(desk, "New game").click();
  await expect(players(desk)).toContainText(["you"]);
  const phone = await visit(`/#/?user=${userToken}`, PHONE);
  await list(phone, "Unfinished games").click();
  await confirm(phone, "Start now");
  await buzzAndRoll(phone);
  expect((await gameOf(server, phone)).players).toMatchObject([{ userId: "ann" }]);
});

test.describe("with only an API key", () => {
  test.use({ flags: `--api-key ${KEY}` });

  test("a link's user token finds a private game's seat, leaves the address, and opens matches", async ({
    server,
    visit,
  }) => {
    const { games, users } = server.connect({ token: KEY });
    const { userToken } = await users.createUserToken({ userId: "ann" });
    const { gameId } = await games.createGame({
      players: [{ userId: "ann", name: "Ann" }],
      membersOnly: true,
    });
    const stranger = await visit("/");
    await expect(button(stranger, "New game")).toBeVisible();
    await expect(button(stranger, "Play someone now")).toHaveCount(0);

    const page = await visit(`/#/game/${gameId}?user=${userToken}`);
    await buzzAndRoll(page);
    expect(page.url()).toBe(`${server.url}/#/game/${gameId}`);
    await goHome(page);
    await expect(list(page, "Unfinished games")).toHaveText([/Ann/]);
    await expect(button(page, "Play someone now")).toBeVisible();
  });

  test("a leaderboard is paged, marks its user, and a Snake score opens its replay", async ({
    server,
    visit,
  }) => {
    const { arcade, users, leaderboards } = server.connect({ token: KEY });
    for (let user = 1; user <= 52; user++) {
      const request = {
        settings: SNACK,
        userId: `u${user}`,
        playerName: `<b>${user}`,
        leaderboards: ["cup/1"],
      };
      const { gameId } = await arcade.createSnakeGame({ ...request, requireTokens: true });
      await arcade.startSnakeGame({ gameId });
      await arcade.tickSnakeGame({ gameId });
      await arcade.endSnakeGame({ gameId });
    }
    const asked = { kind: LeaderboardKind.SNAKE_SCORE, name: "cup/1", pageSize: 99 };
    const { entries } = await leaderboards.getLeaderboard(asked);
    const { userToken } = await users.createUserToken({ userId: entries.at(-1)?.userId });
    const page = await visit(`/#/?user=${userToken}`, PHONE);
    await page.getByRole("link", { name: "Leaderboards" }).click();
    await page.getByText("Find a leaderboard").click();
    await page.getByLabel("Name").fill("Cup/1");
    await button(page, "Show").click();
    await expect(page.getByText("No game has counted")).toBeVisible();
    await page.getByText("Find a leaderboard").click();
    await page.getByRole("radio", { name: "Snake scores" }).check();
    await button(page, "Show").click();
    const rows = page.locator("tbody tr");
    await expect(rows).toHaveCount(51);
    await expect(rows.last()).toHaveText(/^52.*you/);
    await button(page, "Show more").click();
    await expect(rows.locator("th")).toContainText(entries.map(({ name }) => name));

    await rows.first().getByRole("link").click();
    await expect(page.getByText("Tick 1 of 1")).toBeVisible();
  });
});
