// The order of each game's calls: which may be sent, and which must be sent again.
import type { ConnectError } from "@connectrpc/connect";
import type { Operation, Timer } from "../operation.js";
import { Backoff, isBroken } from "../retry.js";
import type { Call } from "../v1.js";
import { errorOf } from "./answers.js";
import type { Outgoing, Response } from "./stream.js";

/**
 * How many calls may be unanswered. A game remembers 8 request ids of each player, and a repeat of
 * an older one would count as a new call. A call can also overtake one that has to be repeated. In
 * Snakes and Ladders it is then refused, but a snake would take its turns in the wrong order.
 */
const UNANSWERED = { ofPlayer: 8, ofSnake: 1 };

export interface Change {
  call: Call;
  bytes: number;
  gameId: string;
  /** Unset in Snake. */
  playerId: number | undefined;
}

interface Entry extends Change, Outgoing {
  state: "new" | "sent" | "again" | "done";
  /** Unset once the caller has its result. An abandoned call keeps its place until it is answered. */
  caller?: {
    operation: Operation;
    resolve(response: Response): void;
    reject(error: unknown): void;
  };
}

class Lane {
  readonly entries: Entry[] = [];
  readonly backoff = new Backoff();
  /** A call has failed. Nothing more is sent until those behind it are back, and a pause is over. */
  held = false;
  pause: Timer;

  *due(): Generator<Entry> {
    if (this.held) return;
    // By player, the calls from the oldest that may yet be repeated.
    const counts = new Map<number | undefined, number>();
    for (const entry of this.entries) {
      const { playerId, state } = entry;
      const count = counts.get(playerId) ?? 0;
      if (state === "new" || state === "again") {
        if (count >= (playerId === undefined ? UNANSWERED.ofSnake : UNANSWERED.ofPlayer)) return;
        yield entry;
      }
      if (state !== "done" || count > 0) counts.set(playerId, count + 1);
    }
  }
}

export class Lanes {
  readonly #byGame = new Map<string, Lane>();
  /** Those that may have something to send. */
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
        state: "new",
        caller: { operation, resolve, reject },
        sent: () => {
          entry.state = "sent";
        },
        answered: (response) => {
          this.#answered(lane, entry, response);
          return false;
        },
      };
      this.#byGame.set(change.gameId, lane);
      lane.entries.push(entry);
      this.#review(lane, change.gameId);
    });
  }

  *due(): Generator<Outgoing> {
    for (const lane of this.#changed) {
      yield* lane.due();
      this.#changed.delete(lane);
    }
  }

  /** The stream has gone, and what it did not answer is sent again on the next. */
  broken(error: ConnectError): void {
    for (const [gameId, lane] of this.#byGame) {
      for (const entry of lane.entries) {
        if (entry.state === "sent") entry.state = entry.caller ? "again" : "done";
      }
      for (const entry of [...lane.entries]) this.#tell(lane, entry, error);
      this.#review(lane, gameId);
    }
  }

  /** The stream has gone, and the next would fare no better. */
  refused(error: ConnectError): void {
    for (const [gameId, lane] of this.#byGame) {
      for (const entry of lane.entries) {
        entry.caller?.reject(error);
        Object.assign(entry, { state: "done", caller: undefined });
      }
      this.#review(lane, gameId);
    }
  }

  #answered(lane: Lane, entry: Entry, response: Response): void {
    const error = response.case === entry.call.request.case ? undefined : errorOf(response);
    if (entry.caller && error && isBroken(error)) {
      entry.state = "again";
      lane.held = true;
      this.#tell(lane, entry, error);
    } else {
      if (error) entry.caller?.reject(error);
      else entry.caller?.resolve(response);
      Object.assign(entry, { state: "done", caller: undefined });
      if (!lane.held) lane.backoff.reset();
    }
    this.#review(lane, entry.gameId);
  }

  /** An `onRetry` that throws ends its own call, as with a plain one, and no other. */
  #tell(lane: Lane, entry: Entry, error: ConnectError): void {
    try {
      entry.caller?.operation.failed(error);
    } catch (thrown) {
      this.#abandon(lane, entry, thrown);
    }
  }

  #abandon(lane: Lane, entry: Entry, error: unknown): void {
    if (!entry.caller) return;
    entry.caller.reject(error);
    entry.caller = undefined;
    if (entry.state === "new") lane.entries.splice(lane.entries.indexOf(entry), 1);
    if (entry.state === "again") entry.state = "done";
    this.#review(lane, entry.gameId);
  }

  #review(lane: Lane, gameId: string): void {
    while (lane.entries[0]?.state === "done") lane.entries.shift();
    if (lane.entries.length === 0) {
      clearTimeout(lane.pause);
      this.#changed.delete(lane);
      if (this.#byGame.get(gameId) === lane) this.#byGame.delete(gameId);
    } else if (!lane.held) {
      this.#changed.add(lane);
      this.wake();
    } else if (!lane.pause && !lane.entries.some(({ state }) => state === "sent")) {
      lane.pause = setTimeout(() => {
        Object.assign(lane, { held: false, pause: undefined });
        this.#review(lane, gameId);
      }, lane.backoff.nextMs());
    }
  }
}
