// Seats that a browser holds under nobody's name, which several people may have taken.
import type { Page } from "@playwright/test";
import type { Client } from "snakepit";
import type { Server } from "../../typescript/tests/server";
import { button, buzzAndRoll, expect, players, type Visit } from "./fixtures";
import { expectShutOut, myGames, open, privateGame, signOut, stored, test } from "./users";

type Slots = Record<string, unknown>;

/** A tab that has this in its storage, and has not loaded the page yet. */
async function tabWith(visit: Visit, local: Slots, session: Slots = {}): Promise<Page> {
  const page = await visit("/licenses.txt");
  const [inBrowser, inTab] = [local, session].map((slots) =>
    Object.entries(slots).map(([name, value]) => [
      `snakepit.${name}`,
      typeof value === "string" ? value : JSON.stringify(value),
    ]),
  );
  await page.evaluate(
    ({ inBrowser = [], inTab = [] }) => {
      Object.assign(localStorage, Object.fromEntries(inBrowser));
      Object.assign(sessionStorage, Object.fromEntries(inTab));
    },
    { inBrowser, inTab },
  );
  return page;
}

/** Ann's of each kind: in a private game, in Snake, and as the host of a lobby that she has left. */
async function annsSeats(server: Server, backEnd: Client, userToken: string) {
  const { games, arcade } = server.connect({ token: userToken });
  const hers = await privateGame(backEnd, "ann");
  const snake = await arcade.createSnakeGame({ requireTokens: true });
  const { gameId, hostToken } = await games.createGame({ openSeats: 3, requireTokens: true });
  const { playerToken } = await games.joinGame({ gameId });
  await games.joinGame(
    { gameId, player: {} },
    { headers: { authorization: `Bearer ${hostToken}` } },
  );
  await backEnd.games.leaveGame({ gameId, playerId: 1 });
  const hosted = await games.createGame({ openSeats: 2, requireTokens: true });
  const seats = {
    [`seat.${hers.gameId}`]: { playerId: 1, token: hers.playerTokens[1] },
    [`seat.${snake.gameId}`]: { token: snake.playerToken },
    [`seat.${gameId}`]: { playerId: 1, token: playerToken, hostToken },
    [`seat.${hosted.gameId}`]: { hostToken: hosted.hostToken },
  };
  const notes = { [`left.${gameId}.1`]: "yes", best: { score: 50, gameId: snake.gameId } };
  return { seats, slots: { ...seats, ...notes }, privateId: hers.gameId };
}

/** A game of two tabs, whose players are no users. */
async function guestsSeats({ games }: Client) {
  const players = [{ name: "Cy" }, { name: "Di" }];
  const { gameId, playerTokens, hostToken } = await games.createGame({
    players,
    membersOnly: true,
  });
  const second = { playerId: 2, token: playerTokens[2] };
  const slots = {
    [`seat.${gameId}`]: { playerId: 1, token: playerTokens[1], hostToken },
    [`seat.${gameId}.2`]: second,
  };
  return { gameId, slots, tab: { [`seat.${gameId}`]: second } };
}

test("a guest keeps a guest's seats, and gets none of a user who has signed out", async ({
  backEnd,
  server,
  tokens,
  visit,
}) => {
  const [ann, guest] = [await annsSeats(server, backEnd, tokens.ann), await guestsSeats(backEnd)];
  const page = await tabWith(
    visit,
    { ...ann.slots, ...guest.slots, name: "Di" },
    { ...ann.seats, ...guest.tab },
  );
  await expectShutOut(await open(page, `/#/game/${ann.privateId}`));
  await (await myGames(page)).click();
  await expect(players(page).filter({ hasText: "you" })).toContainText("Di");
  await buzzAndRoll(page);
  await button(page, "Play as Cy").click();
  await expect(page.getByText("Host's tools")).toBeVisible();
  await myGames(page);
  await expect(page.getByLabel("Your name")).toHaveValue("Di");
  await expect(page.getByText("Your best Snake score")).toHaveCount(0);
  const gameIds = (await stored(page)).match(/[0-9a-f]{8}-[0-9a-f-]{27}/g);
  expect(new Set(gameIds)).toEqual(new Set([guest.gameId]));

  await open(page, `/#/game/${ann.privateId}?user=${tokens.ann}`);
  await buzzAndRoll(page);
});

test("the user who is signed in keeps hers and those of no user, until she signs out", async ({
  backEnd,
  server,
  tokens,
  visit,
}) => {
  const [ann, guest] = [await annsSeats(server, backEnd, tokens.ann), await guestsSeats(backEnd)];
  const his = await privateGame(backEnd, "bo");
  const page = await tabWith(visit, {
    ...ann.slots,
    ...guest.slots,
    [`seat.${his.gameId}`]: { playerId: 1, token: his.playerTokens[1] },
    user: tokens.ann,
  });
  await buzzAndRoll(await open(page, `/#/game/${guest.gameId}`));
  await expect(await myGames(page)).toHaveCount(5);
  await expect(page.getByText("Your best Snake score")).toContainText("50");
  await expectShutOut(await open(page, `/#/game/${his.gameId}`));
  await signOut(page);
  expect(await stored(page)).toBe("{}");
});

test("a user who arrives by a link gets none of them, even in a game that he shares", async ({
  backEnd,
  tokens,
  visit,
}) => {
  const { gameId, playerTokens } = await privateGame(backEnd, "ann", "bo");
  const hers = { [`seat.${gameId}`]: { playerId: 1, token: playerTokens[1] } };
  const { slots } = await guestsSeats(backEnd);
  const page = await tabWith(visit, { ...hers, ...slots, user: tokens.ann }, hers);
  await open(page, `/#/game/${gameId}?user=${tokens.bo}`);
  await expect(players(page).filter({ hasText: "you" })).toContainText("BO");
  await expect(await myGames(page)).toHaveText([/ANN and BO/]);
});

test("an outage loses none of them", async ({ backEnd, visit }) => {
  const { gameId, slots } = await guestsSeats(backEnd);
  const page = await tabWith(visit, slots);
  await page.route("**/GetGame", (route) => route.abort());
  await open(page, `/#/game/${gameId}`);
  await expect(page.getByText("Reconnecting")).toBeVisible();
  await page.reload();
  await expect(page.getByText("Finding your games")).toBeVisible();
  await page.unroute("**/GetGame");
  await buzzAndRoll(page);
});
