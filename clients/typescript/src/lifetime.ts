// Ends all that is under way when its client or gateway closes.
import { Code, ConnectError } from "@connectrpc/connect";

type Stop = (error: ConnectError) => void;

/** Not an AbortSignal, which in Node warns of a leak at ten listeners and slows with each. */
export class Lifetime {
  readonly #stops = new Set<Stop>();
  #error?: ConnectError;

  constructor(private readonly owner: "client" | "gateway") {}

  /** Returns a function that unregisters `stop`. */
  onClose(stop: Stop): () => void {
    if (this.#error) stop(this.#error);
    else this.#stops.add(stop);
    return () => this.#stops.delete(stop);
  }

  throwIfClosed(): void {
    if (this.#error) throw this.#error;
  }

  close(): void {
    this.#error ??= new ConnectError(`the ${this.owner} is closed`, Code.Canceled);
    for (const stop of this.#stops) stop(this.#error);
    this.#stops.clear();
  }
}
