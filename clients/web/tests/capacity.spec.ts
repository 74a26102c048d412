// Closed cells and capacities: where they count, and boards that they or a loop make unplayable.
import type { Page, Route } from "@playwright/test";
import { TurnOrder } from "snakepit";
import {
  button,
  enterDesign,
  expect,
  gameOf,
  heading,
  PHONE,
  seededGame,
  test,
  type Visit,
} from "./fixtures";

const closed = (...cells: number[]) => Object.fromEntries(cells.map((cell) => [cell, 0]));

async function designed(visit: Visit, design: object): Promise<Page> {
  const page = await visit("/#/design", PHONE);
  await enterDesign(page, design);
  return page;
}

async function close(page: Page, cell: number): Promise<void> {
  await page.getByLabel("Cell", { exact: true }).fill(String(cell));
  await button(page, "Close").click();
}

async function hosted(visit: Visit, design: object): Promise<Page> {
  const page = await designed(visit, design);
  await button(page, "Play it").click();
  await page.getByLabel("Your name").fill("Ann");
  await page.getByLabel("Seats", { exact: true }).fill("1");
  await button(page, "Create the game").click();
  await page.getByText("Host's tools").click();
  return page;
}

test("a capacity where a jump starts is said to have no effect, unless another jump ends there", async ({
  visit,
}) => {
  const page = await designed(visit, { cell_count: 30, ladders: { 4: 14 }, snakes: { 14: 9 } });
  const status = page.locator(".toolbar").getByRole("status");
  await close(page, 4);
  await expect(status).toContainText("A capacity has no effect on cell 4");
  await expect(page.locator(".cross")).toHaveCount(0);
  await expect(page.getByRole("img", { name: "is closed" })).toHaveCount(0);

  await close(page, 14);
  await expect(status).toContainText("14 is closed, but a piece that rolls onto it still takes");
  await expect(page.locator(".cross")).toHaveCount(1);
  await page.getByLabel("Snakes and ladders chain").check();
  await expect(page.getByText("A capacity has no effect on 4 and 14")).toBeVisible();
  await expect(page.locator(".cross")).toHaveCount(0);

  await close(page, 20);
  await page.getByLabel("From cell").fill("20");
  await page.getByLabel("To cell").fill("25");
  await button(page, "Add").click();
  await expect(status).toContainText("20 to 25. A capacity has no effect on cell 20");
});

test("Play refuses a walled design, even before its analysis has come", async ({
  server,
  visit,
}) => {
  const page = await designed(visit, { cell_count: 30, cell_capacities: closed(4, 5, 6, 7, 8, 9) });
  await expect(button(page, "Play it")).toBeDisabled();
  const held: Route[] = [];
  await page.route("**/AnalyzeBoard", (route) => void held.push(route));
  await page.getByRole("link", { name: "Play" }).click();
  await page.getByRole("radio", { name: "Your design" }).check();
  await button(page, "Create the game").click();
  await expect.poll(() => held.length).toBeGreaterThan(0);
  await page.unroute("**/AnalyzeBoard");
  await expect(page.getByRole("alert")).toContainText("Nobody can finish this board");
  await expect(page.locator(".estimate")).toContainText("Nobody can finish");
  await expect(button(page, "Create the game")).toBeDisabled();
  expect((await server.games.listGames({})).games).toEqual([]);
});

test("a chained loop can be started from neither the designer nor Play", async ({ visit }) => {
  const loop = { snakes: { 9: 3 }, ladders: { 3: 9 }, rules: { chain_jumps: true } };
  const page = await designed(visit, { cell_count: 30, ...loop });
  await expect(button(page, "Play it")).toBeDisabled();
  await page.getByRole("link", { name: "Play" }).click();
  await page.getByRole("radio", { name: "Your design" }).check();
  await expect(page.locator(".estimate")).toContainText(/cannot be played.*chain_jumps/);
  await expect(button(page, "Create the game")).toBeDisabled();
  await page.getByLabel("Snakes and ladders chain").uncheck();
  await expect(page.locator(".estimate")).toContainText("About");
  await expect(button(page, "Create the game")).toBeEnabled();
});

