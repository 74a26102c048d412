// The board designer.
import { readFile } from "node:fs/promises";
import type { Page, Route } from "@playwright/test";
import { Bonus, BuzzerJudge, Overshoot, WhenFull } from "snakepit";
import { button, expect, gameOf, heading, test } from "./fixtures";

const expected = (page: Page) => page.getByText("rolls on average");

async function clickCell(page: Page, cell: number): Promise<void> {
  await page.locator(".numbers").getByText(String(cell), { exact: true }).click();
}

test("clicks edit the board, its length follows, and it can be downloaded and played", async ({
  server,
  visit,
}) => {
  const page = await visit("/#/design");
  // 39.2251 and 41.9 are from Althoen, King and Schilling (1993).
  await expect(expected(page)).toContainText("39.2");
  const plot = page.getByRole("img", { name: "Plot of game lengths" });
  const classicPlot = await plot.innerHTML();
  await clickCell(page, 79);
  await clickCell(page, 81);
  await expect(expected(page)).toContainText("41.9");
  expect(await plot.innerHTML()).not.toBe(classicPlot);
  await clickCell(page, 79);
  await expect(expected(page)).toContainText("39.2");
  await button(page, "Undo").click();
  await page.reload();
  await expect(expected(page)).toContainText("41.9");

  await button(page, "Clear").click();
  await page.getByLabel("Cells", { exact: true }).fill("30");
  await page.getByLabel("From cell").fill("27");
  await page.getByLabel("To cell").fill("0");
  await page.keyboard.press("Enter");
  const [download] = await Promise.all([
    page.waitForEvent("download"),
    button(page, "Download").click(),
  ]);
  expect(JSON.parse(await readFile(await download.path(), "utf8"))).toEqual({
    cell_count: 30,
    snakes: { 27: 0 },
  });

  await button(page, "Play it").click();
  await button(page, "Create the game").click();
  await expect(page.getByLabel("Invite link")).toBeVisible();
  expect((await gameOf(server, page)).board).toMatchObject({
    cellCount: 30,
    snakes: { 27: 0 },
    ladders: {},
  });
});

test("pasted JSON is read, or refused with its fault and nothing lost", async ({ visit }) => {
  const page = await visit("/#/design");
  const json = page.getByLabel("Board JSON");
  await json.fill('\ufeff{"cellCount": "6", "rules": {"overshoot": "OVERSHOOT_WIN"}}');
  // (7/6)^5 rolls are needed, on average, to reach a sum of 6.
  await expect(expected(page)).toContainText("2.2");

  await json.fill('{"board_size": 5, "snakes": {"16": 6, "16": 2}}');
  await expect(page.getByRole("alert")).toContainText("cell 16 is given twice");
  await expect(page.getByRole("img", { name: "Board of 6 cells" })).toBeVisible();

  const wall = { 10: 1, 11: 1, 12: 1, 13: 1, 14: 1, 15: 1 };
  await json.fill(JSON.stringify({ board_size: 5, snakes: wall }));
  await expect(page.getByText("Nobody can finish this board")).toBeVisible();
  await expect(button(page, "Play it")).toBeDisabled();

  await json.fill(
    '{"board_size": 5, "snakes": {"9": 3}, "ladders": {"3": 9}, "rules": {"chain_jumps": true}}',
  );
  await expect(page.getByRole("alert")).toContainText("chain_jumps");

  await page
    .getByLabel("Open a file")
    .setInputFiles({ name: "board.json", mimeType: "application/json", buffer: Buffer.alloc(0) });
  await expect(page.getByRole("alert").filter({ hasText: "the file is empty" })).toBeVisible();

  const buffer = Buffer.from('\ufeff{"board_size": 100, "ladders": {"2": 9000}}', "utf16le");
  await page
    .getByLabel("Open a file")
    .setInputFiles({ name: "board.json", mimeType: "application/json", buffer });
  await expect(
    page.getByRole("img", { name: "Board of 10,000 cells. 0 snakes. 1 ladder" }),
  ).toBeVisible();
});

