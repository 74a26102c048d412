// One Multiplex stream: it sends what is waiting in batches, and hands each answer to its call.
import { setImmediate } from "node:timers/promises";
import { create } from "@bufbuild/protobuf";
import { Code, ConnectError, type Client as Stub } from "@connectrpc/connect";
import { fromTransport } from "../errors.js";
import { after, type Timer } from "../operation.js";
import { silenceError } from "../resume.js";
import type { Session } from "../session.js";
import { type Answer, type Call, CallSchema, type GatewayService } from "../v1.js";

const BATCH = { calls: 1000, bytes: 64 << 10 };

export type Response = Answer["response"];

/** A call or a watch, as the stream sees it. */
export interface Outgoing {
  call: Call;
  bytes: number;
  /** Called when the stream has put it into a batch. */
  sent(tag: bigint, stream: Stream): void;
  /** Returns whether more answers will follow. */
  answered(response: Response): boolean;
}

export class Stream {
  /** Whether the server has sent a message, if only a heartbeat. */
  hasResponded = false;
  readonly #controller = new AbortController();
  /** The calls and watches that await an answer, by tag. */
  readonly #open = new Map<bigint, Outgoing>();
  readonly #unwatches = new Set<Outgoing>();
  readonly #awaitingResponse: (() => void)[] = [];
  #lastTag = 0n;
  #silence: Timer;
  #wake?: () => void;

  constructor(
    private readonly session: Session,
    /** What may be sent now, in order. */
    private readonly due: () => Iterable<Outgoing>,
  ) {}

  /** Returns why the stream ended. */
  async run(stub: Stub<typeof GatewayService>): Promise<ConnectError> {
    const { signal } = this.#controller;
    this.#restartSilence();
    try {
      for await (const { answers } of stub.multiplex(this.#batches(), { signal })) {
        this.hasResponded = true;
        for (const action of this.#awaitingResponse.splice(0)) action();
        for (const { tag, response } of answers) {
          if (!this.#open.get(tag)?.answered(response)) this.#open.delete(tag);
        }
        this.#restartSilence();
        // Lets the watchers' readers empty their buffers before the next message fills them.
        await setImmediate();
      }
      return new ConnectError("the gateway's stream ended", Code.Unavailable);
    } catch (thrown) {
      return fromTransport(signal.aborted ? signal.reason : thrown);
    } finally {
      this.close();
    }
  }

  whenResponded(action: () => void): void {
    if (this.hasResponded) action();
    else this.#awaitingResponse.push(action);
  }

  /** Tells the writer that there may be something to send. */
  wake(): void {
    this.#wake?.();
  }

  unwatch(tag: bigint): void {
    if (!this.#open.delete(tag)) return;
    const unwatch: Outgoing = {
      call: create(CallSchema, { request: { case: "unwatch", value: tag } }),
      bytes: 0,
      sent: () => this.#unwatches.delete(unwatch),
      answered: () => false,
    };
    this.#unwatches.add(unwatch);
    this.wake();
  }

  close(reason?: ConnectError): void {
    this.#controller.abort(reason);
    clearTimeout(this.#silence);
    this.wake();
  }

  async *#batches(): AsyncGenerator<{ calls: Call[]; heartbeats: boolean }> {
    for (;;) {
      // All calls made in this turn of the event loop share a message, and none waits for a timer.
      await setImmediate();
      if (this.#controller.signal.aborted) return;
      const heartbeats = this.#lastTag === 0n;
      const calls = this.#nextBatch();
      if (calls.length > 0) yield { calls, heartbeats };
      else await this.#untilWoken();
    }
  }

  #untilWoken(): Promise<void> {
    return new Promise((resolve) => {
      this.#wake = resolve;
    });
  }

  #nextBatch(): Call[] {
    const calls: Call[] = [];
    let bytes = 0;
    for (const outgoing of this.#waiting()) {
      bytes += outgoing.bytes;
      if (calls.length === BATCH.calls || (calls.length > 0 && bytes > BATCH.bytes)) break;
      const tag = ++this.#lastTag;
      calls.push({ ...outgoing.call, tag });
      this.#open.set(tag, outgoing);
      outgoing.sent(tag, this);
    }
    return calls;
  }

  *#waiting(): Generator<Outgoing> {
    yield* this.#unwatches;
    yield* this.due();
  }

  #restartSilence(): void {
    clearTimeout(this.#silence);
    this.#silence = after(this.session.silenceMs, () => this.close(silenceError(this.session)));
  }
}
