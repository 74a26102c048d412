// One attempt at a watch: the updates that have come for it and are not yet read.
import { Code, ConnectError } from "@connectrpc/connect";
import type { Call } from "../v1.js";
import { errorOf } from "./answers.js";
import type { Outgoing, Response, Stream } from "./stream.js";

/** More updates than fit in one of the server's messages, so only a slow reader has this many. */
const MAX_UNREAD_UPDATES = 2048;

export class Watch implements Outgoing {
  tag?: bigint;
  #unread: Response[] = [];
  #end?: ConnectError | "done";
  #isReached = false;
  #wake?: () => void;

  constructor(
    readonly call: Call,
    readonly bytes: number,
    /** Takes this watch off the stream. */
    private readonly leave: (watch: Watch) => void,
  ) {}

  sent(tag: bigint, stream: Stream): void {
    this.tag = tag;
    stream.whenResponded(() => {
      this.#isReached = true;
      this.#wake?.();
    });
  }

  answered(response: Response): boolean {
    if (response.case === "done" || response.case === "error") {
      this.tag = undefined;
      this.end(response.case === "done" ? "done" : errorOf(response));
    } else if (this.#unread.length >= MAX_UNREAD_UPDATES) {
      // Its watcher reads what is here, and then resumes as it does after any break.
      this.end(new ConnectError("the watcher fell behind its game", Code.Unavailable));
    } else if (response.case === this.call.request.case) {
      this.#unread.push(response);
      this.#wake?.();
    }
    return !this.#end;
  }

  end(end: ConnectError | "done"): void {
    if (this.#end) return;
    this.#end = end;
    this.leave(this);
    this.#wake?.();
  }

  /** Calls `onReached` once the watch is on a stream that has had a response. */
  async *updates(onReached: () => void): AsyncGenerator<Response, void> {
    while (!this.#isReached && !this.#end) await this.#untilWoken();
    if (this.#isReached) onReached();
    for (;;) {
      const update = this.#unread.shift();
      if (update) yield update;
      else if (this.#end === "done") return;
      else if (this.#end) throw this.#end;
      else await this.#untilWoken();
    }
  }

  #untilWoken(): Promise<void> {
    return new Promise((resolve) => {
      this.#wake = resolve;
    });
  }
}
