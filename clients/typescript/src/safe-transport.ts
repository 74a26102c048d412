// Gives every call of a generated stub its credentials, deadline, request id and retries.
import type { Transport } from "@connectrpc/connect";
import { fromTransport } from "./errors.js";
import { Operation } from "./operation.js";
import { isBroken, isRepeatable, withRequestId } from "./retry.js";
import { checkedSize, checkToken, type Session } from "./session.js";

/** The header grpc-timeout has room for eight digits. */
const LONGEST_TIMEOUT_MS = 99_999_999;

function authorized(given: HeadersInit | undefined, { token }: Session): Headers {
  checkToken(token);
  const headers = new Headers(given);
  if (token && !headers.has("authorization")) headers.set("authorization", `Bearer ${token}`);
  return headers;
}

export function safeTransport(bare: Transport, session: Session): Transport {
  return {
    async unary(method, signal, timeoutMs, given, input, context) {
      const headers = authorized(given, session);
      const request = withRequestId(method.input, input);
      checkedSize(method.input, request);
      const call = new Operation(session, signal, timeoutMs);
      try {
        for (;;) {
          const attempt = new AbortController();
          call.begin((error) => attempt.abort(error));
          const ms = Math.max(1, Math.ceil(Math.min(call.leftMs, session.attemptTimeoutMs)));
          const limit = ms > LONGEST_TIMEOUT_MS ? undefined : ms;
          try {
            return await bare.unary(method, attempt.signal, limit, headers, request, context);
          } catch (thrown) {
            call.throwIfStopped();
            const error = fromTransport(thrown);
            if (!isBroken(error) || !isRepeatable(method)) throw error;
            call.failed(error);
          }
          await call.pause();
        }
      } finally {
        call.end();
      }
    },

    async stream(method, signal, timeoutMs, given, input, context) {
      session.lifetime.throwIfClosed();
      return bare.stream(method, signal, timeoutMs, authorized(given, session), input, context);
    },
  };
}
