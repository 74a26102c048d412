// Says who is signed in, and what the server has turned down.
import type { VNode } from "preact";
import { Button } from "../ui/controls";
import { isolated } from "../ui/text";
import { refused, signOut, userId, userName } from "../visitor";

const whoIsIn = (): string => isolated(userName.value || userId.value);

export function Account(): VNode | null {
  if (!userId.value) return null;
  return (
    <p class="account hint">
      <span class="name" title={isolated(userId.value)}>
        Signed in as <strong>{whoIsIn()}</strong>
      </span>
      <Button kind="quiet" onClick={signOut}>
        Sign out
      </Button>
    </p>
  );
}

const REFUSALS = {
  token: "Your sign-in is no longer valid.",
  link: "That sign-in link is not valid.",
};

export function Refusal(): VNode | null {
  if (!refused.value) return null;
  return (
    <p class="note refusal" role="alert">
      {REFUSALS[refused.value]}{" "}
      {userId.value
        ? `You are still signed in as ${whoIsIn()}.`
        : "Follow a new link from where you signed in."}
    </p>
  );
}
