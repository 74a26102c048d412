// Snake, the arcade game.
import { durationFromMs } from "@bufbuild/protobuf/wkt";
import type { Page, Route } from "@playwright/test";
import { Autopilot, Direction, SnakeStatus } from "snakepit";
import { choicesFrom, MAZES, PILOTS, SIZES, settingsFor } from "../src/snake/choices";
import {
  button,
  expect,
  heading,
  idOf,
  PHONE,
  runIntoTheWall,
  SEED,
  setHidden,
  test,
} from "./fixtures";
import { FaultyProxy } from "./proxy";
import { handTicked, snakeOf } from "./snake-game";

const { UP, DOWN, LEFT, RIGHT } = Direction;

const figure = (page: Page, name: string) =>
  page.locator(".scoreboard div", { hasText: name }).locator("dd");

test("a game is played to its end, watched, replayed and played again", { tag: "@main" }, async ({
  server,
  visit,
}) => {
  const page = await visit("/#/snake");
  await page.getByRole("radio", { name: "Small" }).check();
  await button(page, "Play Snake").click();
  await page.getByText("Let others watch").click();
  const watcher = await visit(await page.getByLabel("Invite link").inputValue());
  await expect(watcher.getByText("You are watching.")).toBeVisible();

  // The focus stays in the link's field, and the keys must still steer.
  await button(page, "Copy").click();
  await page.getByLabel("Invite link").focus();
  await runIntoTheWall(page);
  await expect(heading(watcher)).toHaveText("The snake hit the wall.");
  const game = await snakeOf(server, page);
  expect(game).toMatchObject({ requireTokens: true, direction: UP, tick: 7 });
  await expect(figure(watcher, "Score")).toHaveText(String(game?.score));

  await button(watcher, "Watch the replay").click();
  await expect(watcher.getByText("Tick 7 of 7")).toBeVisible();
  await expect(watcher.locator(".serpent")).toHaveClass(/dead/);
  await button(watcher, "Step back").click();
  await expect(watcher.locator(".serpent")).not.toHaveClass(/dead/);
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
  // It goes on only once the last press has been answered, so none can have waited for it.
  const others = expect
    .poll(async () => (await snakeOf(server, page))?.queuedTicks)
    .toEqual([2, 3, 4, 5]);
  await page.route(
    "**/SteerSnake",
    (route) => Promise.all([pressed, others]).then(() => route.continue()),
    { times: 1 },
  );
  await page.keyboard.press("ArrowUp");
  await expect
    .poll(async () => (await snakeOf(server, page))?.queued)
    .toEqual([UP, LEFT, UP, RIGHT, DOWN]);
  await expect(button(page, "Pause")).toBeVisible();
  await tick(5);
  await expect(page.locator(".serpent > g")).toHaveAttribute(
    "transform",
    /^translate\(420 380\) rotate\(90\)/,
  );
});

test("an outage pauses the snake, and turns pressed during it do not pile up", async ({
  server,
  visit,
}) => {
  const { page } = await handTicked(server, visit, {});
  await button(page, "Start").click();
  await expect(button(page, "Pause")).toBeVisible();
  await page.route("**/SteerSnake", (route) => route.abort());
  await page.keyboard.press("ArrowUp");
  await expect(page.getByText("Reconnecting")).toBeVisible();
  for (const key of ["ArrowLeft", "ArrowDown"]) await page.keyboard.press(key);
  await expect(button(page, "Resume")).toBeDisabled();
  await page.unroute("**/SteerSnake");
  await expect(button(page, "Resume")).toBeEnabled();
  expect((await snakeOf(server, page))?.queued).toEqual([UP]);
});

test("a Resume that meets an outage does not start the snake afterwards", async ({
  server,
  visit,
}) => {
  const { page } = await handTicked(server, visit, {});
  await button(page, "Start").click();
  await button(page, "Pause").click();
  await expect(button(page, "Resume")).toBeVisible();
  let starts = 0;
  // The first takes effect, but its answer is lost.
  await page.route("**/StartSnakeGame", (route) =>
    (starts++ === 0 ? route.fetch() : Promise.resolve()).then(() => route.abort()),
  );
  // Not its answer, which the page gives up if the stream shows the pause first.
  const pausing = page.waitForRequest("**/PauseSnakeGame");
  await button(page, "Resume").click();
  await pausing;
  await expect
    .poll(async () => [starts, (await snakeOf(server, page))?.status])
    .toEqual([1, SnakeStatus.PAUSED]);

  await server.kill();
  await expect(button(page, "Resume")).toBeDisabled();
  for (const key of ["Space", "ArrowUp"]) await page.keyboard.press(key);
  await server.start();
  await expect(button(page, "Resume")).toBeEnabled();
  expect([starts, await snakeOf(server, page)]).toMatchObject([
    1,
    { status: SnakeStatus.PAUSED, queued: [] },
  ]);
});