test("a table of jumps is opened at the size under Cells, and what was read is said", async ({
  visit,
}) => {
  const page = await visit("/#/design");
  const open = (text: string) =>
    page
      .getByLabel("Open a file")
      .setInputFiles({ name: "board.csv", mimeType: "text/csv", buffer: Buffer.from(text) });
  await open("1\n30 7\n1\n3 22");
  await expect(
    page.getByText("Read 100 cells, 1 snake and 1 ladder. Skipped 2 lines with no jump: 1, 3."),
  ).toBeVisible();

  await open("from;to\r\n3;120\r\n");
  await expect(page.getByRole("alert")).toContainText("cell 120 is off a board of 100 cells");
  await page.getByLabel("Cells", { exact: true }).fill("144");
  await page.keyboard.press("Tab");
  await open("from;to\r\n3;120\r\n");
  await expect(
    page.getByRole("img", { name: "Board of 144 cells. 0 snakes. 1 ladder" }),
  ).toBeVisible();

  await page.getByLabel("Board JSON").fill('{"board_size": 100, "snakes": [[99, 2]]}');
  await expect(page.getByText('For 100 cells, write "cell_count": 100')).toBeVisible();
});

test("a file goes to the server as its bytes, whether opened or dropped", async ({ visit }) => {
  const page = await visit("/#/design");
  const open = (buffer: Buffer) =>
    page.getByLabel("Open a file").setInputFiles({ name: "board", mimeType: "text/plain", buffer });
  await open(Buffer.from('{"cell_count": 9, "seed": "Zoë"}', "latin1"));
  await expect(page.getByRole("alert")).toContainText("line 1 is not UTF-8");
  await open(Buffer.from("30 7", "utf16le"));
  await expect(page.getByRole("alert")).toContainText("UTF-16 with no byte-order mark");

  const dataTransfer = await page.evaluateHandle(() => {
    const dragged = new DataTransfer();
    dragged.items.add(new File(["to,from,kind\n9,33,snake"], "board.csv"));
    return dragged;
  });
  await page.getByLabel("Board JSON").dispatchEvent("drop", { dataTransfer });
  await expect(page.getByRole("img", { name: "1 snake: 33 to 9" })).toBeVisible();
});

test("a burst of typing is read once, and a late answer replaces nothing newer", async ({
  visit,
}) => {
  const page = await visit("/#/design");
  const json = page.getByLabel("Board JSON");
  await expect(expected(page)).toContainText("39.2");
  const held: Route[] = [];
  await page.route("**/ReadBoardFile", (route) => void held.push(route));
  const heldAre = (calls: number) => expect.poll(() => held.length).toBe(calls);

  await page.clock.install();
  await page.clock.pauseAt(Date.now() + 60_000);
  for (const text of ["3", "30", "30 ", "30 7"]) {
    await json.fill(text);
    await page.clock.runFor(100);
  }
  await page.clock.resume();
  await heldAre(1);
  expect(held[0]?.request().postDataBuffer()?.toString()).toContain("30 7");
  await expect(button(page, "Play it")).toBeDisabled();

  await json.fill("40 8");
  await heldAre(2);
  for (const route of held.toReversed()) await route.continue();
  await expect(page.getByRole("img", { name: "1 snake: 40 to 8" })).toBeVisible();
  await button(page, "Undo").click();
  await expect(page.getByRole("img", { name: "10 snakes" })).toBeVisible();

  await json.fill("50 9");
  await heldAre(3);
  await button(page, "Clear").click();
  await held[2]?.continue();
  await page.unroute("**/ReadBoardFile");
  await expect(page.getByText("This text has not replaced the board.")).toBeVisible();
  await expect(page.getByRole("img", { name: "100 cells. 0 snakes" })).toBeVisible();
  await button(page, "Use this text").click();
  await expect(page.getByRole("img", { name: "1 snake: 50 to 9" })).toBeVisible();
});

test("text that the server could not read is kept, and read once the server is back", async ({
  server,
  visit,
}) => {
  const page = await visit("/#/design");
  const json = page.getByLabel("Board JSON");
  await expect(expected(page)).toContainText("39.2");
  await page.clock.install();
  await server.kill();
  await json.fill("30 7");
  await expect(page.getByText("Reconnecting…")).toBeVisible();
  await page.clock.runFor(30_000);
  await expect(page.getByRole("alert")).toContainText("The server does not answer");
  await expect(json).toHaveValue("30 7");
  await server.start();
  await button(page, "Try again").click();
  await expect(page.getByRole("img", { name: "1 snake: 30 to 7" })).toBeVisible();

  await page.route("**/ReadBoardFile", () => {}, { times: 1 });
  const sent = page.waitForRequest("**/ReadBoardFile");
  await json.fill("40 8");
  await sent;
  await page.reload();
  await button(page, "Use this text").click();
  await expect(page.getByRole("img", { name: "1 snake: 40 to 8" })).toBeVisible();
});

