// Snake, the arcade game.
import type { MessageInitShape } from "@bufbuild/protobuf";
import { durationFromMs } from "@bufbuild/protobuf/wkt";
import type { BrowserContextOptions, Page } from "@playwright/test";
import {
  Autopilot,
  Direction,
  type SnakeGame,
  type SnakeSettingsSchema,
  SnakeStatus,
} from "snakepit";
import type { Server } from "../../typescript/tests/server";
import { choicesFrom, MAZES, PILOTS, SIZES, settingsFor } from "../src/snake/choices";
import {
  button,
  expect,
  heading,
  idOf,
  PHONE,
  SEED,
  setHidden,
  test,
  type Visit,
} from "./fixtures";

const { UP, DOWN, LEFT, RIGHT } = Direction;

async function snakeOf(server: Server, page: Page): Promise<SnakeGame | undefined> {
  return (await server.arcade.getSnakeGame({ gameId: idOf(page) })).game;
}

/** A game that the test ticks by hand, open in a browser that holds its token. */
async function handTicked(
  server: Server,
  visit: Visit,
  settings: MessageInitShape<typeof SnakeSettingsSchema>,
  options?: BrowserContextOptions,
) {
  const { gameId, playerToken: token } = await server.arcade.createSnakeGame({
    settings: Object.assign({ manualClock: true }, settings),
    seed: SEED,
    requireTokens: true,
  });
  const page = await visit("/", options);
  await page.evaluate((seat) => localStorage.setItem(seat.key, seat.value), {
    key: `snakepit.seat.${gameId}`,
    value: JSON.stringify({ token }),
  });
  await page.goto(`${server.url}/#/snake/${gameId}`);
  await expect(button(page, "Start")).toBeVisible();
  const tick = (count: number): Promise<unknown> =>
    server.arcade.tickSnakeGame(
      { gameId, count },
      { headers: { authorization: `Bearer ${token}` } },
    );
  return { page, tick };
}

const figure = (page: Page, name: string) =>
  page.locator(".scoreboard div", { hasText: name }).locator("dd");

test("a game is played to its end, watched, replayed and played again", async ({
  server,
  visit,
}) => {
  const page = await visit("/#/snake");
  await page.getByRole("radio", { name: "Small" }).check();
  await button(page, "Play Snake").click();
  await page.getByText("Let others watch").click();
  const watcher = await visit(await page.getByLabel("Invite link").inputValue());
  await expect(watcher.getByText("You are watching.")).toBeVisible();

  await page.keyboard.press("ArrowUp");
  for (const seen of [page, watcher])
    await expect(heading(seen)).toHaveText("The snake hit the wall.");
  const game = await snakeOf(server, page);
  expect(game).toMatchObject({ requireTokens: true, direction: UP, tick: 7 });
  await expect(figure(watcher, "Score")).toHaveText(String(game?.score));

  await button(watcher, "Watch the replay").click();
  await expect(watcher.getByText("Tick 6 of 6")).toBeVisible();
  await watcher.getByRole("slider").fill("2");
  await expect(watcher.locator(".serpent > g")).toHaveAttribute(
    "transform",
    /^translate\(140 180\)/,
  );

  await button(page, "Play again").click();
  await expect(button(page, "Start")).toBeVisible();
  expect(idOf(page)).not.toBe(game?.gameId);
});

test("quick presses reach the server in order, though the first is held up", async ({
  server,
  visit,
}) => {
  const { page, tick } = await handTicked(server, visit, {});
  const pressed = (async () => {
    await page.waitForRequest("**/SteerSnake");
    // The second "w" and the "s" could change nothing, so they are not sent.
    for (const key of ["ArrowLeft", "w", "w", "s", "d", "ArrowDown"])
      await page.keyboard.press(key);
  })();
  await page.route("**/SteerSnake", (route) => pressed.then(() => route.continue()), { times: 1 });
  await page.keyboard.press("ArrowUp");
  await expect
    .poll(async () => (await snakeOf(server, page))?.queued)
    .toEqual([UP, LEFT, UP, RIGHT, DOWN]);
  await tick(5);
  await expect(page.locator(".serpent > g")).toHaveAttribute(
    "transform",
    /^translate\(420 380\) rotate\(90\)/,
  );
});

