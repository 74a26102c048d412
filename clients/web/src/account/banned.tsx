// What stands in place of every page for a banned user, so that nothing goes on as if they were a guest.
import type { VNode } from "preact";
import { ErrorReason } from "snakepit";
import { call, vouch } from "../calls";
import { Button } from "../ui/controls";
import { useLoaded, useTitle } from "../ui/hooks";
import { Problem, Reconnecting } from "../ui/problem";
import { setBanned, userToken } from "../visitor";
import { Refusal } from "./account";

async function liftIfOver(signal: AbortSignal): Promise<void> {
  await call((client) => vouch(client, signal), { token: userToken.value });
  setBanned(false);
}

export function Banned(): VNode {
  useTitle("You are banned");
  const asking = useLoaded(liftIfOver);
  const stands = asking.failure?.reason === ErrorReason.USER_BANNED;
  return (
    <main>
      <Reconnecting />
      <Refusal />
      <section class="card dead-end">
        <h1>You are banned</h1>
        <p role="alert">
          Whoever runs this server has banned you, so you cannot play here. You are out of your
          unfinished games. If that is a mistake, ask where you signed in.
        </p>
        <p class="hint" role="status">
          {stands ? "The ban is still in force." : !asking.fresh && "Asking the server…"}
        </p>
        {asking.failure && !stands ? (
          <Problem of={asking} />
        ) : (
          <Button inactive={!asking.fresh} onClick={asking.retry}>
            Check again
          </Button>
        )}
      </section>
    </main>
  );
}