test("a length past the range of a double is put in words", async ({ visit }) => {
  const page = await visit("/#/design");
  // A six gains one cell and a one loses four, all the way up.
  const snakes: Record<number, number> = {};
  for (let cell = 6; cell <= 600; cell++) snakes[cell] = cell - 5;
  await page.getByLabel("Board JSON").fill(JSON.stringify({ cell_count: 610, snakes }));
  await expect(page.getByText("more rolls than can be counted")).toBeVisible();
});

test("a burst of edits makes one analysis", async ({ visit }) => {
  const page = await visit("/#/design");
  await expect(expected(page)).toContainText("39.2");
  let analyses = 0;
  page.on("request", (request) => request.url().endsWith("/AnalyzeBoard") && analyses++);
  await page.clock.install();
  await page.clock.pauseAt(Date.now() + 60_000);
  for (let edit = 0; edit < 5; edit++) {
    await button(page, "More cells").dispatchEvent("click");
    await page.clock.runFor(100);
  }
  await page.clock.resume();
  await expect(expected(page)).not.toContainText("39.2");
  expect(analyses).toBe(1);
});

test("cells are closed or given room, are marked on every board, and count in the length", {
  tag: "@main",
}, async ({ server, visit }) => {
  const page = await visit("/#/design");
  const wall = Object.fromEntries([10, 11, 12, 13, 14].map((cell) => [cell, 0]));
  await page
    .getByLabel("Board JSON")
    .fill(JSON.stringify({ cell_count: 36, cell_capacities: wall }));
  await expect(expected(page)).not.toContainText("39.2");
  await clickCell(page, 15);
  await button(page, "Close the picked cell").click();
  await expect(page.getByText("Nobody can finish this board")).toBeVisible();
  await button(page, "Reset cell 12, which is closed").click();
  await page.getByLabel("Capacity", { exact: true }).fill("3");
  for (const cell of ["99", "20"]) {
    await page.getByLabel("Cell", { exact: true }).fill(cell);
    await button(page, "Set").click();
    await expect(page.getByRole("alert")).toHaveText(
      cell === "99" ? [/before the finish, 36/] : [],
    );
  }
  await button(page, "Play it").click();
  await expect(page.locator(".capacity")).toHaveText("×3");
  await button(page, "Create the game").click();
  await expect(heading(page)).toHaveText("Gather your players");
  await expect(page.locator(".capacity")).toHaveText("×3");
  await expect(page.locator(".cross")).toHaveCount(5);
  expect((await gameOf(server, page)).cellCapacities).toEqual({
    10: 0,
    11: 0,
    13: 0,
    14: 0,
    15: 0,
    20: 3,
  });
});

test("a design that bumps in turns has one piece on a cell, in the set-up and in its game", async ({
  server,
  visit,
}) => {
  const page = await visit("/#/design");
  const rules = { turn_order: "TURN_ORDER_ROTATION", when_full: "WHEN_FULL_BUMP" };
  await page.getByLabel("Board JSON").fill(JSON.stringify({ cell_count: 30, rules }));
  await expect(page.getByRole("img", { name: "Board of 30 cells" })).toBeVisible();
  await button(page, "Play it").click();
  await expect(page.getByRole("radio", { name: "One", exact: true })).toBeChecked();
  await expect(page.getByRole("radio", { name: "You bump them" })).toBeChecked();
  await button(page, "Create the game").click();
  await expect(
    page.getByText("A cell holds 1 piece. Land on a full one and you send"),
  ).toBeVisible();
  expect((await gameOf(server, page)).rules?.defaultCapacity).toBe(1);
});