test("a snake whose ticks stop coming is paused, and one that crashed meanwhile says why", async ({
  server,
  visit,
}) => {
  const relay = new FaultyProxy(server.url);
  const page = await visit(`${await relay.start()}/#/snake`);
  await page.getByLabel("Wrap round the edges").check();
  await button(page, "Play Snake").click();
  await button(page, "Start").click();
  await expect(button(page, "Pause")).toBeVisible();
  relay.silent = true;
  await expect.poll(async () => (await snakeOf(server, page))?.status).toBe(SnakeStatus.PAUSED);

  relay.silent = false;
  await page.goto(new URL("#/snake", page.url()).href);
  await page.getByLabel("Wrap round the edges").uncheck();
  await button(page, "Play Snake").click();
  await page.route("**/PauseSnakeGame", (route) => route.abort());
  await button(page, "Start").click();
  await expect(button(page, "Pause")).toBeVisible();
  relay.silent = true;
  await expect.poll(async () => (await snakeOf(server, page))?.status).toBe(SnakeStatus.OVER);
  await expect(page.getByText("Reconnecting")).toBeVisible();
  relay.silent = false;
  await setHidden(page, false);
  await expect(page.getByText("The connection failed, and no pause could reach")).toBeVisible();
  relay.stop();
});

test("Left does not start the snake, and closing a second tab does not pause it", async ({
  server,
  visit,
}) => {
  const { page, tick } = await handTicked(server, visit, {});
  const calls: string[] = [];
  page.context().on("request", (request) => calls.push(request.url().split("/").at(-1) ?? ""));
  for (const key of ["ArrowLeft", "ArrowUp"]) await page.keyboard.press(key);
  await expect(button(page, "Pause")).toBeVisible();
  expect(calls.filter((name) => name.startsWith("St"))).toEqual(["SteerSnake", "StartSnakeGame"]);

  const second = await page.context().newPage();
  await second.goto(page.url());
  await expect(button(second, "Pause")).toBeVisible();
  await setHidden(second, true);
  await second.getByRole("link", { name: "Snakepit" }).click();
  await second.close();
  await tick(1);
  expect(calls).not.toContain("PauseSnakeGame");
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

test("a paused snake shows the turn that is queued, even one that the pause overtook", async ({
  server,
  visit,
}) => {
  const { page, tick } = await handTicked(server, visit, { start: { row: 9, column: 9 } });
  await page.keyboard.press("ArrowUp");
  await expect(button(page, "Pause")).toBeVisible();
  await tick(1);
  await expect(page.locator(".serpent")).toHaveAttribute("data-tick", "1");
  for (const key of ["ArrowRight", "Space"]) await page.keyboard.press(key);
  await expect(page.locator(".banner")).toHaveText("PausedIt will turn right");
  await expect(page.locator(".serpent > g")).toHaveAttribute("transform", /380 340\) rotate\(0\)/);
  await expect(page.locator(".course").first()).toHaveAttribute("transform", /420 340/);
  await expect.poll(async () => (await snakeOf(server, page))?.queued).toEqual([RIGHT]);

  await button(page, "Resume").click();
  await expect(page.locator(".course")).toHaveCount(0);
  const held: Route[] = [];
  await page.route("**/SteerSnake", (route) => void held.push(route));
  await page.keyboard.press("ArrowDown");
  await expect.poll(() => held.length).toBeGreaterThan(0);
  await tick(2);
  await page.keyboard.press("Space");
  await expect(page.locator(".banner")).toHaveText("PausedSteer to go on");
  await page.unroute("**/SteerSnake");
  await expect(page.locator(".banner")).toHaveText("PausedIt will turn down");
});

test("letter keys work by their place on a keyboard of another script", async ({
  server,
  visit,
}) => {
  const { page } = await handTicked(server, visit, {});
  const press = (key: string, code: string) =>
    page.locator("body").dispatchEvent("keydown", { key, code });
  // A Latin layout's signs and letters count as printed. Between them: Russian, Hebrew and Greek.
  await press(",", "KeyS");
  await press("ц", "KeyW");
  await press("ש", "KeyA");
  await press("σ", "KeyS");
  await press("a", "KeyQ");
  await expect
    .poll(async () => (await snakeOf(server, page))?.queued)
    .toEqual([UP, LEFT, DOWN, LEFT]);
  await expect(button(page, "Pause")).toBeVisible();
  await press("з", "KeyP");
  await expect(button(page, "Resume")).toBeVisible();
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
  await expect(button(page, "Resume")).toBeEnabled();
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
