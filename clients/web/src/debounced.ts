// Calls that follow a visitor's edits, and count against a guest's rate.
import { type Client, ErrorReason } from "snakepit";
import { call } from "./calls";
import { failureOf } from "./failure";

const WAITS_MS = [300, 2000, 5000];

/** Waits first, so that a burst of edits makes one call, and again if the rate is used up. */
export async function debounced<T>(
  signal: AbortSignal,
  task: (client: Client) => Promise<T>,
): Promise<T> {
  let refusal: unknown;
  for (const wait of WAITS_MS) {
    await new Promise((resolve) => setTimeout(resolve, wait));
    if (signal.aborted) break;
    try {
      return await call(task);
    } catch (thrown) {
      refusal = thrown;
      if (failureOf(thrown).reason !== ErrorReason.LIMIT_REACHED) break;
    }
  }
  throw refusal;
}
