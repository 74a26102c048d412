// The page's client, and what the page adds to a call: the visitor's key, and word of an outage.
import { signal } from "@preact/signals";
import { type Client, connect, ErrorReason, errorMetadata, type Options } from "snakepit";
import { claimsOf } from "./account/user-token";
import { BadCredentials, Failure, failureOf } from "./failure";
import { apiKey, lapse, setBanned, userId, userToken } from "./visitor";

/** How many calls have failed and are being sent again. */
export const stalledCalls = signal(0);

/** The token that the server last turned down. */
export const refusedToken = signal("");

let clockLeadMs = 0;

/** The time by the server's clock, which sets the deadlines. A phone's may be minutes off. */
export function serverNow(): number {
  return Date.now() + clockLeadMs;
}

const client = connect(new URL(".", location.href).href, {
  // Twice the 10 seconds that a cluster may take to move a game.
  timeoutMs: 20_000,
  attemptTimeoutMs: 10_000,
  // A heartbeat's 5 seconds and some grace. A player should not wait for three to go missing.
  silenceMs: 8000,
  fetch: async (input, init) => {
    // These may be sent as the page closes, and must outlive it.
    const keepalive = /\/(PauseSnakeGame|LeaveGame)$/.test(String(input));
    const response = await fetch(input, { ...init, keepalive });
    // The header counts whole seconds, so a small difference says nothing.
    const lead = Date.parse(response.headers.get("date") ?? "") + 500 - Date.now();
    if (!Number.isNaN(lead)) clockLeadMs = Math.abs(lead) > 1500 ? lead : 0;
    return response;
  },
});

/** What a call gives after its visitor has gone, such as a seat, must not reach the next one. */
function forVisitor<T>(work: Promise<T>): Promise<T> {
  const visitor = userId.value;
  return work.finally(() => {
    if (userId.value !== visitor)
      throw new Failure("The sign-in has changed.", ErrorReason.UNSPECIFIED, true);
  });
}

function noteBan(thrown: unknown): void {
  const isBan = failureOf(thrown).reason === ErrorReason.USER_BANNED;
  if (isBan && errorMetadata(thrown).user_id === userId.value) setBanned(true);
}

/** Runs a task with the token, or else with the API key if the visitor has entered one. */
export async function withCredentials<T>(
  task: (client: Client) => Promise<T>,
  { token, ...options }: Options = {},
): Promise<T> {
  const bearer = token || apiKey.get();
  try {
    return await forVisitor(task(client.withOptions({ ...options, token: bearer })));
  } catch (thrown) {
    const failure = failureOf(thrown);
    noteBan(thrown);
    if (failure.reason !== ErrorReason.CREDENTIALS_NEEDED || !bearer) throw failure;
    lapse(bearer);
    if (token) {
      refusedToken.value = token;
      // A host's token is void once the host is banned or forgotten.
      if (token.startsWith("host.")) checkUser();
      throw new BadCredentials("The server does not recognise your seat in this game.");
    }
    // A wrong key would spoil even the calls that need none.
    apiKey.set("");
    throw new BadCredentials("The server did not accept that API key.", failure.reason);
  }
}

/** Fails unless the client's token is that of a user who may play. */
export const vouch = ({ games }: Client, signal?: AbortSignal): Promise<unknown> =>
  games.listGames({ pageSize: 1 }, { signal });

/** Finds out whether the user is banned or forgotten, which no call with a game's token would. */
export function checkUser(): void {
  const token = userToken.value;
  // An expired token can tell neither, and its refusal would take the seat of a game in play.
  if (claimsOf(token).expiresMs > serverNow()) withCredentials(vouch, { token }).catch(() => {});
}

/** Finds out only of a ban. A token also fails once its API key is gone, which must cost no seat. */
export function checkBan(): void {
  if (userToken.value) vouch(client.withOptions({ token: userToken.value })).catch(noteBan);
}

/** `withCredentials` for a task that the visitor waits for, who is told while it is tried again. */
export async function call<T>(
  task: (client: Client) => Promise<T>,
  options: Options = {},
): Promise<T> {
  let stalled = false;
  const onRetry: Options["onRetry"] = (error) => {
    if (!stalled) stalledCalls.value++;
    stalled = true;
    options.onRetry?.(error);
  };
  try {
    return await withCredentials(task, { ...options, onRetry });
  } finally {
    if (stalled) stalledCalls.value--;
  }
}
