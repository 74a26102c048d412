// A reverse proxy in front of the server, with the faults of real ones.
import { once } from "node:events";
import { createServer, type IncomingMessage, request, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";

export class FaultyProxy {
  /** With "body" headers wait for the first byte of theirs, as they do in Firefox and in nginx. */
  headersWith: "nothing" | "body" = "nothing";
  /** While it is set, a stream's body is dropped and its connection stays open. */
  silent = false;
  /** Whether any of the newest stream's body has been passed on. */
  flowing = false;
  private readonly listener = createServer((incoming, outgoing) => this.relay(incoming, outgoing));

  constructor(private readonly target: string) {}

  /** Returns its address. */
  async start(): Promise<string> {
    await once(this.listener.listen(0, "127.0.0.1"), "listening");
    return `http://127.0.0.1:${(this.listener.address() as AddressInfo).port}`;
  }

  stop(): void {
    this.listener.close().closeAllConnections();
  }

  private relay(incoming: IncomingMessage, outgoing: ServerResponse): void {
    const { url: path, method, headers } = incoming;
    const isStream = path?.includes("/Watch");
    if (isStream) this.flowing = false;
    const onward = request(this.target, { path, method, headers, agent: false }, (answer) => {
      outgoing.writeHead(answer.statusCode ?? 502, answer.headers);
      if (this.headersWith === "nothing") outgoing.flushHeaders();
      let dead = false;
      answer.on("data", (chunk) => {
        dead ||= Boolean(isStream) && this.silent;
        if (dead) return;
        outgoing.write(chunk);
        if (isStream) this.flowing = true;
      });
      answer.on("end", () => dead || outgoing.end());
    });
    onward.on("error", () => outgoing.destroy());
    outgoing.on("close", () => onward.destroy());
    incoming.pipe(onward);
  }
}
