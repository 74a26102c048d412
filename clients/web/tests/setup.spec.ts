// The form for a new game: its presets, its mixes of rules and its estimate of the length.
import { Bonus, ThirdSix, TurnOrder, WhenFull } from "snakepit";
import { mixFault } from "../src/board/mix";
import { SHORT } from "../src/board/track";
import { type Choices, choicesFrom, rulesFor } from "../src/setup/choices";
import { rollsWithin } from "../src/setup/length";
import { audit } from "./audit";
import { button, expect, gameOf, heading, PHONE, test } from "./fixtures";

test("a preset sets the switches, the estimate follows them, and a random board is played as shown", async ({
  server,
  visit,
}) => {
  const page = await visit("/#/new", PHONE);
  const radio = (name: string) => page.getByRole("radio", { name, exact: true });
  const estimate = page.locator(".estimate");
  await expect(estimate).toContainText("About 9 minutesAn estimate, for 8 players");
  await radio("Quick").check();
  await expect(estimate).toContainText("It stops after 5 minutes.");
  await page.getByLabel("Seats", { exact: true }).fill("2");
  await page.keyboard.press("Tab");
  await expect(estimate).toContainText("About 2 minutesAn estimate, for 2 players");

  // As an earlier release left it.
  await page.evaluate(() =>
    history.replaceState({ setup: { seats: 4, choices: { timeoutMs: 120_000 } } }, ""),
  );
  await page.reload();
  await expect(radio("2 min")).toBeChecked();
  await radio("Family").check();
  await page.getByText("House rules", { exact: true }).click();
  await expect(radio("Top 3")).toBeChecked();
  await radio("10").check();
  await expect(radio("Family")).not.toBeChecked();
  await expect(estimate).toContainText("About 2 minutesAn estimate, for 4 players");
  await radio("Random").check();
  const board = page.getByRole("img", { name: "Board of 100 cells" });
  await audit(page, button(page, "Draw another board"));
  const drawn = await board.getAttribute("aria-label");
  expect(drawn).not.toContain("16 to 6, 47 to 26");
  await button(page, "Create the game").click();
  await expect(heading(page)).toHaveText("Gather your players");
  await expect(board).toHaveAttribute("aria-label", drawn ?? "");
  expect((await gameOf(server, page)).rules).toMatchObject({
    turnOrder: TurnOrder.ROTATION,
    drawFirstTurn: true,
    thirdSix: ThirdSix.STAY,
    places: 3,
    roundLimit: 10,
    turnTimeout: { seconds: 120n },
  });
});

test("the server takes every mix of the switches, and refuses just the files that the page does", async ({
  server,
}) => {
  const switches: Partial<Choices>[] = [
    { turnOrder: TurnOrder.ROTATION },
    { whenFull: WhenFull.BUMP },
    { dice: 2 },
    { rollAgainOnSix: true },
  ];
  const dependents: Partial<Choices>[] = [
    { thirdSix: ThirdSix.UNDO },
    { rollAgainOn: [Bonus.DOUBLES] },
    { rollAgainOn: [Bonus.BUMP, Bonus.LADDER] },
    { roundLimit: 10 },
    { drawFirstTurn: true },
    { places: 256, timeLimitMs: 300_000, timeoutMs: 0, enterOn: [6] },
  ];
  const bases = switches.reduce((all, on) => all.flatMap((it) => [it, { ...it, ...on }]), [
    choicesFrom(undefined),
  ] as Choices[]);
  const mixes = bases.flatMap((base) => dependents.map((on) => ({ ...base, ...on })));
  for (const choices of mixes) {
    const { rules } =
      (await server.games.createGame({ openSeats: 2, rules: rulesFor(choices, undefined) })).game ??
      {};
    if (!mixFault(choices))
      expect(rules).toMatchObject({ thirdSix: choices.thirdSix, roundLimit: choices.roundLimit });
    else
      await expect(server.games.createGame({ openSeats: 2, rules: choices })).rejects.toThrow(
        mixFault(choices)?.split(":")[0],
      );
  }
});

test("the estimate is within a fifth of the median of games that bots play", async ({ server }) => {
  const tables: Partial<Choices>[] = [
    {},
    { places: 3, dice: 2, enterOn: [6] },
    { places: 3, roundLimit: 5, rollAgainOnSix: true },
  ];
  const client = server.connect();
  for (const table of tables) {
    const choices = {
      ...choicesFrom(undefined),
      turnOrder: TurnOrder.ROTATION,
      botDelayMs: 0,
      ...table,
    };
    const request = { ...SHORT, rules: rulesFor(choices, undefined) };
    const players = Array.from({ length: 4 }, () => ({ bot: true }));
    const games = Array.from({ length: 31 }, async (_, index) => {
      const { gameId } = await server.games.createGame({
        ...request,
        players,
        seed: `game ${index}`,
      });
      let rolls = 0;
      for await (const { kind } of client.watch(gameId)) if (kind.case === "moved") rolls++;
      return rolls;
    });
    const median = (await Promise.all(games)).sort((a, b) => a - b)[15] ?? 0;
    const { finishOnRoll } = await server.games.analyzeBoard(request);
    const estimate = rollsWithin(0.5, finishOnRoll, { track: SHORT, choices, seats: 4, bots: 4 });
    expect(Math.abs(estimate / median - 1), JSON.stringify(table)).toBeLessThan(0.2);
  }
});
