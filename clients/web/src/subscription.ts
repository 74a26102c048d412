// Keeps a game's watcher running for as long as somebody is looking, and says how it is faring.
import { signal } from "@preact/signals";
import { ErrorReason, type Options, type WatchOptions } from "snakepit";
import { type Failure, failureOf } from "./failure";

const WAKERS = ["visibilitychange", "online", "offline", "pageshow"];
const BUSY_PAUSE_MS = 2000;

/** Reads from where it left off, and returns at the game's end. With `patience` no call gives up. */
export type Reader = (patience: Options, options: WatchOptions) => Promise<void>;

export class Subscription {
  readonly reconnecting = signal(false);
  /** Set when trying again by itself would not help. */
  readonly failure = signal<Failure | undefined>(undefined);
  private current?: AbortController;
  private timer?: ReturnType<typeof setTimeout>;

  constructor(private readonly read: Reader) {}

  start(): void {
    for (const name of WAKERS) addEventListener(name, this.reopen);
    this.reopen();
  }

  stop(): void {
    for (const name of WAKERS) removeEventListener(name, this.reopen);
    this.close();
  }

  readonly reopen = (): void => {
    this.close();
    this.failure.value = undefined;
    // A browser allows about six connections to a host, so a hidden tab gives its own back.
    if (document.hidden) this.reconnecting.value = true;
    else void this.open();
  };

  private close(): void {
    clearTimeout(this.timer);
    this.current?.abort();
  }

  private async open(): Promise<void> {
    this.current = new AbortController();
    const { signal } = this.current;
    const show = (reconnecting: boolean): void => {
      if (!signal.aborted) this.reconnecting.value = reconnecting;
    };
    try {
      const patience = { timeoutMs: Number.POSITIVE_INFINITY, onRetry: () => show(true) };
      await this.read(patience, { signal, onLive: () => show(false) });
      show(false);
      if (!signal.aborted) this.stop();
    } catch (thrown) {
      if (!signal.aborted) this.failed(failureOf(thrown));
    }
  }

  private failed(failure: Failure): void {
    // A watcher waits for a busy server by itself, but a call for a snapshot does not.
    const busy = failure.reason === ErrorReason.LIMIT_REACHED;
    this.reconnecting.value = busy;
    if (busy) this.timer = setTimeout(this.reopen, BUSY_PAUSE_MS);
    else this.failure.value = failure;
  }
}

/** Runs `draw` once before the next paint, however many messages ask for it. */
export function oncePerFrame(draw: () => void): () => void {
  let asked = false;
  return () => {
    if (asked) return;
    asked = true;
    requestAnimationFrame(() => {
      asked = false;
      draw();
    });
  };
}
