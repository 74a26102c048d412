// What must show together on the smallest phones, and with large text.
import type { Locator, Page } from "@playwright/test";
import { TurnOrder } from "snakepit";
import { button, buzzAndRoll, expect, heading, join, PHONE, seededGame, test } from "./fixtures";

const phone = (width: number, height: number) => ({ ...PHONE, viewport: { width, height } });
const whole = (...all: Locator[]) =>
  Promise.all(all.map((it) => expect(it).toBeInViewport({ ratio: 0.99 })));

async function expectApart(a: Locator, b: Locator): Promise<void> {
  const [one, two] = [await a.boundingBox(), await b.boundingBox()];
  if (!one || !two) throw new Error("one of them is not shown");
  const across = Math.min(one.x + one.width, two.x + two.width) - Math.max(one.x, two.x);
  const down = Math.min(one.y + one.height, two.y + two.height) - Math.max(one.y, two.y);
  expect(Math.min(across, down)).toBeLessThanOrEqual(0.5);
}

const overflow = (page: Page): Promise<number> =>
  page.evaluate(() => document.documentElement.scrollWidth - document.documentElement.clientWidth);

for (const [width, height] of [
  [320, 568],
  [360, 640],
  [568, 320],
  [640, 360],
] as const) {
  test(`at ${width} x ${height}, Snake's field shows whole with its pad, and with its replay's buttons`, async ({
    visit,
  }) => {
    const page = await visit("/#/snake", phone(width, height));
    await button(page, "Play Snake").click();
    const field = page.locator(".arena .lawn");
    await whole(field, page.getByText("Ready"), button(page, "Start"), button(page, "Turn down"));
    await expectApart(field, page.getByText("Ready"));
    await button(page, "Give up").click();
    await button(page, "Really give up?").click();
    await button(page, "Watch the replay").click();
    await expect(page.getByRole("slider")).toBeVisible();
    await page.evaluate(() => scrollTo(0, 0));
    await whole(field, button(page, "Step back"));
    expect(await overflow(page)).toBe(0);
  });
}

test("with the longest name, the board, Play again and the replay's buttons show together", async ({
  server,
  visit,
}) => {
  const address = await seededGame(server, { cellCount: 100, ladders: { 6: 100 }, openSeats: 1 });
  const page = await join(await visit(address, PHONE), "W".repeat(64));
  await buzzAndRoll(page);
  await whole(
    heading(page).getByText("wins!", { exact: true }),
    button(page, "Play again"),
    button(page, "Step back"),
  );
  await whole(page.getByRole("img", { name: "Board of 100 cells" }));
});

test("the zoom button lies beside the board, and the buzzer still shows", async ({
  server,
  visit,
}) => {
  const page = await join(
    await visit(await seededGame(server, { cellCount: 400, openSeats: 1 }), PHONE),
    "Ann",
  );
  await whole(button(page, "Buzz"));
  for (const name of ["Zoom in", "Show the whole board"]) {
    await expectApart(button(page, name), page.locator(".viewport"));
    await button(page, name).click();
  }
});

test("with large text the top bar shows whole, and word of an outage does not cover it", async ({
  server,
  visit,
}) => {
  const page = await visit(await seededGame(server), PHONE);
  await page.evaluate(() => document.documentElement.style.setProperty("font-size", "200%"));
  await expect(button(page, "Join")).toBeVisible();
  await server.kill();
  await expectApart(page.getByText("Reconnecting"), page.getByRole("banner"));
  for (const link of await page.getByRole("banner").getByRole("link").all()) {
    await whole(link);
    await expectApart(link, page.getByRole("main"));
  }
  expect(await overflow(page)).toBe(0);
});

/** Whether the last letter of `words` is drawn inside the box of `holder`. */
const showsEndOf = (holder: Locator, words: string): Promise<boolean> =>
  holder.evaluate((element, words) => {
    const texts = document.createTreeWalker(element, NodeFilter.SHOW_TEXT);
    while (texts.nextNode() && !texts.currentNode.textContent?.includes(words));
    const end = (texts.currentNode.textContent?.indexOf(words) ?? 0) + words.length;
    const range = document.createRange();
    range.setStart(texts.currentNode, end - 1);
    range.setEnd(texts.currentNode, end);
    const [letter, box] = [range.getBoundingClientRect(), element.getBoundingClientRect()];
    return letter.right <= box.right + 1 && letter.bottom <= box.bottom + 2;
  }, words);

test("the longest names leave room for what is said of them", async ({ server, visit }) => {
  const address = await seededGame(server, {
    openSeats: 0,
    players: [{ name: "W".repeat(64), bot: true }, { name: "Wm ".repeat(21).trim() }],
    cellCount: 100,
    ladders: { 6: 38 },
    rules: { turnOrder: TurnOrder.ROTATION, botDelay: {} },
  });
  const page = await visit(address, PHONE);
  await expect(page.locator(".news")).toContainText("climbed the ladder from 6 to 38.");
  expect(await showsEndOf(page.locator(".news > span:last-child"), "to 38.")).toBe(true);
  expect(await showsEndOf(heading(page), "'s turn")).toBe(true);
  await expect(heading(page)).toHaveAccessibleName(/Wm's turn$/);
  expect(await overflow(page)).toBe(0);
});

test("with large text Snake's legend shows whole, and says that poison can kill", async ({
  visit,
}) => {
  const page = await visit("/#/snake", PHONE);
  await page.getByLabel("Poison").check();
  await button(page, "Play Snake").click();
  await page.evaluate(() => document.documentElement.style.setProperty("font-size", "200%"));
  const legend = page.getByRole("list", { name: "Food" });
  await expect(legend).toContainText("kills a snake of one cell");
  const spills = await legend.evaluate((list) =>
    [list, ...list.querySelectorAll("li, span")].filter((it) => it.scrollWidth > it.clientWidth),
  );
  expect(spills).toEqual([]);
  await whole(page.getByText("Ready"));
  expect(await overflow(page)).toBe(0);
});
