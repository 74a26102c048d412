// When the button takes a press: after the game's own rest, or else after the page's.
import { type Duration, durationMs, timestampMs } from "@bufbuild/protobuf/wkt";
import { useEffect, useMemo, useState } from "preact/hooks";
import { type Game, Round } from "snakepit";
import { isPlaying } from "./state";

/**
 * How long the button rests after a roll and after a buzz. The second half of a double tap falls
 * into the rest, and after a roll everybody rests alike, so the next race starts level.
 */
const REST_MS = { roll: 600, buzz: 300 };

/** Quick bots shorten the rest before a race, or a person could never enter one. */
function restAfterRoll({ holderId, players, rules }: Game): number {
  const rivals = holderId === undefined && players.some((it) => it.bot && isPlaying(it));
  return rivals && rules?.botDelay
    ? Math.min(REST_MS.roll, durationMs(rules.botDelay) / 2)
    : REST_MS.roll;
}

export function useOwnRest(game: Game): boolean {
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

export interface Race {
  open: boolean;
  /** The wait that is under way: when it ends, and how long it was at its start. */
  wait: { until: number; ms: number };
  falseStart: boolean;
  reaction(): Duration;
  /** For a wait that the server asks of this player, such as the last mover's. */
  shutFor(wait: Duration): void;
  /** A press during the rest. It is not sent: on its way it could become a perfect one. */
  jump(): void;
}

/** While the dice are free in a game with buzzer rules. */
export function useRace({ buzzerOpenTime, rules }: Game): Race | undefined {
  const [, redraw] = useState(0);
  const id = buzzerOpenTime && timestampMs(buzzerOpenTime);
  // biome-ignore lint/correctness/useExhaustiveDependencies: a snapshot's copy of the rules must not restart the round
  const state = useMemo(() => {
    if (id === undefined) return undefined;
    const [round, began] = [new Round(rules), performance.now()];
    return {
      round,
      began,
      wait: { until: began + round.restMs, ms: round.restMs },
      falseStart: false,
    };
  }, [id]);
  const leftMs = state ? state.wait.until - performance.now() : 0;
  useEffect(() => {
    if (leftMs <= 0) return;
    const timer = setTimeout(() => redraw((count) => count + 1), leftMs);
    return () => clearTimeout(timer);
  }, [leftMs]);
  if (!state) return undefined;
  const shut = (ms: number): void => {
    state.wait = { until: Math.max(state.wait.until, performance.now() + ms), ms };
    redraw((count) => count + 1);
  };
  return {
    open: leftMs <= 0,
    wait: state.wait,
    falseStart: state.falseStart,
    reaction: () => state.round.reaction(),
    shutFor: (wait) => shut(durationMs(wait)),
    jump() {
      const lockout = rules?.buzzer?.falseStartLockout;
      const isDoubleTap = performance.now() - state.began < REST_MS.buzz;
      if (!lockout || durationMs(lockout) === 0 || isDoubleTap || state.round.restMs === 0) return;
      state.falseStart = true;
      shut(state.round.restMs + durationMs(lockout));
    },
  };
}
