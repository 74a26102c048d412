// A TCP relay that holds every byte back, as a long way to the server does.
import { once } from "node:events";
import { type AddressInfo, connect, createServer, type Socket } from "node:net";

export class SlowLine {
  private readonly sockets = new Set<Socket>();
  private readonly listener = createServer({ noDelay: true }, (near) => {
    const far = connect({ port: this.target, host: "127.0.0.1", noDelay: true });
    this.relay(near, far);
    this.relay(far, near);
  });

  constructor(
    private readonly target: number,
    /** For each piece, one way. */
    private readonly delayMs: () => number,
  ) {}

  /** Returns its address. */
  async start(): Promise<string> {
    await once(this.listener.listen(0, "127.0.0.1"), "listening");
    return `http://127.0.0.1:${(this.listener.address() as AddressInfo).port}`;
  }

  stop(): void {
    this.listener.close();
    for (const socket of this.sockets) socket.destroy();
  }

  private relay(from: Socket, to: Socket): void {
    this.sockets.add(from);
    let inOrder: Promise<unknown> = Promise.resolve();
    const later = (deliver: () => void): void => {
      const delay = new Promise((resolve) => setTimeout(resolve, this.delayMs()));
      inOrder = Promise.all([inOrder, delay]).then(deliver);
    };
    from.on("data", (piece) => later(() => to.write(piece)));
    from.on("close", () => later(() => to.destroy()));
    from.on("error", () => {});
  }
}
