// Keeps a stream going through breaks, silence and restarts.
import { Code, ConnectError } from "@connectrpc/connect";
import { fromTransport } from "./errors.js";
import { after, Operation } from "./operation.js";
import { isResumable } from "./retry.js";
import type { Session } from "./session.js";

export interface WatchOptions {
  /** Stops the watcher, which throws Canceled. Leaving its loop stops it with no error. */
  signal?: AbortSignal | undefined;
  /** Is told when the stream begins to work: at the start, and after each `onRetry`. */
  onLive?: (() => void) | undefined;
}

export interface StreamOptions {
  signal: AbortSignal;
  onHeader(): void;
}

export interface Source<Response> {
  /** Opens the stream after the last response that was read. */
  open(options: StreamOptions): AsyncIterable<Response>;
  isHeartbeat?(response: Response): boolean;
  /** Shows that the server is there. An older one says nothing at all about a quiet game. */
  probe?(signal: AbortSignal): Promise<unknown>;
}

export function silenceError({ silenceMs }: Session): ConnectError {
  return new ConnectError(`the stream was silent for ${silenceMs} ms`, Code.DeadlineExceeded);
}

/** Yields the responses up to the stream's clean end. Only reaching the server has a deadline. */
export async function* resume<Response>(
  session: Session,
  source: Source<Response>,
  { signal, onLive }: WatchOptions,
): AsyncGenerator<Response, void> {
  const watch = new Operation(session, signal);
  const probing = new AbortController();
  const reached = (): void => {
    watch.liftDeadline();
    clearTimeout(probeTimer);
  };
  const probeTimer = after(session.timeoutMs / 2, () => {
    source.probe?.(probing.signal).then(reached, () => {});
  });
  // Headers can pass a proxy that passes nothing else, so they count only while no beat has come.
  let beats = false;

  async function* attempt(): AsyncGenerator<Response, ConnectError | undefined> {
    const stream = new AbortController();
    watch.begin((error) => stream.abort(error));
    const listen = () => after(session.silenceMs, () => stream.abort(silenceError(session)));
    let silence = listen();
    let live = false;
    const heard = (): void => {
      if (live) return;
      live = true;
      reached();
      onLive?.();
    };
    try {
      const onHeader = (): void => (beats ? undefined : heard());
      for await (const response of source.open({ signal: stream.signal, onHeader })) {
        // The time that the reader takes is no silence of the server's.
        clearTimeout(silence);
        watch.throwIfStopped();
        watch.backoff.reset();
        heard();
        if (source.isHeartbeat?.(response)) beats = true;
        else yield response;
        silence = listen();
      }
      return undefined;
    } catch (thrown) {
      watch.throwIfStopped();
      return ConnectError.from(stream.signal.aborted ? stream.signal.reason : thrown);
    } finally {
      clearTimeout(silence);
      stream.abort();
    }
  }

  try {
    for (let error = yield* attempt(); error; error = yield* attempt()) {
      if (!isResumable(error)) throw error;
      if (error.code === Code.ResourceExhausted) reached();
      watch.failed(error);
      await watch.pause();
    }
  } finally {
    clearTimeout(probeTimer);
    probing.abort();
    watch.end();
  }
}

/** A stub's stream, with its breaks named as those of a call are. */
export async function* overTransport<T>(responses: AsyncIterable<T>): AsyncGenerator<T, void> {
  try {
    yield* responses;
  } catch (thrown) {
    throw fromTransport(thrown);
  }
}
