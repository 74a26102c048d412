// What the package gives in Node and in browsers alike.
export { type CallOptions, Code, ConnectError } from "@connectrpc/connect";
export { type DiceProof, UnprovenError, verifyDice } from "./dice.js";
export { errorMetadata, type FieldViolation, fieldViolations, reasonOf } from "./errors.js";
export type { WatchOptions } from "./resume.js";
export { newRequestId } from "./retry.js";
export { Round } from "./round.js";
export type { Options } from "./session.js";
export * from "./v1.js";
export type { SnakeUpdate, WatchGameOptions } from "./watch.js";
