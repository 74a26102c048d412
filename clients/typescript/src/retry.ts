// Decides which calls may be sent again, after which failures, and how soon.
import {
  create,
  type DescMessage,
  type DescMethod,
  type MessageInitShape,
  type MessageShape,
} from "@bufbuild/protobuf";
import { MethodOptions_IdempotencyLevel } from "@bufbuild/protobuf/wkt";
import { Code, type ConnectError } from "@connectrpc/connect";
import { bytesToHex, randomBytes } from "@noble/hashes/utils.js";
import { errorInfo, reasonOf } from "./errors.js";
import { ErrorReason } from "./gen/snakepit/v1/common_pb.js";

const PAUSE_MS = { first: 50, longest: 1000 };

/** Without the server's ErrorInfo, these codes mean a proxy's error or timeout. */
const PROXY_CODES = [Code.Unknown, Code.Internal, Code.Canceled, Code.DeadlineExceeded];

/** Whether an attempt failed on the way. Any other failure is the server's answer, and is final. */
export function isBroken(error: ConnectError): boolean {
  return error.code === Code.Unavailable || (PROXY_CODES.includes(error.code) && !errorInfo(error));
}

/** Unlike a call, a stream is also retried after LIMIT_REACHED, until the server has room. */
export function isResumable(error: ConnectError): boolean {
  return isBroken(error) || reasonOf(error) === ErrorReason.LIMIT_REACHED;
}

export function isRepeatable(method: DescMethod): boolean {
  return (
    method.idempotency !== MethodOptions_IdempotencyLevel.IDEMPOTENCY_UNKNOWN ||
    "requestId" in method.input.field
  );
}

/** A random id, for a change that you may want to send again yourself. */
export function newRequestId(): string {
  // Browsers withhold crypto.randomUUID over plain HTTP.
  return bytesToHex(randomBytes(16));
}

/** Fills in an empty request_id on a copy, or sending one message twice would count as one call. */
export function withRequestId<I extends DescMessage>(
  schema: I,
  input: MessageInitShape<I>,
): MessageShape<I> {
  const request = { ...create(schema, input) };
  return "requestId" in request && !request.requestId
    ? { ...request, requestId: newRequestId() }
    : request;
}

/** The growing, jittered pauses between attempts. */
export class Backoff {
  #ms = PAUSE_MS.first;

  nextMs(): number {
    const ms = this.#ms * (0.5 + Math.random() / 2);
    this.#ms = Math.min(2 * this.#ms, PAUSE_MS.longest);
    return ms;
  }

  reset(): void {
    this.#ms = PAUSE_MS.first;
  }
}
