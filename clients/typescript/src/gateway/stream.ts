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

/** A call or a watch on its way. */
export interface Outgoing {
  call: Call;
  bytes: number;
  /** It has been put into a batch. */
  sent(tag: bigint, stream: Stream): void;
  /** Returns whether more answers will follow. */
  answered(response: Response): boolean;
}

export class Stream {
  /** Whether the server has sent a message, if only a heartbeat. */
  worked = false;
  readonly #controller = new AbortController();
  /** By tag, what the server still owes an answer. */
  readonly #open = new Map<bigint, Outgoing>();
  readonly #unwatches = new Set<Outgoing>();
  /** Unset once the server's headers have come. */
  #awaitingHeaders?: (() => void)[] = [];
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
    const onHeader = (): void => {
      for (const action of this.#awaitingHeaders ?? []) action();
      this.#awaitingHeaders = undefined;
    };
    try {
      for await (const { answers } of stub.multiplex(this.#batches(), { signal, onHeader })) {
        this.worked = true;
        for (const { tag, response } of answers) {
          if (!this.#open.get(tag)?.answered(response)) this.#open.delete(tag);
        }
        this.#stopListening();
        this.#listen();
        // Watchers that are being read get to empty their buffers.
        await setImmediate();
      }
      return new ConnectError("the gateway's stream ended", Code.Unavailable);
    } catch (thrown) {
      return fromTransport(signal.aborted ? signal.reason : thrown);
    } finally {
      this.close();
    }
  }

  whenOpen(action: () => void): void {
    if (this.#awaitingHeaders) this.#awaitingHeaders.push(action);
    else action();
  }

  /** Something may have become due. */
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
    this.#stopListening();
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
      else await this.#change();
    }
  }

  #change(): Promise<void> {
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
    this.#listen();
    return calls;
  }

  *#waiting(): Generator<Outgoing> {
    yield* this.#unwatches;
    yield* this.due();
  }

  /** An older server sends no heartbeats, and its silence matters only while it owes answers. */
  #listen(): void {
    if (this.#open.size === 0) return;
    this.#silence ??= after(this.session.silenceMs, () => this.close(silenceError(this.session)));
  }

  #stopListening(): void {
    clearTimeout(this.#silence);
    this.#silence = undefined;
  }
}
