// The designer keeps a person's work through pastes, slips and reloads.
import type { Page } from "@playwright/test";
import { button, enterDesign, expect, test } from "./fixtures";

const board = (page: Page, name: string) => page.getByRole("img", { name });
const json = (page: Page) => page.getByLabel("Board JSON");

const MINE = {
  cell_count: 30,
  snakes: { 27: 1 },
  rules: { dice: 2 },
  cell_capacities: { 5: 0, 9: 3 },
};

async function expectSaved(page: Page, design: object): Promise<void> {
  await page.reload();
  expect(JSON.parse(await json(page).inputValue())).toEqual(design);
}

for (const reloads of [false, true]) {
  test(`a table that is too big is read as soon as it fits${reloads ? ", after a reload" : ""}`, async ({
    visit,
  }) => {
    const page = await visit("/#/design");
    await json(page).fill("120 7\n3 110");
    await expect(page.getByRole("alert")).toContainText("give the size under Cells first");
    if (reloads) await page.reload();
    await expect(page.getByRole("alert")).toContainText("off a board of 100 cells");
    await button(page, "More cells").click();
    await expect(page.getByRole("alert")).toContainText("off a board of 101 cells");
    await page.getByLabel("Cells", { exact: true }).fill("144");
    await page.keyboard.press("Tab");
    await expect(board(page, "144 cells. 1 snake: 120 to 7. 1 ladder: 3 to 110")).toBeVisible();
    await expect(page.getByRole("alert")).toHaveCount(0);
    await expectSaved(page, { board_size: 12, snakes: { 120: 7 }, ladders: { 3: 110 } });
  });
}

test("a waiting table does not replace a design that Undo has brought back", async ({ visit }) => {
  const page = await visit("/#/design");
  await enterDesign(page, MINE);
  await json(page).fill("90 7");
  await expect(page.getByRole("alert")).toContainText("off a board of 30 cells");
  await button(page, "Undo").click();
  await expect(page.getByText("This text has not replaced the board.")).toBeVisible();
  await expect(board(page, "100 cells. 10 snakes")).toBeVisible();
});

test("a table that was left behind does not replace the edits made since", async ({ visit }) => {
  const page = await visit("/#/design");
  await json(page).fill("120 7");
  await expect(page.getByRole("alert")).toContainText("off a board of 100 cells");
  await button(page, "Remove the snake from 16 to 6").click();
  await page.getByLabel("Cells", { exact: true }).fill("144");
  await page.keyboard.press("Tab");
  await expect(page.getByText("This text has not replaced the board.")).toBeVisible();
  await expect(board(page, "144 cells. 9 snakes")).toBeVisible();
});

test("jumps with no size keep the rules and capacities, and a whole design says what it drops", async ({
  visit,
}) => {
  const page = await visit("/#/design");
  await enterDesign(page, MINE);
  for (const [text, from] of [
    ["20 2", 20],
    ["[[21, 2]]", 21],
    ['{"snakes": {"22": 2}}', 22],
  ] as const) {
    await json(page).fill(text);
    await expect(board(page, `1 snake: ${from} to 2`)).toBeVisible();
    await expectSaved(page, { ...MINE, snakes: { [from]: 2 } });
  }
  await enterDesign(page, { cell_count: 30 });
  await expect(page.getByText("That drops the design's rules and capacities.")).toBeVisible();
  await expectSaved(page, { cell_count: 30 });
});

test("a design that was replaced can be had back after a reload, and so can one that was undone", {
  tag: "@main",
}, async ({ visit }) => {
  const page = await visit("/#/design");
  await expect(button(page, "Undo")).toBeDisabled();
  await enterDesign(page, MINE);
  for (const replace of [
    () => button(page, "Classic").dblclick(),
    () => button(page, "Clear").click(),
    () => json(page).fill("{}"),
  ]) {
    await replace();
    await expect(board(page, "27 to 1")).toHaveCount(0);
    await page.reload();
    await button(page, "Undo").click();
    await expectSaved(page, MINE);
  }
  await button(page, "Undo").click();
  await page.reload();
  await expect(button(page, "Undo")).toBeDisabled();
  await button(page, "Redo").click();
  await expectSaved(page, MINE);

  const other = await page.context().newPage();
  await other.goto(page.url());
  await button(other, "Classic").click();
  await expect(page.getByText("Another tab has changed the design.")).toBeVisible();
  await button(page, "Undo").click();
  await expect(board(other, "27 to 1")).toBeVisible();
});

test("the largest design can be had back, and its history leaves room in the browser", async ({
  visit,
}) => {
  const page = await visit("/#/design");
  const cells = Array.from({ length: 9999 }, (_, at) => at + 1);
  const largest = {
    board_size: 100,
    ladders: Object.fromEntries(cells.slice(0, 1000).map((cell) => [cell, cell + 2000])),
    cell_capacities: Object.fromEntries(cells.map((cell) => [cell, 1_000_000_000])),
  };
  await page.evaluate(
    (text) => localStorage.setItem("snakepit.draft", text),
    JSON.stringify(largest),
  );
  await page.reload();
  const press = (text: string) => page.locator(text).dispatchEvent("click");
  await press("label:has-text('4 dice') input");
  await press("button:text-is('Classic')");
  await page.reload();
  expect(await page.evaluate(() => JSON.stringify(localStorage).length)).toBeLessThan(400_000);
  await press("[aria-label=Undo]");
  await expectSaved(page, { ...largest, rules: { dice: 4 } });
});

test("a refusal goes at the next edit", async ({ visit }) => {
  const page = await visit("/#/design");
  const refusals = page.getByText(/^Not added|^Not set|the file is empty/);
  await page.getByLabel("From cell").fill("16");
  await page.getByLabel("To cell").fill("20");
  await button(page, "Add").click();
  await button(page, "Set").click();
  await page
    .getByLabel("Open a file")
    .setInputFiles({ name: "board.csv", mimeType: "text/csv", buffer: Buffer.alloc(0) });
  await expect(refusals).toHaveCount(4);
  await button(page, "Remove the snake from 16 to 6").click();
  await expect(refusals).toHaveCount(0);
});
