// What the tests of signing in and out share: a server with a key and guests, and its users.
import type { Locator, Page } from "@playwright/test";
import type { Client } from "snakepit";
import { test as base, button, expect } from "./fixtures";

export const KEY = "open-sesame-0123456789";

interface Users {
  /** Has the key. */
  backEnd: Client;
  tokens: Record<"ann" | "bo", string>;
}

export const test = base.extend<Users>({
  flags: `--api-key ${KEY} --guests`,
  backEnd: ({ server }, use) => use(server.connect({ token: KEY })),
  tokens: async ({ backEnd }, use) =>
    use({ ann: await tokenOf(backEnd, "ann"), bo: await tokenOf(backEnd, "bo") }),
});

export async function tokenOf({ users }: Client, userId: string, seconds = 3600n): Promise<string> {
  return (await users.createUserToken({ userId, lifetime: { seconds } })).userToken;
}

export async function namedToken({ users }: Client, userId: string, name: string): Promise<string> {
  return (await users.createUserToken({ userId, name })).userToken;
}

/** A running game of these users, which only they can see. */
export function privateGame({ games }: Client, ...userIds: string[]) {
  const players = userIds.map((userId) => ({ userId, name: userId.toUpperCase() }));
  return games.createGame({ players, membersOnly: true });
}

export const account = (page: Page): Locator => page.getByText("Signed in as");

export async function open(page: Page, path: string): Promise<Page> {
  await page.goto(new URL(path, page.url()).href);
  return page;
}

export async function newTab(page: Page, path: string): Promise<Page> {
  const tab = await page.context().newPage();
  await tab.goto(new URL(path, page.url()).href);
  return tab;
}

/** Goes to the first page, and gives its lists' games once they have loaded. */
export async function myGames(page: Page): Promise<Locator> {
  await page.getByRole("link", { name: "Snakepit" }).click();
  await expect(page.locator(".mine")).toHaveAttribute("aria-busy", "false");
  return page.locator(".games").getByRole("link");
}

/** Stores a short-lived token as the page's own, once the server refuses it. */
export async function reloadOnceExpired(page: Page, client: Client, token: string): Promise<void> {
  const { games } = client.withOptions({ token });
  await expect(() => expect(games.listGames({})).rejects.toThrow("unauthenticated")).toPass();
  await page.evaluate((token) => localStorage.setItem("snakepit.user", token), token);
  await page.reload();
}

/** All that this tab can read of the browser's storage. */
export const stored = (page: Page): Promise<string> =>
  page.evaluate(() => JSON.stringify({ ...localStorage, ...sessionStorage }));

export async function signOut(page: Page): Promise<void> {
  await button(page, "Sign out").click();
  await expect(account(page)).toHaveCount(0);
}

export async function expectShutOut(page: Page): Promise<void> {
  await expect(page.getByRole("alert")).toContainText("It is private.");
}
