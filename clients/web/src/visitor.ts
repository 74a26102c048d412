// Who the visitor is to the server, what the browser keeps for them, and what they may do.
import { computed, signal } from "@preact/signals";
import { claimsOf, userNamedBy } from "./account/user-token";
import { AREAS, type Area, inBrowser, namesFrom, type Slot, slot } from "./storage";

const kept = inBrowser("user");
/** The user whose token the server turned down. Their seats wait for their next link. */
const lapsedUser = inBrowser("lapsed");

/** From a link of the operator's own service. Empty for everybody else. */
export const userToken = signal("");
/** Empty for a guest. */
export const userId = computed(() => userNamedBy(userToken.value));
/** The name that the token gives every seat of its user, if it has one. */
export const userName = computed(() => claimsOf(userToken.value).name);
/** A banned user stays signed in, or they would go on as a guest without having chosen to. */
export const isBanned = signal(false);
/** What the server has turned down: the stored token, or that of the link to this page. */
export const refused = signal<"token" | "link" | undefined>(undefined);

const USERS = "users/";
const folderOf = (user: string): string =>
  user ? `${USERS}${encodeURIComponent(user)}/` : "guest/";

/** Each user has such a slot to themselves, and so has the guest. It follows who is signed in. */
function own(area: Area, name: string): Slot {
  const current = (): Slot => slot(area, folderOf(userId.value) + name);
  return { get: () => current().get(), set: (value) => current().set(value) };
}

export const ownInBrowser = (name: string): Slot => own("localStorage", name);
export const ownInTab = (name: string): Slot => own("sessionStorage", name);

/** The names of the visitor's own slots in the browser that begin so, in order. */
export function ownNamesFrom(start: string): string[] {
  const folder = folderOf(userId.value);
  return namesFrom("localStorage", folder + start).map((name) => name.slice(folder.length));
}

/** The key opens the whole server, so it goes when the tab closes. */
export const apiKey = ownInTab("key");
export const playerName = ownInBrowser("name");
const ban = ownInBrowser("banned");

/** Takes up the browser's sign-in, and erases what this tab can reach of any other user's. */
function followBrowser(): void {
  const token = userNamedBy(kept.get()) ? kept.get() : "";
  if (token !== userToken.value) refused.value = undefined;
  userToken.value = token;
  isBanned.value = ban.get() !== "";
  const spared = folderOf(userId.value || lapsedUser.get());
  for (const area of AREAS) {
    for (const name of namesFrom(area, USERS))
      if (!name.startsWith(spared)) slot(area, name).set("");
  }
}

followBrowser();
// A page that Back brings out of the browser's cache has heard nothing of the other tabs.
for (const name of ["storage", "pageshow"]) addEventListener(name, followBrowser);

/** With a token that the server has accepted. Any other user is signed out. */
export function signIn(token: string): void {
  // Where storage is full the new token is not stored, and a reload must not find the other user's.
  if (userNamedBy(token) !== (userId.value || lapsedUser.get())) signOut();
  kept.set(token);
  lapsedUser.set("");
  followBrowser();
}

export function signOut(): void {
  lapsedUser.set("");
  kept.set("");
  followBrowser();
}

/** What the server has said of the user who is signed in. Every tab follows. */
export function setBanned(banned: boolean): void {
  ban.set(banned ? "yes" : "");
  isBanned.value = banned;
}

/** The server has turned `token` down, which ends the sign-in if that is its token. */
export function lapse(token: string): void {
  if (token !== kept.get()) return;
  lapsedUser.set(userNamedBy(token));
  kept.set("");
  followBrowser();
  refused.value = "token";
}

/** What the server has written into the page about itself. */
export function serverSays(fact: "reach" | "admits" | "lan"): string | undefined {
  return document.querySelector<HTMLMetaElement>(`meta[name=snakepit-${fact}]`)?.content;
}

/** Whether the visitor may ask for a match or see a leaderboard. */
export function isAdmitted(): boolean {
  return serverSays("admits") !== "keys" || Boolean(userToken.value || apiKey.get());
}

/** The user's token, where that is enough to create a game. */
export function creatorToken(): string {
  return serverSays("admits") === "keys" ? "" : userToken.value;
}
