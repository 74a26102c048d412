// A player's presses on their way to the server. A turn names its tick, so none waits for another.
import { computed, type ReadonlySignal, signal } from "@preact/signals";
import { type Client, type Direction, ErrorReason, type Options, SnakeStatus } from "snakepit";
import { call } from "../calls";
import { type Failure, failureOf } from "../failure";
import type { Forecast } from "./forecast";
import { OPPOSITE } from "./scene";

/** A snake does not wait, so neither does a call that has had no answer for this long. */
const ATTEMPT_MS = 2000;

export class Steering {
  readonly failure = signal<Failure | undefined>(undefined);
  /** The connection failed while the snake ran, and no pause has been seen since. */
  readonly cutOff = signal(false);
  /** False while the player cannot see the snake, or the server cannot hear the player. */
  readonly inTouch = computed(() => !this.reconnecting.value && this.stalled.value === 0);
  /** This tab has set the snake going. Another that only shows it must not pause it. */
  driving = false;
  private readonly stalled = signal(0);
  /** Each gives up what is on its way, if anything is. */
  private starting?: AbortController;
  private pausing?: AbortController;

  constructor(
    private readonly gameId: string,
    private readonly token: string | undefined,
    private readonly forecast: Forecast,
    private readonly reconnecting: ReadonlySignal<boolean>,
    private readonly redraw: () => void,
  ) {}

  steer(direction: Direction): void {
    const { heading, game } = this.forecast;
    if (!this.inTouch.value || !heading || direction === OPPOSITE[heading]) return;
    // Going straight on would change nothing, and delay the next turn by a tick.
    const aimed = direction === heading ? undefined : this.turn(direction);
    if (game?.status === SnakeStatus.RUNNING) this.driving = true;
    else void this.start(aimed);
  }

  readonly resume = (): void => void this.start(undefined);

  readonly pause = (): void => {
    this.starting?.abort();
    this.forecast.hold();
    if (this.pausing) return;
    this.pausing = new AbortController();
    const { signal } = this.pausing;
    const pause = ({ arcade }: Client) =>
      arcade.pauseSnakeGame({ gameId: this.gameId }, { signal });
    void this.send(pause, { signal }).then(() => {
      this.pausing = undefined;
    });
  };

  readonly giveUp = (): void =>
    void this.send(({ arcade }) => arcade.endSnakeGame({ gameId: this.gameId }));

  /** Pauses a snake that its player can no longer see or steer, as soon as the server hears. */
  readonly interrupt = (): void => {
    if (!this.driving) return;
    this.cutOff.value = this.forecast.game?.status === SnakeStatus.RUNNING;
    this.pause();
  };

  /** The server has shown the game standing still. */
  halted(status: SnakeStatus): void {
    if (this.failure.value?.unanswered) this.failure.value = undefined;
    if (this.starting) return;
    this.driving = false;
    this.pausing?.abort();
    if (status !== SnakeStatus.OVER) this.cutOff.value = false;
  }

  private async turn(direction: Direction): Promise<void> {
    const turn = this.forecast.turn(direction);
    const request = { gameId: this.gameId, direction, tick: turn.tick };
    const steered = await this.send(({ arcade }) => arcade.steerSnake(request));
    this.forecast.grant(turn, steered?.tick);
    this.redraw();
  }

  /** It is never sent again, or it would start the snake unseen when the outage is over. */
  private async start(aimed: Promise<void> | undefined): Promise<void> {
    if (this.starting || !this.inTouch.value) return;
    // Whoever presses this has seen the game stand still, so any pause has done its work.
    this.pausing?.abort();
    this.starting = new AbortController();
    const { signal } = this.starting;
    const request = { gameId: this.gameId };
    this.driving = true;
    await aimed;
    if (!signal.aborted) {
      // This measures the round trip again, and opens a connection for a quick second turn.
      void this.send(({ arcade }) => arcade.getSnakeGame(request, { signal }), { signal });
      await this.send(({ arcade }) => arcade.startSnakeGame(request, { signal }), { signal });
    }
    this.starting = undefined;
  }

  /** Gives nothing if the call failed or was given up. */
  private async send<T>(
    task: (client: Client) => Promise<T>,
    { signal }: { signal?: AbortSignal } = {},
  ): Promise<T | undefined> {
    const sent = performance.now();
    let stalled = false;
    const onRetry: Options["onRetry"] = () => {
      if (!stalled) this.stalled.value++;
      stalled = true;
      this.interrupt();
    };
    try {
      const answer = await call(task, { token: this.token, attemptTimeoutMs: ATTEMPT_MS, onRetry });
      if (!stalled) this.forecast.time(performance.now() - sent);
      this.failure.value = undefined;
      return answer;
    } catch (thrown) {
      const failure = failureOf(thrown);
      // A press that crosses the crash on its way is nobody's mistake.
      if (!signal?.aborted && failure.reason !== ErrorReason.WRONG_STATUS)
        this.failure.value = failure;
      return undefined;
    } finally {
      if (stalled) this.stalled.value--;
    }
  }
}
