// Reads the details that the server attaches to a failed call.
import { Code, ConnectError } from "@connectrpc/connect";
import {
  BadRequestSchema,
  type ErrorInfo,
  ErrorInfoSchema,
} from "./gen/google/rpc/error_details_pb.js";
import { ErrorReason, ErrorReasonSchema } from "./gen/snakepit/v1/common_pb.js";

export const DOMAIN = "snakepit";

export interface FieldViolation {
  /** A path, such as `players[1].name`. */
  field: string;
  /** What to change. */
  description: string;
}

export function errorInfo(error: unknown): ErrorInfo | undefined {
  return ConnectError.from(error)
    .findDetails(ErrorInfoSchema)
    .find(({ domain }) => domain === DOMAIN);
}

/**
 * Why a call failed. It is UNSPECIFIED if the server gave no reason, as when it was never reached,
 * or gave one that is newer than this client.
 */
export function reasonOf(error: unknown): ErrorReason {
  const name = errorInfo(error)?.reason;
  const known = ErrorReasonSchema.values.find(({ localName }) => localName === name);
  return known?.number ?? ErrorReason.UNSPECIFIED;
}

/** The facts that go with a reason, such as the `game_id` of ALREADY_SEATED. */
export function errorMetadata(error: unknown): Record<string, string> {
  return errorInfo(error)?.metadata ?? {};
}

/** The fields at fault in an InvalidArgument error. */
export function fieldViolations(error: unknown): FieldViolation[] {
  return ConnectError.from(error)
    .findDetails(BadRequestSchema)
    .flatMap((detail) => detail.fieldViolations)
    .map(({ field, description }) => ({ field, description }));
}

/** With no status from the server, these come from a deadline, or a proxy's 401, 403 or 404. */
const NOT_A_BREAK = [
  Code.DeadlineExceeded,
  Code.Unauthenticated,
  Code.PermissionDenied,
  Code.Unimplemented,
];

/** Makes every broken connection Unavailable. Connect's code depends on when and how it broke. */
export function fromTransport(thrown: unknown): ConnectError {
  const error = ConnectError.from(thrown);
  if (error.metadata.has("grpc-status") || NOT_A_BREAK.includes(error.code)) return error;
  return new ConnectError(error.rawMessage, Code.Unavailable, error.metadata, [], error);
}
