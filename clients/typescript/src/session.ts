// The settings under which calls are made, and the checks of what a caller gives.
import { type DescMessage, type MessageShape, toBinary } from "@bufbuild/protobuf";
import { Code, ConnectError } from "@connectrpc/connect";
import type { Lifetime } from "./lifetime.js";

/** What a view of a client may change. `Infinity` switches any of the times off. */
export interface Options {
  /** An API key, or a user's, player's or host's token. Empty, there is none. */
  token?: string | undefined;
  /** For a call with no timeout of its own, retries included. Unset, 30 seconds. */
  timeoutMs?: number | undefined;
  /** An attempt with no answer for this long has failed, and is repeated. Unset, never. */
  attemptTimeoutMs?: number | undefined;
  /** A stream that is silent for this long is opened again. Unset, 15 seconds: three heartbeats. */
  silenceMs?: number | undefined;
  /** Is told of each failure after which a call is sent again, or a watcher resumes. */
  onRetry?: ((error: ConnectError) => void) | undefined;
}

export interface Session extends Options {
  timeoutMs: number;
  attemptTimeoutMs: number;
  silenceMs: number;
  lifetime: Lifetime;
}

export function newSession(lifetime: Lifetime, options: Options): Session {
  checkToken(options.token);
  const defaults = { timeoutMs: 30_000, attemptTimeoutMs: Infinity, silenceMs: 15_000, lifetime };
  return changed(defaults, options);
}

export function changed(session: Session, options: Options): Session {
  const next = {
    ...session,
    token: options.token ?? session.token,
    onRetry: options.onRetry ?? session.onRetry,
  };
  for (const name of ["timeoutMs", "attemptTimeoutMs", "silenceMs"] as const) {
    next[name] = options[name] ?? session[name];
    if (!(next[name] > 0)) throw new RangeError(`${name} must be a positive number`);
  }
  return next;
}

export function checkToken(token = ""): void {
  if (/[^ -~]/.test(token)) {
    const problem = "the key or token has a line break or is not printable ASCII";
    throw new ConnectError(problem, Code.Unauthenticated);
  }
}

/** Phones that are a few years old lack URL.canParse. */
function urlOf(address: string): URL | undefined {
  try {
    return new URL(address);
  } catch {
    return undefined;
  }
}

/** The error leaves out the address, which may hold a password. */
export function parseAddress(address: string, path: "allowed" | "refused"): URL {
  const url = urlOf(address);
  if (
    !url ||
    !["http:", "https:"].includes(url.protocol) ||
    url.username + url.password + url.search + url.hash !== "" ||
    (path === "refused" && url.pathname !== "/")
  ) {
    throw new TypeError("the server's address must be http://HOST:PORT or https://HOST:PORT");
  }
  return url;
}

/** Left to the transport, a request that cannot be encoded would pass for a broken connection. */
export function checkedSize<I extends DescMessage>(schema: I, request: MessageShape<I>): number {
  try {
    return toBinary(schema, request).length;
  } catch (thrown) {
    throw ConnectError.from(thrown, Code.InvalidArgument);
  }
}