test("the host is warned before walling off the finish, and may do it all the same", async ({
  server,
  visit,
}) => {
  const page = await hosted(visit, { cell_count: 30, cell_capacities: closed(24, 25, 26, 27) });
  const capacities = async () => (await gameOf(server, page)).cellCapacities;
  await close(page, 28);
  await expect.poll(capacities).toEqual(closed(24, 25, 26, 27, 28));
  await expect(page.locator(".cross")).toHaveCount(5);
  await close(page, 29);
  await expect(page.getByRole("alert")).toHaveText(
    "Closing 29 walls off the finish: no rolls would take Ann there.",
  );
  await expect(button(page, "Close it anyway")).toBeInViewport();
  await button(page, "Leave it open").click();
  expect(await capacities()).not.toHaveProperty("29");
  await close(page, 29);
  await button(page, "Close it anyway").click();
  await expect.poll(capacities).toHaveProperty("29", 0);
  await expect(page.locator(".cross")).toHaveCount(6);

  // The wall is none of this cell's doing, and a slow check keeps the next change in the form.
  const held: Route[] = [];
  await page.route("**/AnalyzeBoard", (route) => void held.push(route));
  await close(page, 5);
  await expect.poll(() => held.length).toBe(1);
  await page.getByLabel("Cell", { exact: true }).fill("6");
  await page.keyboard.press("Enter");
  await expect(button(page, "Close")).toBeDisabled();
  await page.unroute("**/AnalyzeBoard");
  await expect.poll(capacities).toHaveProperty("5", 0);
  await expect(page.getByLabel("Cell", { exact: true })).toHaveValue("6");
  await expect(page.getByRole("alert")).toHaveCount(0);
});

test("the host hears of a trap, of a check that failed, and of a closure with no effect", async ({
  visit,
}) => {
  const design = {
    cell_count: 30,
    ladders: { 3: 25 },
    cell_capacities: closed(10, 11, 12, 13, 14),
  };
  const page = await hosted(visit, design);
  await close(page, 3);
  await expect(page.locator(".news")).toContainText("A capacity has no effect on cell 3");
  await close(page, 15);
  await expect(page.getByRole("alert")).toContainText("With 15 closed, Ann could get stuck");
  await page.route("**/AnalyzeBoard", (route) => route.fulfill({ status: 404 }));
  await close(page, 20);
  await expect(page.getByRole("alert")).toContainText("did not say whether the finish");
  await expect(page.locator(".cross")).toHaveCount(5);
});

test("a full cell's badge shows above its pieces", async ({ server, visit }) => {
  // Whatever they roll, a ladder takes them to 20, and then nobody plays the last seat.
  const ladders = Object.fromEntries([1, 2, 3, 4, 5, 6].map((cell) => [cell, 20]));
  const address = await seededGame(server, {
    cellCount: 36,
    ladders,
    cellCapacities: { 20: 3 },
    openSeats: 0,
    players: ["Ann", "Bo", "Cy", "Di"].map((name) => ({ name, bot: name !== "Di" })),
    rules: { turnOrder: TurnOrder.ROTATION, botDelay: {} },
  });
  const page = await visit(address);
  await expect(heading(page)).toHaveText("Di's turn");
  await expect(page.locator(".piece[data-cell='20']")).toHaveCount(3);
  const topmost = await page.locator(".capacity").evaluate((badge) => {
    for (const layer of document.querySelectorAll<SVGElement>(".upper *"))
      layer.style.pointerEvents = "visiblePainted";
    const { x, y, width, height } = badge.getBoundingClientRect();
    return [0.2, 0.5, 0.8].map((share) =>
      badge.contains(document.elementFromPoint(x + share * width, y + 0.7 * height)),
    );
  });
  expect(topmost).toEqual([true, true, true]);
});
