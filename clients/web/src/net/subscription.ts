// Keeps one server stream open for as long as somebody is looking, through sleep and outages.
import type { CallOptions } from "@connectrpc/connect";
import { signal } from "@preact/signals";
import { ErrorReason } from "../gen/snakepit/v1/common_pb";
import { attempt } from "./client";
import { type Failure, failureOf } from "./failure";

/** A connection can die without a sound, so a stream this quiet is opened afresh. */
const QUIET_MS = 20_000;
const CONNECT_MS = 8000;
const RETRY_MS = { first: 250, longest: 3000 };
const WAKERS = ["visibilitychange", "online", "offline", "pageshow"];

/** Reads from where it left off, calls `heard` for each message, and returns at the game's end. */
export type Reader = (options: CallOptions, heard: () => void) => Promise<void>;

export class Subscription {
  readonly reconnecting = signal(false);
  /** Set when trying again by itself would not help. */
  readonly failure = signal<Failure | undefined>(undefined);
  private current?: AbortController;
  private timer?: ReturnType<typeof setTimeout>;
  private retryMs = RETRY_MS.first;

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

  private after(ms: number, action: () => void): void {
    clearTimeout(this.timer);
    this.timer = setTimeout(action, ms);
  }

  private async open(): Promise<void> {
    this.current = new AbortController();
    const { signal } = this.current;
    const onHeader = (): void => {
      if (signal.aborted) return;
      this.reconnecting.value = false;
      this.after(QUIET_MS, this.reopen);
    };
    const heard = (): void => {
      this.retryMs = RETRY_MS.first;
      onHeader();
    };
    this.after(CONNECT_MS, () => {
      this.reconnecting.value = true;
      this.reopen();
    });
    try {
      await attempt((options) => this.read(options, heard), { signal, onHeader });
      if (!signal.aborted) this.stop();
    } catch (thrown) {
      if (!signal.aborted) this.failed(failureOf(thrown));
    }
  }

  private failed(failure: Failure): void {
    const retry = failure.transient || failure.reason === ErrorReason.LIMIT_REACHED;
    this.reconnecting.value = retry;
    this.close();
    if (retry) {
      this.after(this.retryMs * (0.5 + Math.random() / 2), this.reopen);
      this.retryMs = Math.min(this.retryMs * 2, RETRY_MS.longest);
    } else {
      this.failure.value = failure;
    }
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
