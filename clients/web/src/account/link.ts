// A link's user token, from its arrival until the server has judged it.
import { signal } from "@preact/signals";
import { call } from "../calls";
import { BadCredentials } from "../failure";
import { inTab } from "../storage";
import { refused, signIn, userNamedBy } from "../visitor";

/** It has left the address, and must outlive a reload all the same. */
const kept = inTab("link");

export const linkToken = signal(kept.get());

function hold(token: string): void {
  kept.set(token);
  linkToken.value = token;
}

export function receiveLink(token: string): void {
  const isToken = userNamedBy(token) !== "";
  refused.value = isToken ? undefined : "link";
  hold(isToken ? token : "");
}

/** Signs the link's user in if the server accepts the token, and otherwise changes nothing. */
export async function followLink(token: string, signal: AbortSignal): Promise<void> {
  // A token may list only its own user's games, so an answer vouches for the token and the name.
  const request = { userId: userNamedBy(token), pageSize: 1 };
  try {
    await call(({ games }) => games.listGames(request, { signal }), { token });
    signIn(token);
  } catch (thrown) {
    if (!(thrown instanceof BadCredentials)) throw thrown;
    refused.value = "link";
  }
  hold("");
}
