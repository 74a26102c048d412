// Who the visitor is to the server, and what the server lets such a one do.
import { signal } from "@preact/signals";
import { apiKey, inBrowser } from "./storage";

const kept = inBrowser("user");

/** From a link of the operator's own service. Empty for everybody else. */
export const userToken = signal(kept.get());
/** The server has turned the token down, since the page was opened. */
export const signInLapsed = signal(false);

export function signIn(token: string): void {
  // A header cannot carry anything else.
  const sendable = /^[!-~]+$/.test(token);
  kept.set(sendable ? token : "");
  userToken.value = kept.get();
  signInLapsed.value = !sendable;
}

export function signOut(why: "lapsed" | "asked"): void {
  kept.set("");
  userToken.value = "";
  signInLapsed.value = why === "lapsed";
}

/** What the server has written into the page about itself. */
export function serverSays(fact: "reach" | "admits"): string | undefined {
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