test("turns pressed during an outage do not pile up", async ({ server, visit }) => {
  const { page } = await handTicked(server, visit, {});
  await button(page, "Start").click();
  await expect(button(page, "Pause")).toBeVisible();
  await page.route("**/SteerSnake", (route) => route.abort());
  await page.keyboard.press("ArrowUp");
  await expect(page.getByText("Reconnecting")).toBeVisible();
  for (const key of ["ArrowLeft", "ArrowDown", "p"]) await page.keyboard.press(key);
  await page.unroute("**/SteerSnake");
  await expect(button(page, "Resume")).toBeVisible();
  expect((await snakeOf(server, page))?.queued).toEqual([UP]);
});

test("swipes and the pad steer on a phone", async ({ server, visit }) => {
  const { page } = await handTicked(server, visit, {}, PHONE);
  const touch = await page.context().newCDPSession(page);
  const stroke = [
    ["touchStart", 180, 150],
    ["touchMove", 180, 210],
    ["touchMove", 120, 210],
  ] as const;
  for (const [type, x, y] of stroke)
    await touch.send("Input.dispatchTouchEvent", { type, touchPoints: [{ x, y }] });
  await touch.send("Input.dispatchTouchEvent", { type: "touchEnd", touchPoints: [] });
  await button(page, "Turn up").tap();
  await expect.poll(async () => (await snakeOf(server, page))?.queued).toEqual([DOWN, LEFT, UP]);
});

test("the space bar pauses, and so does looking away", async ({ server, visit }) => {
  const { page } = await handTicked(server, visit, {});
  for (const next of ["Pause", "Resume", "Pause"]) {
    await page.keyboard.press("Space");
    await expect(button(page, next)).toBeVisible();
  }
  await setHidden(page, true);
  await expect.poll(async () => (await snakeOf(server, page))?.status).toBe(SnakeStatus.PAUSED);
});

test("after a server restart the game waits, paused, for its player", async ({ server, visit }) => {
  const page = await visit("/#/snake");
  await page.getByLabel("Wrap round the edges").check();
  await page.getByLabel("Golden apples").uncheck();
  await button(page, "Play Snake").click();
  await button(page, "Start").click();
  await expect(button(page, "Pause")).toBeVisible();
  await server.kill();
  await expect(page.getByText("Reconnecting")).toBeVisible();
  await server.start();
  await expect(button(page, "Resume")).toBeVisible();
  await page.keyboard.press("ArrowDown");
  await expect.poll(async () => (await snakeOf(server, page))?.direction).toBe(DOWN);
});

for (const [pilot, name] of PILOTS.slice(1)) {
  test(`the ${name.toLowerCase()} sets off by itself and scores`, async ({ server, visit }) => {
    const page = await visit("/#/snake");
    await page.getByRole("radio", { name }).check();
    await button(page, "Play Snake").click();
    await expect(figure(page, "Score")).toHaveText(/^[1-9]/);
    expect((await snakeOf(server, page))?.settings?.autopilot).toBe(pilot);
  });
}

test("a spectator sees the autopilot fill the board", async ({ server, visit }) => {
  const settings = {
    rows: 4,
    columns: 4,
    autopilot: Autopilot.FILL_BOARD,
    tickInterval: durationFromMs(10),
  };
  const { gameId } = await server.arcade.createSnakeGame({ settings, seed: SEED });
  const page = await visit(`/#/snake/${gameId}`);
  await expect(figure(page, "Length")).toHaveText("1");
  await server.arcade.startSnakeGame({ gameId });
  await expect(heading(page)).toHaveText("The snake fills the board!");
  await expect(figure(page, "Length")).toHaveText("16");
});

test("the server takes every mix of choices, and no maze walls a cell off", async ({ server }) => {
  const mixes = SIZES.flatMap(([size]) =>
    MAZES.flatMap(([maze]) => PILOTS.map(([pilot]) => ({ size, maze, pilot }))),
  );
  for (const mix of mixes) {
    const { size, maze, pilot } = mix;
    const settings = settingsFor(choicesFrom({ ...mix, tickMs: 120, poison: true, wrap: true }));
    await server.arcade.createSnakeGame({ settings });
    expect(settings.obstacles.length > 0).toBe(maze !== "none" && pilot !== Autopilot.FILL_BOARD);
    expect(settings.obstacles.filter(({ row }) => row === settings.start?.row)).toEqual([]);

    const seen = new Set(settings.obstacles.map(({ row, column }) => row * size + column));
    const flood = (row: number, column: number): void => {
      if (
        Math.min(row, column) < 0 ||
        Math.max(row, column) >= size ||
        seen.has(row * size + column)
      )
        return;
      seen.add(row * size + column);
      for (const step of [-1, 1]) {
        flood(row + step, column);
        flood(row, column + step);
      }
    };
    flood(size / 2, 0);
    expect(seen.size, `${maze} at ${size}`).toBe(size * size);
  }
});
