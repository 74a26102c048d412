// Says who is signed in, and what the server has turned down.
import type { VNode } from "preact";
import { Button } from "../ui/controls";
import { isolated } from "../ui/text";
import { refused, signOut, userId } from "../visitor";

export function Account(): VNode | null {
  if (!userId.value) return null;
  const name = isolated(userId.value);
  return (
    <p class="account hint">
      <span class="name" title={name}>
        Signed in as <strong>{name}</strong>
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
        ? `You are still signed in as ${isolated(userId.value)}.`
        : "Follow a new link from where you signed in."}
    </p>
  );
}
