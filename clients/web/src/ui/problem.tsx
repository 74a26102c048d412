// What the page says when something goes wrong: a sentence, and a way on.
import type { ComponentChildren, VNode } from "preact";
import { useState } from "preact/hooks";
import { ErrorReason } from "snakepit";
import { stalledCalls } from "../calls";
import { BadCredentials, type Failure } from "../failure";
import { paths } from "../route";
import type { Subscription } from "../subscription";
import { apiKey, userId } from "../visitor";
import { Button, Form, TextField } from "./controls";
import { useTitle } from "./hooks";

export function KeyForm({ retry }: { retry: () => void }): VNode {
  const [typed, setTyped] = useState("");
  const key = typed.trim();
  // A header cannot carry anything else.
  const sendable = /^[ -~]+$/.test(key);
  const submit = (): void => {
    if (!sendable) return;
    apiKey.set(key);
    retry();
  };
  return (
    <Form class="row bottom" onSubmit={submit}>
      <TextField label="API key" secret value={typed} onChange={setTyped} />
      <Button inactive={!sendable}>Use key</Button>
      {key && !sendable && <p>A key has only ASCII letters, digits and signs.</p>}
    </Form>
  );
}

/** Asking again gets the same answer. */
const FINAL = [
  ErrorReason.INVALID_FIELD,
  ErrorReason.BOARD_UNWINNABLE,
  ErrorReason.GAME_FULL,
  ErrorReason.GAME_NOT_FOUND,
  ErrorReason.WRONG_STATUS,
  ErrorReason.NOT_ALLOWED,
  ErrorReason.PLAYER_NOT_IN_GAME,
  ErrorReason.ALREADY_SEATED,
  ErrorReason.USER_BANNED,
];

function WayOn({ failure, retry }: { failure: Failure; retry: () => void }): VNode | null {
  if (failure.reason === ErrorReason.CREDENTIALS_NEEDED) return <KeyForm retry={retry} />;
  return FINAL.includes(failure.reason) ? null : <Button onClick={retry}>Try again</Button>;
}

export function Problem(props: { of: { failure?: Failure; retry(): void } }): VNode | null {
  const { failure, retry } = props.of;
  if (!failure) return null;
  return (
    <div class="note problem">
      <p role="alert">{failure.message}</p>
      <WayOn failure={failure} retry={retry} />
    </div>
  );
}

export function DeadEnd(props: { title: string; way?: VNode; children: ComponentChildren }): VNode {
  useTitle(props.title);
  return (
    <section class="card dead-end">
      <h1>{props.title}</h1>
      <p role="alert">{props.children}</p>
      {props.way}
      <a class="button primary" href={paths.home}>
        Back to the start
      </a>
    </section>
  );
}

/** Stands in for a game that is still on its way, or that cannot be shown. */
export function Unopened({ subscription }: { subscription: Subscription }): VNode {
  const failure = subscription.failure.value;
  if (failure) {
    const isPrivate =
      failure.reason === ErrorReason.CREDENTIALS_NEEDED && !(failure instanceof BadCredentials);
    if (isPrivate && userId.value) {
      return (
        <DeadEnd title="This game will not open">
          It is private. Your sign-in does not open it.
        </DeadEnd>
      );
    }
    return (
      <DeadEnd
        title="This game will not open"
        way={<WayOn failure={failure} retry={subscription.reopen} />}
      >
        {isPrivate
          ? "It is private. If you have a seat in it, follow your sign-in link. The server's API key opens it too."
          : failure.message}
      </DeadEnd>
    );
  }
  return (
    <p class="loading" role="status">
      {subscription.reconnecting.value
        ? "The server does not answer. Reconnecting…"
        : "Opening the game…"}
    </p>
  );
}

/** Shows while any call, or the stream of the game on show, is being tried again. */
export function Reconnecting({ subscription }: { subscription?: Subscription }): VNode {
  const lost = subscription?.reconnecting.value || stalledCalls.value > 0;
  return (
    <div class="connection" role="status">
      {lost && <p>Reconnecting…</p>}
    </div>
  );
}
