// How many of Snake's turns land on the cell that was shown, over a slow line. `npm run bench`.
import { Direction } from "snakepit";
import { button, expect, idOf, test } from "./fixtures";
import { SlowLine } from "./slow-line";

const TURNS = 100;

for (const [roundTripMs, jitterMs] of [
  [150, 40],
  [400, 100],
] as const) {
  test(`at a round trip of ${roundTripMs} ms, give or take ${jitterMs}`, async ({
    server,
    visit,
  }) => {
    const line = new SlowLine(
      Number(server.port),
      () => (roundTripMs + jitterMs * (2 * Math.random() - 1)) / 2,
    );
    const page = await visit(`${await line.start()}/#/snake`);
    await page.getByLabel("Wrap round the edges").check();
    await button(page, "Play Snake").click();
    await button(page, "Start").click();
    await expect(button(page, "Pause")).toBeVisible();
    // The tick that is on the screen as each key goes down, before the page sees the key.
    const shown = await page.evaluateHandle(() => {
      const ticks: number[] = [];
      const read = () =>
        ticks.push(Number(document.querySelector<SVGElement>(".serpent")?.dataset.tick));
      addEventListener("keydown", read, { capture: true });
      return ticks;
    });
    // A staircase never meets its own tail.
    for (let turn = 0; turn < TURNS; turn++) {
      await page.keyboard.press(turn % 2 === 0 ? "ArrowUp" : "ArrowRight");
      await page.waitForTimeout(300 + 400 * Math.random());
    }
    await button(page, "Give up").click();
    await button(page, "Really give up?").click();
    await expect(button(page, "Play again")).toBeVisible();
    line.stop();

    const { replay } = await server.arcade.getSnakeReplay({ gameId: idOf(page) });
    const [inputs, ticks] = [replay?.inputs ?? [], await shown.jsonValue()];
    expect(inputs.map(({ direction }) => direction)).toEqual(
      ticks.map((_, turn) => (turn % 2 === 0 ? Direction.UP : Direction.RIGHT)),
    );
    const landed = inputs.filter(({ tick }, turn) => tick - 1 === ticks[turn]).length;
    console.log(JSON.stringify({ roundTripMs, jitterMs, turns: TURNS, landed }));
    expect(landed).toBeGreaterThanOrEqual(0.95 * TURNS);
  });
}
