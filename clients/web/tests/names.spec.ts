// Names in other scripts, and with direction controls, among the page's own words.
import { TurnOrder } from "snakepit";
import { expect, moves, seededGame, test } from "./fixtures";

test("no name moves the words and numbers that follow it", async ({ server, visit }) => {
  const names = ["דנה", "\u202eAda", "\u2069\u202bعلي", "\u{1e900}\u{1e901}", "ד\u2029\u200f"];
  const page = await visit(
    await seededGame(server, {
      cellCount: 20,
      openSeats: 0,
      players: names.map((name) => ({ name, bot: true })),
      rules: { turnOrder: TurnOrder.ROTATION, botDelay: {} },
    }),
  );
  await expect(page.getByText("Check the dice")).toBeVisible();
  expect(await moves(page).count()).toBeGreaterThanOrEqual(names.length);
  const lines = await moves(page).evaluateAll((items) =>
    items.map((item) => {
      const text = item.lastElementChild?.firstChild as Text;
      // With a number straight after it, a name that is not isolated pulls that to its own left.
      const afterName = text.data.indexOf(" rolled ");
      text.replaceData(afterName, 0, " 1");
      const rightEdge = (from: number, to: number): number => {
        const range = document.createRange();
        range.setStart(text, from);
        range.setEnd(text, to);
        return range.getBoundingClientRect().right;
      };
      const letters = [1, 3, 4, 5].map((at) => rightEdge(afterName + at, afterName + at + 1));
      return [rightEdge(0, afterName), ...letters];
    }),
  );
  for (const edges of lines) expect(edges).toEqual(edges.toSorted((a, b) => a - b));
});