test("no edit loses work without a word", async ({ visit }) => {
  const page = await visit("/#/design");
  const json = page.getByLabel("Board JSON");
  await json.fill('{"cell_count": 30, "snakes": [[16, 6]], "cell_capacities": {"29": 2}}');
  await expect(page.getByRole("img", { name: "Board of 30 cells" })).toBeVisible();
  await page.getByLabel("From cell").fill("16");
  await page.getByLabel("To cell").fill("20");
  await button(page, "Add").click();
  await expect(
    page.getByRole("status").getByText("the snake from 16 to 6 starts there"),
  ).toBeVisible();
  await button(page, "Fewer cells").click();
  await expect(
    page.getByRole("status").getByText("no room for the capacity of 1 cell"),
  ).toBeVisible();
  await button(page, "Undo").click();
  await expect(page.locator(".capacity")).toHaveCount(1);

  const halfTyped = '{"cell_count": 30, "ladders": [[2, ';
  await json.fill(halfTyped);
  for (const cell of [3, 9]) await clickCell(page, cell);
  await expect(page.getByRole("img", { name: "1 ladder: 3 to 9" })).toBeVisible();
  await expect(json).toHaveValue(halfTyped);
  await page.reload();
  await expect(json).toHaveValue(halfTyped);
  await button(page, "Discard this text").click();
  await expect(json).toHaveValue(/"3": 9/);
});

test("an older tab follows newer edits, and the set-up keeps a design's rules and survives Back", async ({
  server,
  visit,
}) => {
  const older = await visit("/#/design");
  const newer = await older.context().newPage();
  await newer.goto(older.url());
  const rules = {
    overshoot: "bounce",
    when_full: "bump",
    idle_timeout: "90s",
    buzzer: { judge: "lottery", rest: "2s" },
  };
  await newer.getByLabel("Board JSON").fill(JSON.stringify({ cell_count: 30, rules }));
  await expect(older.getByText("Another tab has changed the design")).toBeVisible();
  await button(older, "Play it").click();
  await expect(older.getByRole("img", { name: "Board of 30 cells" })).toBeVisible();

  await newer.getByRole("link", { name: "Play" }).click();
  for (const name of ["2 min", "Your design"]) await newer.getByRole("radio", { name }).check();
  await button(newer, "Fewer seats").click();
  await button(newer, "Create the game").click();
  await expect(heading(newer)).toHaveText("Gather your players");
  expect((await gameOf(server, newer)).rules).toMatchObject({
    overshoot: Overshoot.BOUNCE,
    whenFull: WhenFull.BUMP,
    idleTimeout: { seconds: 90n },
    turnTimeout: { seconds: 120n },
    buzzer: { judge: BuzzerJudge.LOTTERY, rest: { seconds: 2n } },
  });
  await newer.goBack();
  for (const name of ["2 min", "Your design"])
    await expect(newer.getByRole("radio", { name })).toBeChecked();
  await expect(newer.getByLabel("Seats", { exact: true })).toHaveValue("7");
});

test("a surprise has the length asked and the design's size and rules, and can be undone and played", async ({
  server,
  visit,
}) => {
  const page = await visit("/#/design");
  const rules = {
    dice: 2,
    enter_on: [2, 5],
    roll_again_on: ["BONUS_DOUBLES"],
    places: 4,
    time_limit: "90s",
  };
  const surprise = async (length: string): Promise<void> => {
    await page.getByLabel("Length in rolls").fill(length);
    await button(page, "Surprise me").click();
  };
  // So small a board gets no jumps, which spares an unoptimised server a long search.
  await page.getByLabel("Board JSON").fill(JSON.stringify({ cell_count: 9, rules }));
  await expect(page.getByRole("img", { name: "Board of 9 cells" })).toBeVisible();
  await surprise("1");
  await expect(page.getByRole("alert")).toContainText(
    "No board of 9 cells was found that takes about 1 roll",
  );

  await page.getByLabel("Board JSON").fill(JSON.stringify({ cell_count: 64, rules }));
  const bare = page.getByRole("img", { name: "Board of 64 cells. 0 snakes" });
  await expect(bare).toBeVisible();
  await surprise("");
  await expect(page.getByRole("img", { name: "Board of 64 cells. 6 snakes" })).toBeVisible();
  await button(page, "Undo").click();
  await expect(bare).toBeVisible();
  await surprise("20");
  await expect(expected(page)).toHaveText(/^(19\.\d|20\.\d|21\.0) rolls/);

  await button(page, "Play it").click();
  await expect(page.getByRole("radio", { name: "2 or 5" })).toBeChecked();
  await button(page, "Create the game").click();
  await expect(page.getByText("It takes a 2 or 5 to leave the start.")).toBeVisible();
  const { board, rules: played } = await gameOf(server, page);
  expect(Object.keys(board?.ladders ?? {})).toHaveLength(6);
  expect(played).toMatchObject({
    dice: 2,
    rollAgainOn: [Bonus.DOUBLES],
    places: 4,
    timeLimit: { seconds: 90n },
  });
});
