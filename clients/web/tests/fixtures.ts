// What every browser test starts from, and the steps that many of them share.
import { mkdirSync } from "node:fs";
import type { MessageInitShape } from "@bufbuild/protobuf";
import {
  type BrowserContext,
  type BrowserContextOptions,
  test as base,
  expect,
  type Locator,
  type Page,
} from "@playwright/test";
import type { CreateGameRequestSchema, Game } from "snakepit";
import type { Server } from "../../typescript/tests/server";
import { type Servers, type Surroundings, startServers } from "./surroundings";

export { expect };

export const PHONE = { viewport: { width: 360, height: 640 }, hasTouch: true, isMobile: true };

/** With this seed the dice show DICE. Python's hmac module gave the figures. */
export const SEED = "snakepit";
export const DICE = [6, 1, 4, 1, 4, 6, 2, 6, 2, 2, 1, 4];

export type Visit = (address: string, options?: BrowserContextOptions) => Promise<Page>;

interface Fixtures {
  flags: string;
  surroundings: Surroundings;
  servers: Servers;
  server: Server;
  /** Opens an address in a browser of its own, with its own storage. */
  visit: Visit;
}

export const test = base.extend<Fixtures>({
  flags: ["", { option: true }],

  surroundings: ["plain", { option: true }],

  servers: async ({ flags, surroundings }, use, { outputDir }) => {
    mkdirSync(outputDir, { recursive: true });
    const servers = await startServers(surroundings, flags.split(" ").filter(Boolean), outputDir);
    await use(servers);
    for (const server of new Set(Object.values(servers))) await server.dispose();
  },

  server: ({ servers }, use) => use(servers.server),

  // Any test fails on an uncaught error, a breach of the policy, or a request to another site.
  visit: async ({ browser, browserName, servers }, use) => {
    const contexts: BrowserContext[] = [];
    const faults: string[] = [];
    await use(async (address, options) => {
      const url = new URL(address, servers.front.url);
      const context = await browser.newContext({
        reducedMotion: "reduce",
        ignoreHTTPSErrors: true,
        ...options,
        ...(browserName === "firefox" && { isMobile: undefined }),
      });
      contexts.push(context);
      context.setDefaultTimeout(30_000);
      context.on("weberror", (error) => faults.push(String(error.error())));
      context.on(
        "console",
        (line) => /Content.Security.Policy/i.test(line.text()) && faults.push(line.text()),
      );
      context.on(
        "request",
        (request) => new URL(request.url()).origin !== url.origin && faults.push(request.url()),
      );
      // Chromium turns interception on and off a moment late, and a request in that moment escapes
      // its route. This route matches nothing, and keeps interception on throughout.
      if (browserName === "chromium")
        await context.route("**/never-requested", (route) => route.abort());
      const page = await context.newPage();
      await page.goto(url.href);
      return page;
    });
    for (const context of contexts) await context.close();
    expect(faults).toEqual([]);
  },
});

export const button = (page: Page, name: string | RegExp): Locator =>
  page.getByRole("button", { name, exact: true });
export const heading = (page: Page): Locator => page.getByRole("heading", { level: 1 });
export const players = (page: Page): Locator =>
  page.getByRole("list", { name: "Players" }).getByRole("listitem");
export const moves = (page: Page): Locator =>
  page.getByRole("list", { name: "Moves" }).getByRole("listitem").filter({ hasText: " rolled " });
export const idOf = (page: Page): string => page.url().split("/").at(-1) ?? "";

export async function gameOf(server: Server, page: Page): Promise<Game> {
  const { game } = await server.games.getGame({ gameId: idOf(page) });
  if (!game) throw new Error("GetGame gave no game");
  return game;
}

export async function join(page: Page, name: string): Promise<Page> {
  await button(page, "Join").waitFor();
  await page.getByLabel("Your name").fill(name);
  await button(page, "Join").click();
  await expect(players(page).filter({ hasText: "you" })).toContainText(name);
  return page;
}

/** Pastes a design into the designer, and waits until it has been read. */
export async function enterDesign(page: Page, design: object): Promise<void> {
  await page.getByLabel("Board JSON").fill(JSON.stringify(design));
  await expect(page.getByText(/^Read \d+ cells/)).toBeVisible();
}

/** Presses a button that asks first. */
export async function confirm(page: Page, text: string): Promise<void> {
  await button(page, text).click();
  await button(page, /\?$/).click();
}

/** Until a lobby shows a second player, its button would ask first. */
export async function startNow(page: Page, seated: number): Promise<void> {
  await expect(players(page)).toHaveCount(seated);
  await button(page, "Start now").click();
}

export const list = (page: Page, name: string): Locator =>
  page.getByRole("list", { name }).getByRole("link");
export const goHome = (page: Page): Promise<void> =>
  page.getByRole("link", { name: "Snakepit" }).click();

/** The address of a game with known dice and, unless told otherwise, tokens and two open seats. */
export async function seededGame(
  server: Server,
  request: MessageInitShape<typeof CreateGameRequestSchema> = {},
): Promise<string> {
  const { gameId } = await server.games.createGame(
    Object.assign({ seed: SEED, openSeats: 2, requireTokens: true }, request),
  );
  return `/#/game/${gameId}`;
}

export async function buzzAndRoll(page: Page): Promise<void> {
  await button(page, "Buzz").click();
  // Only now is the log sure to be this game's, and up to date.
  await button(page, "Roll").waitFor();
  const before = await moves(page).count();
  await button(page, "Roll").click();
  await expect(moves(page)).toHaveCount(before + 1);
}

/** The page pauses a snake if its machine stalls, so this presses until it has crashed. */
export async function runIntoTheWall(page: Page): Promise<void> {
  await expect(async () => {
    await page.keyboard.press("ArrowUp");
    await expect(heading(page)).toHaveText("The snake hit the wall.", { timeout: 1000 });
  }).toPass({ timeout: 60_000 });
}

/** Tells the page that its tab was hidden or shown, which a headless browser never does. */
export async function setHidden(page: Page, hidden: boolean): Promise<void> {
  await page.evaluate((value) => {
    Object.defineProperty(document, "hidden", { value, configurable: true });
    document.dispatchEvent(new Event("visibilitychange", { bubbles: true }));
  }, hidden);
}
