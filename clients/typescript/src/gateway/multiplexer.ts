// Keeps a stream open while there are calls or watches, and opens another when it breaks.
import { create } from "@bufbuild/protobuf";
import { Code, ConnectError, type Client as Stub } from "@connectrpc/connect";
import type { Operation, Timer } from "../operation.js";
import type { StreamOptions } from "../resume.js";
import { Backoff, isResumable } from "../retry.js";
import { checkedSize, checkToken, type Session } from "../session.js";
import { type Call, CallSchema, type GatewayService } from "../v1.js";
import { Lanes } from "./lanes.js";
import { type Outgoing, type Response, Stream } from "./stream.js";
import { Watch } from "./watch.js";

/** The server's 4 MiB, less what a tag and a batch add. */
const LARGEST_CALL_BYTES = (4 << 20) - 32;

/** Throws for a call that is too large or cannot be encoded, which would end the whole stream. */
function checked(request: Call["request"], token: string | undefined): [Call, number] {
  checkToken(token);
  const call = create(CallSchema, { token, request });
  const bytes = checkedSize(CallSchema, call);
  if (bytes > LARGEST_CALL_BYTES)
    throw new ConnectError("the request is larger than 4 MiB", Code.OutOfRange);
  return [call, bytes];
}

export type WatchKind = "watchGame" | "watchSnakeGame";
export type ChangeKind = Exclude<Call["request"]["case"], WatchKind | "unwatch" | undefined>;
export type RequestOf<Kind> = Extract<Call["request"], { case: Kind }>;

export class Multiplexer {
  readonly #stub: Stub<typeof GatewayService>;
  readonly #session: Session;
  readonly #lanes = new Lanes(() => this.#wake());
  readonly #watches = new Set<Watch>();
  readonly #unsentWatches = new Set<Watch>();
  readonly #backoff = new Backoff();
  #stream?: Stream;
  #pause: Timer;
  #closed = false;

  constructor(stub: Stub<typeof GatewayService>, session: Session) {
    this.#stub = stub;
    this.#session = session;
    session.lifetime.onClose((error) => {
      this.#closed = true;
      clearTimeout(this.#pause);
      this.#stream?.close(error);
      this.#lanes.refused(error);
    });
  }

  change(
    request: RequestOf<ChangeKind>,
    token: string | undefined,
    operation: Operation,
  ): Promise<Response> {
    const [call, bytes] = checked(request, token);
    // A game that has no id yet goes by its request id, so that no creation waits for another.
    const { value } = request;
    const gameId = "gameId" in value ? value.gameId : `new ${value.requestId}`;
    return this.#lanes.add({ call, bytes, gameId }, operation);
  }

  /** One attempt at a watch. It ends with the stream, and `resume` then makes the next. */
  watch(
    request: RequestOf<WatchKind>,
    token: string | undefined,
    { signal, onReached }: StreamOptions,
  ): AsyncIterable<Response> {
    const watch = new Watch(...checked(request, token), this.#leave);
    signal.addEventListener("abort", () => watch.end(ConnectError.from(signal.reason)));
    this.#watches.add(watch);
    this.#unsentWatches.add(watch);
    this.#wake();
    return watch.updates(onReached);
  }

  readonly #leave = (watch: Watch): void => {
    this.#watches.delete(watch);
    this.#unsentWatches.delete(watch);
    if (watch.tag !== undefined) this.#stream?.unwatch(watch.tag);
  };

  *#due(): Generator<Outgoing> {
    for (const watch of this.#unsentWatches) {
      yield watch;
      this.#unsentWatches.delete(watch);
    }
    yield* this.#lanes.due();
  }

  #wake(): void {
    if (this.#stream) this.#stream.wake();
    else if (!this.#closed && !this.#pause) void this.#run();
  }

  async #run(): Promise<void> {
    const stream = new Stream(this.#session, () => this.#due());
    this.#stream = stream;
    const error = await stream.run(this.#stub);
    this.#stream = undefined;
    if (this.#closed) return;
    if (stream.hasResponded) this.#backoff.reset();
    this.#pause = setTimeout(() => {
      this.#pause = undefined;
      if (!this.#lanes.isEmpty || this.#watches.size > 0) this.#wake();
    }, this.#backoff.nextMs());
    for (const watch of this.#watches) watch.end(error);
    if (isResumable(error)) this.#lanes.broken(error);
    else this.#lanes.refused(error);
  }
}
