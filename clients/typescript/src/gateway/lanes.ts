// The order of each game's calls: which may be sent, and which must be sent again.
import type { ConnectError } from "@connectrpc/connect";
import type { Operation, Timer } from "../operation.js";
import { Backoff, isBroken } from "../retry.js";
import type { Call } from "../v1.js";
import { errorOf } from "./answers.js";
import type { Outgoing, Response } from "./stream.js";

export interface Change {
  call: Call;
  bytes: number;
  gameId: string;
}

interface Entry extends Change, Outgoing {
  isSent: boolean;
  /** Unset once the caller has gone. A call that was sent then keeps its place until it is answered. */
  caller?: {
    operation: Operation;
    resolve(response: Response): void;
    reject(error: unknown): void;
  };
}

class Lane {
  /** The game's unanswered calls, in the order made. */
  readonly entries = new Set<Entry>();
  readonly backoff = new Backoff();
  /** Set when a call must be retried, until all sent calls are answered and the backoff is over. */
  held = false;
  pause: Timer;

  *due(): Generator<Entry> {
    if (this.held) return;
    for (const entry of this.entries) {
      if (!entry.isSent) yield entry;
      // A call can overtake one that has to be repeated. In Snakes and Ladders it is then refused,
      // but a snake would take its turns in the wrong order, so its calls go one at a time.
      const kind = entry.call.request.case;
      if (kind === "steerSnake" || kind === "tickSnakeGame" || kind === "endSnakeGame") return;
    }
  }
}

export class Lanes {
  readonly #byGame = new Map<string, Lane>();
  /** The lanes that may have something to send. */
  readonly #changed = new Set<Lane>();

  constructor(private readonly wake: () => void) {}

  get isEmpty(): boolean {
    return this.#byGame.size === 0;
  }

  add(change: Change, operation: Operation): Promise<Response> {
    return new Promise((resolve, reject) => {
      operation.begin((error) => this.#abandon(lane, entry, error));
      const lane = this.#byGame.get(change.gameId) ?? new Lane();
      const entry: Entry = {
        ...change,
        isSent: false,
        caller: { operation, resolve, reject },
        sent: () => {
          entry.isSent = true;
        },
        answered: (response) => {
          this.#answered(lane, entry, response);
          return false;
        },
      };
      this.#byGame.set(change.gameId, lane);
      lane.entries.add(entry);
      this.#advance(lane, change.gameId);
    });
  }

  *due(): Generator<Outgoing> {
    for (const lane of this.#changed) {
      yield* lane.due();
      this.#changed.delete(lane);
    }
  }

  /** The stream broke. Its unanswered calls are sent again on the next one. */
  broken(error: ConnectError): void {
    for (const [gameId, lane] of this.#byGame) {
      for (const entry of lane.entries) {
        entry.isSent = false;
        if (!entry.caller) lane.entries.delete(entry);
      }
      for (const entry of [...lane.entries]) this.#reportRetry(lane, entry, error);
      this.#advance(lane, gameId);
    }
  }

  /** The stream ended with an error that a retry would meet again, so every call fails. */
  refused(error: ConnectError): void {
    for (const [gameId, lane] of this.#byGame) {
      for (const entry of lane.entries) entry.caller?.reject(error);
      lane.entries.clear();
      this.#advance(lane, gameId);
    }
  }

  #answered(lane: Lane, entry: Entry, response: Response): void {
    const error = response.case === entry.call.request.case ? undefined : errorOf(response);
    if (entry.caller && error && isBroken(error)) {
      entry.isSent = false;
      lane.held = true;
      this.#reportRetry(lane, entry, error);
    } else {
      if (error) entry.caller?.reject(error);
      else entry.caller?.resolve(response);
      lane.entries.delete(entry);
      if (!lane.held) lane.backoff.reset();
    }
    this.#advance(lane, entry.gameId);
  }

  /** An `onRetry` that throws ends its own call, as with a plain one, and no other. */
  #reportRetry(lane: Lane, entry: Entry, error: ConnectError): void {
    try {
      entry.caller?.operation.failed(error);
    } catch (thrown) {
      this.#abandon(lane, entry, thrown);
    }
  }

  #abandon(lane: Lane, entry: Entry, error: unknown): void {
    entry.caller?.reject(error);
    entry.caller = undefined;
    if (!entry.isSent) lane.entries.delete(entry);
    this.#advance(lane, entry.gameId);
  }

  #advance(lane: Lane, gameId: string): void {
    if (lane.entries.size === 0) {
      clearTimeout(lane.pause);
      this.#changed.delete(lane);
      if (this.#byGame.get(gameId) === lane) this.#byGame.delete(gameId);
    } else if (!lane.held) {
      this.#changed.add(lane);
      this.wake();
    } else if (!lane.pause && ![...lane.entries].some(({ isSent }) => isSent)) {
      lane.pause = setTimeout(() => {
        Object.assign(lane, { held: false, pause: undefined });
        this.#advance(lane, gameId);
      }, lane.backoff.nextMs());
    }
  }
}
