// One visitor's view of one game of Snake, with the controls if the game is theirs.
import type { CallOptions } from "@connectrpc/connect";
import { signal } from "@preact/signals";
import {
  Autopilot,
  type SnakeGame,
  type SnakeSettings,
  SnakeStatus,
} from "../gen/snakepit/v1/arcade_pb";
import { arcade, call, newRequestId } from "../net/client";
import { oncePerFrame, Subscription } from "../net/subscription";
import { go, paths } from "../route";
import { loadSeat, saveSeat } from "../storage";
import { afterStep } from "./scene";
import { Steering } from "./steering";

export function isPiloted(settings: SnakeSettings | undefined): boolean {
  return (settings?.autopilot || Autopilot.NONE) !== Autopilot.NONE;
}

/** Creates a game and goes to its page. An autopilot sets off at once. */
export async function openSnakeGame(settings: SnakeSettings, requestId: string): Promise<void> {
  const request = { settings, requireTokens: true, requestId };
  const { gameId, playerToken: token } = await call((options) =>
    arcade.createSnakeGame(request, options),
  );
  saveSeat(gameId, { token });
  const start = { gameId, requestId: newRequestId() };
  if (isPiloted(settings))
    await call((options) => arcade.startSnakeGame(start, options), { token });
  go(paths.snake(gameId));
}

export class Session {
  readonly game = signal<SnakeGame | undefined>(undefined);
  readonly subscription = new Subscription((options, heard) => this.read(options, heard));
  /** Unset for a spectator. */
  readonly steering?: Steering;
  private latest?: SnakeGame;
  private readonly publish = oncePerFrame(() => {
    this.game.value = this.latest;
  });

  constructor(readonly id: string) {
    const { token } = loadSeat(id);
    if (token) this.steering = new Steering(id, token);
  }

  start(): void {
    addEventListener("visibilitychange", this.onVisibility);
    this.subscription.start();
  }

  stop(): void {
    removeEventListener("visibilitychange", this.onVisibility);
    this.subscription.stop();
    this.pauseUnattended();
  }

  private readonly onVisibility = (): void => {
    if (document.hidden) this.pauseUnattended();
  };

  /** A snake must not crash while its player is looking elsewhere. */
  private pauseUnattended(): void {
    if (this.latest?.status === SnakeStatus.RUNNING && !isPiloted(this.latest.settings))
      this.steering?.pause();
  }

  private async read(options: CallOptions, heard: () => void): Promise<void> {
    for await (const { update } of arcade.watchSnakeGame({ gameId: this.id }, options)) {
      heard();
      if (update.case === "snapshot") {
        this.latest = update.value;
        if (this.latest.status === SnakeStatus.PAUSED) this.steering?.settle();
      } else if (update.case === "step" && this.latest) {
        this.latest = afterStep(this.latest, update.value);
      }
      this.publish();
    }
  }
}
