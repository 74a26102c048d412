// Games of Snake that a test sets up and looks into.
import type { MessageInitShape } from "@bufbuild/protobuf";
import type { BrowserContextOptions, Page } from "@playwright/test";
import type { SnakeGame, SnakeSettingsSchema } from "snakepit";
import type { Server } from "../../typescript/tests/server";
import { button, expect, idOf, SEED, type Visit } from "./fixtures";

export async function snakeOf(server: Server, page: Page): Promise<SnakeGame | undefined> {
  return (await server.arcade.getSnakeGame({ gameId: idOf(page) })).game;
}

/** A game that the test ticks by hand, open in a browser that holds its token. */
export async function handTicked(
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
    key: `snakepit.guest/seat.${gameId}`,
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
