// Measures a reaction for the judge FASTEST_REACTION.
import { type Duration, durationFromMs, durationMs } from "@bufbuild/protobuf/wkt";
import type { Rules } from "./gen/snakepit/v1/game_pb.js";

/**
 * One race for a fair buzzer, by this machine's clock alone. Make it as soon as you get the round's
 * first event, which is the first to have a new `buzzerOpenTime`.
 */
export class Round {
  readonly #opens: number;

  constructor(rules: Rules | undefined) {
    const rest = rules?.buzzer?.rest;
    this.#opens = performance.now() + (rest ? durationMs(rest) : 0);
  }

  /** How much is left of the rest, which is 0 once the buzzer is open. */
  get restMs(): number {
    return Math.max(0, this.#opens - performance.now());
  }

  /** Waits until the buzzer is open. */
  async opened(): Promise<void> {
    // A timer may fire a little early.
    while (this.restMs > 0) await new Promise((resolve) => setTimeout(resolve, this.restMs));
  }

  /** The time since the buzzer opened, for the `reaction` of `holdDice`. */
  reaction(): Duration {
    return durationFromMs(Math.max(0, Math.round(performance.now() - this.#opens)));
  }
}
