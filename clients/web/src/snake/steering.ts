// A player's presses, sent one at a time so that they reach the server in order.
import type { CallOptions } from "@connectrpc/connect";
import { signal } from "@preact/signals";
import { Direction, type SnakeGame, SnakeStatus } from "../gen/snakepit/v1/arcade_pb";
import { ErrorReason } from "../gen/snakepit/v1/common_pb";
import { arcade, call, newRequestId } from "../net/client";
import { type Failure, failureOf } from "../net/failure";

const isVertical = (direction: Direction): boolean =>
  direction === Direction.UP || direction === Direction.DOWN;

interface Command {
  send(options: CallOptions): Promise<unknown>;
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
      const request = { gameId: this.gameId, direction, requestId: newRequestId() };
      this.turn = turn;
      this.send(async (options) => {
        turn.tick = (await arcade.steerSnake(request, options)).tick;
      }, true);
    }
    if (game.status !== SnakeStatus.RUNNING) this.resume();
  }

  /** A paused game's own queue is the truth: a restart may have wound its ticks back. */
  settle(): void {
    if (this.waiting.length === 0) this.turn = undefined;
  }

  readonly resume = (): void => {
    const request = { gameId: this.gameId, requestId: newRequestId() };
    this.send((options) => arcade.startSnakeGame(request, options));
  };

  readonly pause = (): void => {
    const request = { gameId: this.gameId, requestId: newRequestId() };
    this.send((options) => arcade.pauseSnakeGame(request, options));
  };

  readonly giveUp = (): void =>
    this.send((options) => arcade.endSnakeGame({ gameId: this.gameId }, options));

  private send(send: Command["send"], isTurn = false): void {
    if (this.waiting.push({ send, isTurn }) === 1) void this.drain();
  }

  /** Turns that piled up during an outage would steer the snake blind once it is over. */
  private readonly stall = (thrown: unknown): never => {
    this.stalled = true;
    const [first, ...later] = this.waiting;
    if (first) this.waiting = [first, ...later.filter(({ isTurn }) => !isTurn)];
    this.turn = undefined;
    throw thrown;
  };

  private async drain(): Promise<void> {
    for (let command = this.waiting[0]; command; command = this.waiting[0]) {
      const { send } = command;
      try {
        await call((options) => send(options).catch(this.stall), { token: this.token });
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
