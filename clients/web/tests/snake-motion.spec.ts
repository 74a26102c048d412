// How the snake moves on the screen, frame by frame.
import type { Page } from "@playwright/test";
import { button, expect, heading, test } from "./fixtures";
import { SlowLine } from "./slow-line";
import { handTicked } from "./snake-game";

const MOTION = { reducedMotion: "no-preference" } as const;

/** The head as it is on the screen, in cells, with whatever an animation adds. */
interface Frame {
  row: number;
  column: number;
  tick: number;
  ms: number;
  isRunning: boolean;
}

/** Returns a way to read the frames that have been drawn since. */
async function film(page: Page): Promise<() => Promise<Frame[]>> {
  await expect(page.locator(".arena .serpent")).toBeVisible();
  const frames = await page.evaluateHandle(() => {
    const taken: Frame[] = [];
    const take = (): void => {
      requestAnimationFrame(take);
      const [lawn, head] = [".arena .lawn", ".serpent > g"].map((part) =>
        document.querySelector<SVGGraphicsElement>(part)?.getScreenCTM(),
      );
      if (!lawn || !head) return;
      const { e, f } = lawn.inverse().multiply(head);
      const cells = (units: number): number => Math.round((units / 40 - 0.5) * 1000) / 1000 + 0;
      const tick = Number(document.querySelector<SVGElement>(".serpent")?.dataset.tick);
      const isRunning = document.querySelector(".banner")?.textContent === "";
      taken.push({ row: cells(f), column: cells(e), tick, ms: performance.now(), isRunning });
    };
    take();
    return taken;
  });
  return () => frames.jsonValue();
}

const changes = (values: number[]): number[] =>
  values.slice(1).map((value, place) => value - (values[place] ?? 0));

test("a snake that is faster than the screen is on its cells in every frame", async ({ visit }) => {
  const page = await visit("/#/snake", MOTION);
  for (const name of ["Perfect bot", "Small", "Wild"])
    await page.getByRole("radio", { name }).check();
  await button(page, "Play Snake").click();
  const frames = await film(page);
  const skips = async () => changes((await frames()).map(({ tick }) => tick)).filter((n) => n > 1);
  await expect.poll(async () => (await skips()).length).toBeGreaterThan(10);
  const isOnField = (at: number): boolean => Number.isInteger(at) && at >= 0 && at < 12;
  expect((await frames()).filter((it) => !isOnField(it.row) || !isOnField(it.column))).toEqual([]);
});

test("Step back in a replay shows that tick's cells at once", async ({ server, visit }) => {
  const settings = { start: { row: 3, column: 16 } };
  const { page, tick } = await handTicked(server, visit, settings, MOTION);
  await button(page, "Start").click();
  await expect(button(page, "Pause")).toBeVisible();
  await tick(9);
  await expect(heading(page)).toHaveText("The snake hit the wall.");
  await button(page, "Watch the replay").click();
  await expect(page.getByText("Tick 4 of 4")).toBeVisible();
  const frames = await film(page);
  for (const _ of [3, 2, 1]) await button(page, "Step back").click();
  await expect.poll(async () => (await frames()).at(-1)?.column).toBe(17);
  expect([...new Set((await frames()).map(({ column }) => column))]).toEqual([19, 18, 17]);
});

test("ticks that come in a burst are glided through, and so is the way round the edge", async ({
  server,
  visit,
}) => {
  const settings = { wrap: true, start: { row: 3, column: 17 } };
  const { page, tick } = await handTicked(server, visit, settings, MOTION);
  await button(page, "Start").click();
  await expect(button(page, "Pause")).toBeVisible();
  await page.clock.pauseAt(Date.now() + 60_000);
  const frames = await film(page);
  await tick(5);
  await expect(async () => {
    await page.clock.runFor(48);
    expect((await frames()).at(-1)).toMatchObject({ tick: 5, column: 2 });
  }).toPass({ intervals: [0] });
  const moves = changes((await frames()).map(({ column }) => column)).map((by) => (by + 20) % 20);
  expect(Math.max(...moves)).toBeLessThan(0.5);
});

/** Turns during a hiccup and often after it. Fails if the page pauses, as when this machine stalls. */
async function playThroughHiccup(page: Page, stall: () => void): Promise<Frame[]> {
  await page.goto(new URL("#/snake", page.url()).href);
  await page.reload();
  await page.getByLabel("Wrap round the edges").check();
  await button(page, "Play Snake").click();
  await button(page, "Start").click();
  await expect(button(page, "Pause")).toBeVisible();
  const frames = await film(page);
  for (let turn = 0; turn < 11; turn++) {
    const from = (await frames()).at(-1)?.tick ?? 0;
    if (turn === 1) stall();
    await page.keyboard.press(turn % 2 ? "ArrowRight" : "ArrowUp");
    const isDone = async () => (await frames()).some((it) => it.tick > from + 2 || !it.isRunning);
    await expect.poll(isDone, { intervals: [20] }).toBe(true);
  }
  const all = await frames();
  expect(all.every(({ isRunning }) => isRunning)).toBe(true);
  return all;
}

test("after a hiccup the player's snake catches up with no leap, and no tick goes back", async ({
  server,
  visit,
}) => {
  let [stalledUntil, frames] = [0, [] as Frame[]];
  const line = new SlowLine(Number(server.port), () => Math.max(0, stalledUntil - Date.now()));
  try {
    const page = await visit(await line.start(), MOTION);
    await expect(async () => {
      frames = await playThroughHiccup(page, () => {
        stalledUntil = Date.now() + 600;
      });
    }).toPass({ timeout: 150_000 });
  } finally {
    line.stop();
  }
  expect(new Set(changes(frames.map(({ tick }) => tick)))).toEqual(new Set([0, 1]));
  const apart = (a: number, b: number): number => Math.min(Math.abs(a - b), 16 - Math.abs(a - b));
  // A frame may show what the one before it drew, so a move has the time of two.
  const leaps = frames.slice(2).filter((frame, place) => {
    const [earlier = frame, before = frame] = frames.slice(place, place + 2);
    const cells = Math.hypot(apart(frame.row, before.row), apart(frame.column, before.column));
    return cells > 1 + (frame.ms - earlier.ms) / 30;
  });
  expect(leaps).toEqual([]);
});
