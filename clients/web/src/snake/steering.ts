// A player's presses, sent one at a time so that they reach the server in order.
import { signal } from "@preact/signals";
import { type Client, Direction, ErrorReason, type SnakeGame, SnakeStatus } from "snakepit";
import { call } from "../calls";
import { type Failure, failureOf } from "../failure";

const isVertical = (direction: Direction): boolean =>
  direction === Direction.UP || direction === Direction.DOWN;

interface Command {
  send(client: Client): Promise<unknown>;
  isTurn: boolean;
}

export class Steering {
  readonly failure = signal<Failure | undefined>(undefined);
  private waiting: Command[] = [];
  /** The first in line has failed, and is being sent again. */
  private stalled = false;
  /** The last turn asked for. Its tick is infinite until the server has named one. */
  private turn?: { direction: Direction; tick: number };

  constructor(
    private readonly gameId: string,
    private readonly token: string | undefined,
  ) {}

  steer(game: SnakeGame, direction: Direction): void {
    if (this.stalled) return;
    const ahead = this.turn && this.turn.tick > game.tick ? this.turn.direction : undefined;
    const heading = ahead ?? game.queued.at(-1) ?? game.direction;
    // Going straight on or straight back would change nothing, and delay the next turn by a tick.
    if (isVertical(direction) !== isVertical(heading)) {
      const turn = { direction, tick: Number.POSITIVE_INFINITY };
      this.turn = turn;
      this.send(async ({ arcade }) => {
        turn.tick = (await arcade.steerSnake({ gameId: this.gameId, direction })).tick;
      }, true);
    }
    if (game.status !== SnakeStatus.RUNNING) this.resume();
  }

  /** A paused game's own queue is the truth: a restart may have wound its ticks back. */
  settle(): void {
    if (this.waiting.length === 0) this.turn = undefined;
  }

  readonly resume = (): void =>
    this.send(({ arcade }) => arcade.startSnakeGame({ gameId: this.gameId }));

  readonly pause = (): void =>
    this.send(({ arcade }) => arcade.pauseSnakeGame({ gameId: this.gameId }));

  readonly giveUp = (): void =>
    this.send(({ arcade }) => arcade.endSnakeGame({ gameId: this.gameId }));

  private send(send: Command["send"], isTurn = false): void {
    if (this.waiting.push({ send, isTurn }) === 1) void this.drain();
  }

  /** Turns that piled up during an outage would steer the snake blind once it is over. */
  private readonly stall = (): void => {
    this.stalled = true;
    const [first, ...later] = this.waiting;
    if (first) this.waiting = [first, ...later.filter(({ isTurn }) => !isTurn)];
    this.turn = undefined;
  };

  private async drain(): Promise<void> {
    for (let command = this.waiting[0]; command; command = this.waiting[0]) {
      try {
        await call(command.send, { token: this.token, onRetry: this.stall });
        this.waiting.shift();
        this.failure.value = undefined;
      } catch (thrown) {
        // Later presses were meant to follow this one, and make no sense without it.
        this.waiting.length = 0;
        this.turn = undefined;
        const failure = failureOf(thrown);
        // A press that crosses the crash on its way is nobody's mistake.
        if (failure.reason !== ErrorReason.WRONG_STATUS) this.failure.value = failure;
      }
      this.stalled = false;
    }
  }
}
