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
  /** For a gateway's watch, which gets no heartbeats: its shared stream has had a response. */
  onReached(): void;
}

/** Opens the stream after the last response that was read. */
type Open<Response> = (options: StreamOptions) => AsyncIterable<Response>;

export function silenceError({ silenceMs }: Session): ConnectError {
  return new ConnectError(`the stream was silent for ${silenceMs} ms`, Code.DeadlineExceeded);
}

/**
 * Yields the responses, heartbeats too, up to the stream's clean end. The session's timeout runs
 * only until the server has responded, or has said that it has no room.
 */
export async function* resume<Response>(
  session: Session,
  open: Open<Response>,
  { signal, onLive }: WatchOptions,
): AsyncGenerator<Response, void> {
  const watch = new Operation(session, signal);

  async function* attempt(): AsyncGenerator<Response, ConnectError | undefined> {
    const stream = new AbortController();
    watch.begin((error) => stream.abort(error));
    const timeSilence = () => after(session.silenceMs, () => stream.abort(silenceError(session)));
    let silence = timeSilence();
    let live = false;
    const onReached = (): void => {
      if (live) return;
      live = true;
      watch.liftDeadline();
      onLive?.();
    };
    try {
      for await (const response of open({ signal: stream.signal, onReached })) {
        // The time that the caller spends on a response does not count as silence.
        clearTimeout(silence);
        watch.throwIfStopped();
        watch.backoff.reset();
        onReached();
        yield response;
        silence = timeSilence();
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
      if (error.code === Code.ResourceExhausted) watch.liftDeadline();
      watch.failed(error);
      await watch.pause();
    }
  } finally {
    watch.end();
  }
}

/** A stub's stream, which throws Unavailable for a broken connection, as a call does. */
export async function* overTransport<T>(responses: AsyncIterable<T>): AsyncGenerator<T, void> {
  try {
    yield* responses;
  } catch (thrown) {
    throw fromTransport(thrown);
  }
}
