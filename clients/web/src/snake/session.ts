// One visitor's view of one game of Snake, with the controls if the game is theirs.
import { signal } from "@preact/signals";
import {
  Autopilot,
  type Client,
  type SnakeGame,
  type SnakeSettings,
  SnakeStatus,
  type WatchOptions,
} from "snakepit";
import { call } from "../calls";
import { go, paths } from "../route";
import { loadSeat, saveSeat } from "../storage";
import { oncePerFrame, Subscription } from "../subscription";
import { afterStep } from "./scene";
import { Steering } from "./steering";

export function isPiloted(settings: SnakeSettings | undefined): boolean {
  return (settings?.autopilot || Autopilot.NONE) !== Autopilot.NONE;
}

/** Creates a game and goes to its page. An autopilot sets off at once. */
export async function openSnakeGame(settings: SnakeSettings, requestId: string): Promise<void> {
  const request = { settings, requireTokens: true, requestId };
  const { gameId, playerToken: token } = await call(({ arcade }) =>
    arcade.createSnakeGame(request),
  );
  saveSeat(gameId, { token });
  if (isPiloted(settings)) await call(({ arcade }) => arcade.startSnakeGame({ gameId }), { token });
  go(paths.snake(gameId));
}

export class Session {
  readonly game = signal<SnakeGame | undefined>(undefined);
  readonly subscription = new Subscription((client, options) => this.read(client, options));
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

  private async read(client: Client, options: WatchOptions): Promise<void> {
    for await (const update of client.watchSnake(this.id, options)) {
      if (update.case === "snapshot") {
        this.latest = update.value;
        if (this.latest.status === SnakeStatus.PAUSED) this.steering?.settle();
      } else if (this.latest) {
        this.latest = afterStep(this.latest, update.value);
      }
      this.publish();
    }
  }
}
