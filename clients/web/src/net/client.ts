// The gRPC-Web clients, and how a call is sent: with its credential, a deadline and retries.
import { type CallOptions, createClient } from "@connectrpc/connect";
import { createGrpcWebTransport } from "@connectrpc/connect-web";
import { bytesToHex, randomBytes } from "@noble/hashes/utils.js";
import { signal } from "@preact/signals";
import { ArcadeService } from "../gen/snakepit/v1/arcade_service_pb";
import { ErrorReason } from "../gen/snakepit/v1/common_pb";
import { GameService } from "../gen/snakepit/v1/game_service_pb";
import { MatchService } from "../gen/snakepit/v1/match_service_pb";
import { apiKey } from "../storage";
import { Failure, failureOf } from "./failure";

const DEADLINE_MS = 10_000;
/** Twice the 10 seconds that a cluster may take to move a game. */
const PATIENCE_MS = 20_000;
const PAUSE_MS = { first: 200, longest: 1000 };

/** How many calls have failed and are being sent again. */
export const stalledCalls = signal(0);

let clockLeadMs = 0;

/** The time by the server's clock, which sets the deadlines. A phone's may be minutes off. */
export function serverNow(): number {
  return Date.now() + clockLeadMs;
}

const transport = createGrpcWebTransport({
  baseUrl: new URL(".", location.href).href,
  fetch: async (input, init) => {
    // A pause is sent as the page closes, and must outlive it.
    const keepalive = String(input).endsWith("/PauseSnakeGame");
    const response = await fetch(input, { ...init, keepalive });
    // The header counts whole seconds, so a small difference says nothing.
    const lead = Date.parse(response.headers.get("date") ?? "") + 500 - Date.now();
    if (!Number.isNaN(lead)) clockLeadMs = Math.abs(lead) > 1500 ? lead : 0;
    return response;
  },
});

export const games = createClient(GameService, transport);
export const arcade = createClient(ArcadeService, transport);
export const matches = createClient(MatchService, transport);

/** Not crypto.randomUUID, which browsers withhold over plain HTTP. */
export function newRequestId(): string {
  return bytesToHex(randomBytes(16));
}

/** Runs one attempt with the token, or else with the API key if the visitor has entered one. */
export async function attempt<T>(
  send: (options: CallOptions) => Promise<T>,
  options: CallOptions,
  token?: string,
): Promise<T> {
  const bearer = token || apiKey.get();
  try {
    return await send({ ...options, headers: bearer ? { authorization: `Bearer ${bearer}` } : {} });
  } catch (thrown) {
    const failure = failureOf(thrown);
    if (failure.reason !== ErrorReason.CREDENTIALS_NEEDED || !bearer) throw failure;
    if (token) throw new Failure("The server does not recognise your seat in this game.");
    // A wrong key would spoil even the calls that need none.
    apiKey.set("");
    throw new Failure("The server did not accept that API key.", failure.reason);
  }
}

async function persist<T>(once: () => Promise<T>, abort?: AbortSignal): Promise<T> {
  let giveUpAt: number | undefined;
  try {
    for (let pause = PAUSE_MS.first; ; pause = Math.min(2 * pause, PAUSE_MS.longest)) {
      try {
        return await once();
      } catch (thrown) {
        if (!failureOf(thrown).transient || abort?.aborted) throw thrown;
        if (giveUpAt === undefined) {
          giveUpAt = performance.now() + PATIENCE_MS;
          stalledCalls.value++;
        }
        if (performance.now() >= giveUpAt) throw thrown;
        await new Promise((resolve) => setTimeout(resolve, pause * (0.5 + Math.random() / 2)));
      }
    }
  } finally {
    if (giveUpAt !== undefined) stalledCalls.value--;
  }
}

/** Sends a call that is safe to repeat, and repeats it through an outage. */
export function call<T>(
  send: (options: CallOptions) => Promise<T>,
  { token, signal }: { token?: string; signal?: AbortSignal } = {},
): Promise<T> {
  return persist(() => attempt(send, { signal, timeoutMs: DEADLINE_MS }, token), signal);
}

/** The same for reading a stream to its end, which may take any time. */
export function download<T>(
  read: (options: CallOptions) => Promise<T>,
  signal: AbortSignal,
): Promise<T> {
  return persist(() => attempt(read, { signal }), signal);
}
