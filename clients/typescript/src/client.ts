// The stubs of every service, with deadlines and retries, and the watchers.
import type { MessageInitShape } from "@bufbuild/protobuf";
import { createClient, type Client as Stub, type Transport } from "@connectrpc/connect";
import { type DiceProof, UnprovenError, verifyDice } from "./dice.js";
import { overTransport, type WatchOptions } from "./resume.js";
import { safeTransport } from "./safe-transport.js";
import { changed, type Options, type Session } from "./session.js";
import {
  ArcadeService,
  FeedService,
  type GameEvent,
  GameService,
  GameStatus,
  LeaderboardService,
  MatchService,
  type SnakeReplay,
  UserService,
  type WatchFeedRequestSchema,
  type WatchFeedResponse,
} from "./v1.js";
import {
  playReplay,
  type SnakeUpdate,
  type WatchGameOptions,
  watchFeed,
  watchGame,
  watchSnake,
} from "./watch.js";

/**
 * A connection to a Snakepit server, which `connect` makes. The stubs add credentials, deadlines,
 * request ids and retries to each call.
 *
 * A watcher fails if the server cannot be reached within the timeout. From then on it waits out any
 * outage, until it is stopped or the client is closed.
 */
export class Client {
  readonly games: Stub<typeof GameService>;
  readonly arcade: Stub<typeof ArcadeService>;
  readonly users: Stub<typeof UserService>;
  readonly matches: Stub<typeof MatchService>;
  readonly leaderboards: Stub<typeof LeaderboardService>;
  readonly feed: Stub<typeof FeedService>;
  // A private field, so that printing a client does not show its token.
  readonly #session: Session;

  constructor(
    /** The bare connection, for raw stubs: no deadline, request id, retry or token. */
    readonly transport: Transport,
    session: Session,
  ) {
    this.#session = session;
    const safe = safeTransport(transport, session);
    this.games = createClient(GameService, safe);
    this.arcade = createClient(ArcadeService, safe);
    this.users = createClient(UserService, safe);
    this.matches = createClient(MatchService, safe);
    this.leaderboards = createClient(LeaderboardService, safe);
    this.feed = createClient(FeedService, safe);
  }

  protected get session(): Session {
    return this.#session;
  }

  /** A view that sends this key or token, or none if it is empty. */
  withToken(token: string | undefined): this {
    return this.withOptions({ token: token ?? "" });
  }

  /** A view with other settings. It shares, and closes, the same connection. */
  withOptions(options: Options): this {
    const View = this.constructor as new (transport: Transport, session: Session) => this;
    return new View(this.transport, changed(this.#session, options));
  }

  /** Yields each event of a game of Snakes and Ladders once, in order, until the game is over. */
  watch(gameId: string, options?: WatchGameOptions): AsyncGenerator<GameEvent, void> {
    return watchGame(
      this.#session,
      {
        heartbeats: true,
        open: (request, stream) => overTransport(this.games.watchGame(request, stream)),
      },
      gameId,
      options,
    );
  }

  /** Yields a game of Snake's snapshots and steps until it is over. It resumes with a snapshot. */
  watchSnake(gameId: string, options?: WatchOptions): AsyncGenerator<SnakeUpdate, void> {
    return watchSnake(
      this.#session,
      {
        heartbeats: true,
        open: (request, stream) => overTransport(this.arcade.watchSnakeGame(request, stream)),
      },
      gameId,
      options,
    );
  }

  /**
   * Yields the feed's responses, each entry once and in order, and never ends by itself. One with
   * no entry only moves the cursor. CURSOR_EXPIRED is thrown, since entries may have been missed.
   */
  watchFeed(
    request: MessageInitShape<typeof WatchFeedRequestSchema> = {},
    options: WatchOptions = {},
  ): AsyncGenerator<WatchFeedResponse, void> {
    return watchFeed(this.#session, this.feed, request, options);
  }

  /** Yields a finished game of Snake again: a first snapshot, each step once, a last snapshot. */
  playReplay(
    replay: SnakeReplay | undefined,
    options: WatchOptions = {},
  ): AsyncGenerator<SnakeUpdate, void> {
    return playReplay(this.#session, this.arcade, replay, options);
  }

  /** Fetches a finished game's history, and checks it with `verifyDice`. */
  async verifyGame(gameId: string, options: { signal?: AbortSignal } = {}): Promise<DiceProof> {
    const { game } = await this.games.getGame({ gameId }, options);
    if (game?.status !== GameStatus.OVER)
      throw new UnprovenError("the game is not over, so its seed is still secret");
    const history: GameEvent[] = [];
    for await (const event of this.watch(gameId, options)) history.push(event);
    return verifyDice(history);
  }

  /** Closes the connection. Calls and watchers that are under way throw Canceled. */
  close(): void {
    this.#session.lifetime.close();
  }
}
