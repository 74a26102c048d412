// One attempt at a watch: the updates that have come for it and are not yet read.
import { Code, ConnectError } from "@connectrpc/connect";
import type { Call } from "../v1.js";
import { errorOf } from "./answers.js";
import type { Outgoing, Response, Stream } from "./stream.js";

/** More than one of the server's messages holds, so a reader that keeps up never comes to it. */
const UNREAD_UPDATES = 2048;

export class Watch implements Outgoing {
  tag?: bigint;
  #unread: Response[] = [];
  #end?: ConnectError | "done";
  #isOpen = false;
  #wake?: () => void;

  constructor(
    readonly call: Call,
    readonly bytes: number,
    /** Takes it off the stream. */
    private readonly leave: (watch: Watch) => void,
  ) {}

  sent(tag: bigint, stream: Stream): void {
    this.tag = tag;
    stream.whenOpen(() => {
      this.#isOpen = true;
      this.#wake?.();
    });
  }

  answered(response: Response): boolean {
    if (response.case === "done" || response.case === "error") {
      this.tag = undefined;
      this.end(response.case === "done" ? "done" : errorOf(response));
    } else if (this.#unread.length >= UNREAD_UPDATES) {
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

  /** Calls `opened` once the watch is on a stream that works. */
  async *updates(opened: () => void): AsyncGenerator<Response, void> {
    while (!this.#isOpen && !this.#end) await this.#change();
    if (this.#isOpen) opened();
    for (;;) {
      const update = this.#unread.shift();
      if (update) yield update;
      else if (this.#end === "done") return;
      else if (this.#end) throw this.#end;
      else await this.#change();
    }
  }

  #change(): Promise<void> {
    return new Promise((resolve) => {
      this.#wake = resolve;
    });
  }
}
