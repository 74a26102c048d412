// One visitor's view of one game of Snake, with the controls if the game is theirs.
import { signal } from "@preact/signals";
import {
  type Options,
  SnakeEnd,
  type SnakeGame,
  type SnakeSettings,
  SnakeStatus,
  type SnakeUpdate,
  type WatchOptions,
} from "snakepit";
import { seatName } from "../account/name";
import { call, checkUser, withCredentials } from "../calls";
import { recoverSeat } from "../recover-seat";
import { go, paths } from "../route";
import { fateOf, loadSeat, memberToken, saveSeat } from "../seats";
import { oncePerFrame, Subscription } from "../subscription";
import { creatorToken } from "../visitor";
import { isPiloted, noteScore } from "./best";
import { Forecast, intervalMs, type Picture } from "./forecast";
import { Steering } from "./steering";

/** A tick that is this much overdue means that the connection has failed. */
const OVERDUE_MS = 1000;

/** Creates a game and goes to its page. An autopilot sets off at once, and is no user's game. */
export async function openSnakeGame(settings: SnakeSettings, requestId: string): Promise<void> {
  const playerName = isPiloted(settings) ? "" : seatName();
  const request = { settings, playerName, requireTokens: true, requestId };
  const { gameId, playerToken: token } = await call(
    ({ arcade }) => arcade.createSnakeGame(request),
    {
      token: isPiloted(settings) ? "" : creatorToken(),
    },
  );
  saveSeat(gameId, { token });
  if (isPiloted(settings)) await call(({ arcade }) => arcade.startSnakeGame({ gameId }), { token });
  go(paths.snake(gameId));
}

export class Session {
  /** As it is drawn. For its player that is ahead of the server. */
  readonly picture = signal<Picture>({});
  readonly subscription = new Subscription((patience, options) => this.read(patience, options));
  /** Unset for a spectator. */
  steering?: Steering;
  private readonly forecast = new Forecast();
  private nextMove?: ReturnType<typeof setTimeout>;
  private overdue?: ReturnType<typeof setTimeout>;
  private unsubscribe?: () => void;

  constructor(readonly id: string) {}

  start(): void {
    addEventListener("visibilitychange", this.onVisibility);
    this.unsubscribe = this.subscription.reconnecting.subscribe((lost) => {
      if (lost && !document.hidden) this.whileSteered()?.interrupt();
    });
    this.subscription.start();
  }

  stop(): void {
    removeEventListener("visibilitychange", this.onVisibility);
    this.unsubscribe?.();
    this.subscription.stop();
    for (const timer of [this.nextMove, this.overdue]) clearTimeout(timer);
    this.whileSteered()?.pause();
  }

  /** A snake must not crash while its player is looking elsewhere. */
  private readonly onVisibility = (): void => {
    if (document.hidden) this.whileSteered()?.pause();
  };

  /** The controls, while the snake depends on this very tab. */
  private whileSteered(): Steering | undefined {
    return this.steering?.driving && !isPiloted(this.forecast.game?.settings)
      ? this.steering
      : undefined;
  }

  private readonly draw = oncePerFrame(() => {
    const now = performance.now();
    this.picture.value = this.forecast.show(now);
    const { due } = this.picture.value;
    clearTimeout(this.nextMove);
    if (due !== undefined) this.nextMove = setTimeout(this.draw, due - now);
  });

  private async read(patience: Options, options: WatchOptions): Promise<void> {
    await recoverSeat(this.id, patience, options.signal);
    const { token } = loadSeat(this.id);
    const { reconnecting } = this.subscription;
    if (token)
      this.steering ??= new Steering(this.id, token, this.forecast, reconnecting, this.draw);
    await withCredentials(
      async (client) => {
        for await (const update of client.watchSnake(this.id, options)) this.take(update);
      },
      { ...patience, token: memberToken(this.id) },
    );
  }

  private take(update: SnakeUpdate): void {
    if (update.case === "step") this.forecast.step(update.value, performance.now());
    else this.takeSnapshot(update.value);
    const { game } = this.forecast;
    clearTimeout(this.overdue);
    if (game?.status === SnakeStatus.RUNNING && !game.settings?.manualClock) {
      // In two steps, so that a page that was itself held up first reads what has come meanwhile.
      this.overdue = setTimeout(
        () => {
          this.overdue = setTimeout(() => this.whileSteered()?.interrupt(), OVERDUE_MS / 5);
        },
        intervalMs(game) + (4 * OVERDUE_MS) / 5,
      );
    }
    this.draw();
  }

  private takeSnapshot(game: SnakeGame): void {
    this.forecast.snapshot(game, performance.now());
    // Nobody can tell which way another player or an autopilot will turn.
    if (!this.steering || isPiloted(game.settings)) this.forecast.hold();
    if (!this.steering) return;
    if (game.status !== SnakeStatus.RUNNING) this.steering.halted(game.status);
    fateOf(this.id).set(game.status === SnakeStatus.OVER ? "over" : "");
    noteScore(game);
    // That is also how a game ends when its player is banned or forgotten.
    if (game.end === SnakeEnd.GAVE_UP) checkUser();
  }
}
