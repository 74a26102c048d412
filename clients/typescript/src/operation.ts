// One call or watcher through all its attempts: its deadline, its cancellation and its pauses.
import { Code, ConnectError } from "@connectrpc/connect";
import { Backoff } from "./retry.js";
import type { Session } from "./session.js";

/** With a longer delay, setTimeout fires at once. */
const LONGEST_TIMER_MS = 2 ** 31 - 1;

export type Timer = ReturnType<typeof setTimeout> | undefined;

export function after(ms: number, action: () => void): Timer {
  return ms > LONGEST_TIMER_MS ? undefined : setTimeout(action, ms);
}

export class Operation {
  readonly backoff = new Backoff();
  readonly #session: Session;
  readonly #signal: AbortSignal | undefined;
  readonly #deadline: number;
  readonly #timer: Timer;
  readonly #untrack: () => void;
  /** Cuts short the attempt or the pause that is under way. */
  #interrupt?: (error: ConnectError) => void;
  #stopped?: ConnectError;
  #lastUnavailable?: ConnectError;

  constructor(session: Session, signal?: AbortSignal, timeoutMs = session.timeoutMs) {
    this.#session = session;
    this.#signal = signal;
    this.#deadline = performance.now() + timeoutMs;
    const expire = (): void => this.#stop(this.#timeoutError());
    this.#timer = after(timeoutMs, expire);
    this.#untrack = session.lifetime.onClose((error) => this.#stop(error));
    signal?.addEventListener("abort", this.#cancel);
    if (signal?.aborted) this.#cancel();
    if (timeoutMs <= 0) expire();
  }

  get leftMs(): number {
    return this.#deadline - performance.now();
  }

  liftDeadline(): void {
    clearTimeout(this.#timer);
  }

  throwIfStopped(): void {
    if (this.#stopped) throw this.#stopped;
  }

  /** Begins a step, which `interrupt` ends if the operation is stopped. */
  begin(interrupt: (error: ConnectError) => void): void {
    this.throwIfStopped();
    this.#interrupt = interrupt;
  }

  /** Notes a failure after which there will be another attempt. */
  failed(error: ConnectError): void {
    if (error.code === Code.Unavailable) this.#lastUnavailable = error;
    this.#session.onRetry?.(error);
  }

  pause(): Promise<void> {
    return new Promise((resolve, reject) => {
      this.begin((error) => {
        clearTimeout(timer);
        reject(error);
      });
      const timer = setTimeout(resolve, this.backoff.nextMs());
    });
  }

  end(): void {
    clearTimeout(this.#timer);
    this.#untrack();
    this.#signal?.removeEventListener("abort", this.#cancel);
  }

  readonly #cancel = (): void => {
    const reason: unknown = this.#signal?.reason;
    const timedOut = reason instanceof Error && reason.name === "TimeoutError";
    this.#stop(timedOut ? this.#timeoutError() : ConnectError.from(reason, Code.Canceled));
  };

  /** The last Unavailable, if there was one, says why the time ran out. */
  #timeoutError(): ConnectError {
    return (
      this.#lastUnavailable ??
      new ConnectError("the server did not answer in time", Code.DeadlineExceeded)
    );
  }

  #stop(error: ConnectError): void {
    if (this.#stopped) return;
    this.#stopped = error;
    this.#interrupt?.(error);
  }
}
