// A link's user token, from its arrival until the server has judged it.
import { signal } from "@preact/signals";
import { ErrorReason } from "snakepit";
import { call, vouch } from "../calls";
import { BadCredentials, failureOf } from "../failure";
import { inTab } from "../storage";
import { refused, setBanned, signIn } from "../visitor";
import { userNamedBy } from "./user-token";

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

/** Signs the link's user in if the token is genuine, and otherwise changes nothing. */
export async function followLink(token: string, signal: AbortSignal): Promise<void> {
  try {
    await call((client) => vouch(client, signal), { token });
    signIn(token);
    setBanned(false);
  } catch (thrown) {
    if (failureOf(thrown).reason === ErrorReason.USER_BANNED) {
      signIn(token);
      setBanned(true);
    } else if (thrown instanceof BadCredentials) refused.value = "link";
    else throw thrown;
  }
  hold("");
}
