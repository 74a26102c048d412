// Ordinary calls and watchers, for any number of games over one stream.
import type { MessageInitShape } from "@bufbuild/protobuf";
import { Operation } from "../operation.js";
import type { StreamOptions, WatchOptions } from "../resume.js";
import { withRequestId } from "../retry.js";
import { changed, type Options, type Session } from "../session.js";
import {
  CreateGameRequestSchema,
  type CreateGameResponse,
  CreateSnakeGameRequestSchema,
  type CreateSnakeGameResponse,
  EndSnakeGameRequestSchema,
  type EndSnakeGameResponse,
  type GameEvent,
  HoldDiceRequestSchema,
  type HoldDiceResponse,
  RollDiceAndMoveRequestSchema,
  type RollDiceAndMoveResponse,
  SteerSnakeRequestSchema,
  type SteerSnakeResponse,
  TickSnakeGameRequestSchema,
  type TickSnakeGameResponse,
} from "../v1.js";
import { type SnakeUpdate, type WatchGameOptions, watchGame, watchSnake } from "../watch.js";
import type { ChangeKind, Multiplexer, RequestOf, WatchKind } from "./multiplexer.js";
import type { Response } from "./stream.js";

type ResponseOf<Kind> = Extract<Response, { case: Kind }>["value"];

export interface GatewayCallOptions {
  signal?: AbortSignal | undefined;
  /** Replaces the client's timeout for this call, retries included. */
  timeoutMs?: number | undefined;
}

/**
 * Calls and watchers with the results and errors of the client's own, at a fraction of the cost.
 * Calls on one game are sent in the order made, so there is no need to await one before the next.
 */
export class Gateway {
  readonly #multiplexer: Multiplexer;
  readonly #session: Session;

  constructor(multiplexer: Multiplexer, session: Session) {
    this.#multiplexer = multiplexer;
    this.#session = session;
  }

  /** A view whose calls carry this token. With an empty one they have none, not the client's. */
  withToken(token: string | undefined): Gateway {
    return this.withOptions({ token: token ?? "" });
  }

  /** A view with other settings. It shares, and closes, the same stream. */
  withOptions(options: Pick<Options, "token" | "timeoutMs" | "onRetry">): Gateway {
    return new Gateway(this.#multiplexer, changed(this.#session, options));
  }

  createGame(
    request: MessageInitShape<typeof CreateGameRequestSchema>,
    options?: GatewayCallOptions,
  ): Promise<CreateGameResponse> {
    const value = withRequestId(CreateGameRequestSchema, request);
    return this.#change({ case: "createGame", value }, options);
  }

  holdDice(
    request: MessageInitShape<typeof HoldDiceRequestSchema>,
    options?: GatewayCallOptions,
  ): Promise<HoldDiceResponse> {
    const value = withRequestId(HoldDiceRequestSchema, request);
    return this.#change({ case: "holdDice", value }, options);
  }

  rollDiceAndMove(
    request: MessageInitShape<typeof RollDiceAndMoveRequestSchema>,
    options?: GatewayCallOptions,
  ): Promise<RollDiceAndMoveResponse> {
    const value = withRequestId(RollDiceAndMoveRequestSchema, request);
    return this.#change({ case: "rollDiceAndMove", value }, options);
  }

  createSnakeGame(
    request: MessageInitShape<typeof CreateSnakeGameRequestSchema>,
    options?: GatewayCallOptions,
  ): Promise<CreateSnakeGameResponse> {
    const value = withRequestId(CreateSnakeGameRequestSchema, request);
    return this.#change({ case: "createSnakeGame", value }, options);
  }

  steerSnake(
    request: MessageInitShape<typeof SteerSnakeRequestSchema>,
    options?: GatewayCallOptions,
  ): Promise<SteerSnakeResponse> {
    const value = withRequestId(SteerSnakeRequestSchema, request);
    return this.#change({ case: "steerSnake", value }, options);
  }

  tickSnakeGame(
    request: MessageInitShape<typeof TickSnakeGameRequestSchema>,
    options?: GatewayCallOptions,
  ): Promise<TickSnakeGameResponse> {
    const value = withRequestId(TickSnakeGameRequestSchema, request);
    return this.#change({ case: "tickSnakeGame", value }, options);
  }

  endSnakeGame(
    request: MessageInitShape<typeof EndSnakeGameRequestSchema>,
    options?: GatewayCallOptions,
  ): Promise<EndSnakeGameResponse> {
    const value = withRequestId(EndSnakeGameRequestSchema, request);
    return this.#change({ case: "endSnakeGame", value }, options);
  }

  /** As `Client.watch`. A watcher that is not read delays no other call, and loses no event. */
  watch(gameId: string, options?: WatchGameOptions): AsyncGenerator<GameEvent, void> {
    return watchGame(
      this.#session,
      {
        heartbeats: false,
        open: (value, stream) => this.#watch({ case: "watchGame", value }, stream),
      },
      gameId,
      options,
    );
  }

  /** As `Client.watchSnake`. A watcher that falls behind skips to a fresh snapshot. */
  watchSnake(gameId: string, options?: WatchOptions): AsyncGenerator<SnakeUpdate, void> {
    return watchSnake(
      this.#session,
      {
        heartbeats: false,
        open: (value, stream) => this.#watch({ case: "watchSnakeGame", value }, stream),
      },
      gameId,
      options,
    );
  }

  /** Calls and watchers that are under way throw Canceled. The client stays open. */
  close(): void {
    this.#session.lifetime.close();
  }

  async #change<Request extends RequestOf<ChangeKind>>(
    request: Request,
    { signal, timeoutMs }: GatewayCallOptions = {},
  ): Promise<ResponseOf<Request["case"]>> {
    const operation = new Operation(this.#session, signal, timeoutMs);
    try {
      const { value } = await this.#multiplexer.change(request, this.#session.token, operation);
      return value as ResponseOf<Request["case"]>;
    } finally {
      operation.end();
    }
  }

  async *#watch<Request extends RequestOf<WatchKind>>(
    request: Request,
    stream: StreamOptions,
  ): AsyncGenerator<ResponseOf<Request["case"]>> {
    for await (const { value } of this.#multiplexer.watch(request, this.#session.token, stream))
      yield value as ResponseOf<Request["case"]>;
  }
}
