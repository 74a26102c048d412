// Turns an error answer, or one of the wrong kind, into the error that a plain call would throw.
import { Code, ConnectError } from "@connectrpc/connect";
import { DOMAIN } from "../errors.js";
import { ErrorInfoSchema } from "../gen/google/rpc/error_details_pb.js";
import { ErrorReason } from "../v1.js";
import type { Response } from "./stream.js";

export function errorOf(response: Response): ConnectError {
  if (response.case !== "error")
    return new ConnectError("the server's answer is of an unknown kind", Code.Unimplemented);
  const { code, reason, message, metadata } = response.value;
  const value = { domain: DOMAIN, reason: ErrorReason[reason], metadata };
  // Even with no reason, the detail marks the error as the server's own answer.
  return new ConnectError(message, code, undefined, [{ desc: ErrorInfoSchema, value }]);
}
