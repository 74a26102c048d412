// The one big button: it buzzes for the dice, and rolls them.
import { type Duration, durationMs, timestampMs } from "@bufbuild/protobuf/wkt";
import type { VNode } from "preact";
import { useEffect, useMemo, useRef, useState } from "preact/hooks";
import { type Game, Round, TurnOrder } from "snakepit";
import { call, serverNow } from "../calls";
import { type Action, useKeys } from "../ui/hooks";
import { span } from "../ui/text";
import type { Table } from "./table";

/**
 * How long the button rests after a roll and after a buzz. The second half of a double tap falls
 * into the rest, and after a roll everybody rests alike, so the next race starts level.
 */
const REST_MS = { roll: 600, buzz: 300 };
/** An answer that the stream has not confirmed by then means that the stream is dead. */
const STREAM_LAG_MS = 2500;

export function Countdown({ game }: { game: Game }): VNode | null {
  const [, tick] = useState(0);
  const deadline = game.turnDeadline && timestampMs(game.turnDeadline);
  useEffect(() => {
    if (deadline === undefined) return;
    const timer = setInterval(() => tick(Date.now()), 200);
    return () => clearInterval(timer);
  }, [deadline]);
  if (deadline === undefined || !game.rules?.turnTimeout) return null;
  const whole = durationMs(game.rules.turnTimeout);
  const left = Math.min(whole, Math.max(0, deadline - serverNow()));
  return (
    <span
      key={deadline}
      class={`countdown ${left < 5000 ? "urgent" : ""}`}
      role="timer"
      style={{ "--left": left / whole }}
    >
      {left < 120_000 ? `${Math.ceil(left / 1000)} s` : span(left)}
    </span>
  );
}

/** Quick bots shorten the rest before a race, or a person could never enter one. */
function restAfterRoll({ holderId, players, rules }: Game): number {
  const rivals = holderId === undefined && players.some(({ bot, left }) => bot && !left);
  return rivals && rules?.botDelay
    ? Math.min(REST_MS.roll, durationMs(rules.botDelay) / 2)
    : REST_MS.roll;
}

function useRest(game: Game): boolean {
  const stage = `${game.rolls} ${game.holderId}`;
  const [rested, setRested] = useState({ stage, rolls: game.rolls });
  const ms = rested.rolls === game.rolls ? REST_MS.buzz : restAfterRoll(game);
  useEffect(() => {
    if (rested.stage === stage) return;
    const timer = setTimeout(() => setRested({ stage, rolls: game.rolls }), ms);
    return () => clearTimeout(timer);
  }, [rested, stage, game.rolls, ms]);
  return rested.stage !== stage;
}

interface Race {
  open: boolean;
  reaction(): Duration;
  /** For a wait that the server asks of this player, such as the last mover's. */
  shutFor(wait: Duration): void;
}

/** While the dice are free in a game with buzzer rules, whose rest then replaces the page's own. */
function useRace({ buzzerOpenTime, rules }: Game): Race | undefined {
  const [, redraw] = useState(0);
  const id = buzzerOpenTime && timestampMs(buzzerOpenTime);
  // biome-ignore lint/correctness/useExhaustiveDependencies: a snapshot's copy of the rules must not restart the round
  const times = useMemo(() => {
    if (id === undefined) return undefined;
    const round = new Round(rules);
    return { round, shutUntil: performance.now() + round.restMs };
  }, [id]);
  const leftMs = times ? times.shutUntil - performance.now() : 0;
  useEffect(() => {
    if (leftMs <= 0) return;
    const timer = setTimeout(() => redraw((count) => count + 1), leftMs);
    return () => clearTimeout(timer);
  }, [leftMs]);
  return (
    times && {
      open: leftMs <= 0,
      reaction: () => times.round.reaction(),
      shutFor(wait) {
        times.shutUntil = performance.now() + durationMs(wait);
        redraw((count) => count + 1);
      },
    }
  );
}

interface BuzzerProps {
  table: Table;
  game: Game;
  playerId: number;
  action: Action;
}

export function Buzzer({ table, game, playerId, action }: BuzzerProps): VNode {
  const race = useRace(game);
  const ownRest = useRest(game);
  const resting = race ? !race.open : ownRest;
  const [answered, setAnswered] = useState(0);
  const behind = game.sequence < answered;
  useEffect(() => {
    if (!behind) return;
    const timer = setTimeout(table.subscription.reopen, STREAM_LAG_MS);
    return () => clearTimeout(timer);
  }, [behind, table]);

  const free = game.holderId === undefined && game.rules?.turnOrder !== TurnOrder.ROTATION;
  const mode = game.holderId === playerId ? "roll" : free ? "buzz" : "wait";
  const ready =
    mode !== "wait" &&
    !resting &&
    !behind &&
    !action.busy &&
    !table.subscription.reconnecting.value;

  const press = (): void => {
    if (!ready) return;
    const reaction = race?.reaction();
    action.run(async (requestId) => {
      // With if_sequence, a press that is held up on its way can never act in a later round.
      const request = { gameId: game.gameId, playerId, requestId, ifSequence: game.sequence };
      const { sequence, wait } = await call<{ sequence: number; wait?: Duration }>(
        ({ games }) =>
          mode === "roll"
            ? games.rollDiceAndMove(request)
            : games.holdDice({ ...request, reaction }),
        { token: table.seat.value.token },
      );
      setAnswered(sequence);
      if (wait) race?.shutFor(wait);
    });
  };
  useKeys((key) => (key === " " ? press : undefined));

  const button = useRef<HTMLButtonElement>(null);
  useEffect(() => button.current?.focus({ preventScroll: true }), []);
  return (
    <button
      ref={button}
      type="button"
      class={`buzzer ${mode}`}
      aria-disabled={!ready}
      aria-keyshortcuts="Space"
      // A race is won on the way down. A click with no pointer comes from a key or a screen reader.
      onPointerDown={(event) => event.button === 0 && press()}
      onClick={(event) => event.detail === 0 && press()}
      onKeyDown={(event) => event.repeat && event.key === "Enter" && event.preventDefault()}
    >
      {{ roll: "Roll", buzz: race?.open === false ? "Ready…" : "Buzz", wait: "Wait" }[mode]}
      <span aria-hidden="true">space</span>
    </button>
  );
}
