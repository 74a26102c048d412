// The real server, on a free port with a data folder of its own.
import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { createInterface } from "node:readline";
import { type Client, type ConnectOptions, connect } from "snakepit";

const BINARY = process.env.SNAKEPIT_BIN ?? resolve("../../target/debug/snakepit");

export class Server {
  private readonly data = mkdtempSync(join(tmpdir(), "snakepit-"));
  private process?: ChildProcess;
  private readonly clients: Client[] = [];
  url = "http://127.0.0.1:0";

  constructor(
    private readonly flags: readonly string[],
    /** For every client, such as whom to trust. */
    private readonly options: ConnectOptions = {},
  ) {}

  get port(): string {
    return new URL(this.url).port;
  }

  get games(): Client["games"] {
    return (this.clients[0] ?? this.connect()).games;
  }

  get arcade(): Client["arcade"] {
    return (this.clients[0] ?? this.connect()).arcade;
  }

  /** The client is closed with the server. */
  connect(options?: ConnectOptions, address = this.url): Client {
    const client = connect(address, { ...this.options, ...options });
    this.clients.push(client);
    return client;
  }

  /** After a kill, it comes back on the same port with the same data. */
  async start(): Promise<void> {
    const args = [
      "serve",
      "--listen",
      `127.0.0.1:${this.port}`,
      "--data",
      this.data,
      ...this.flags,
    ];
    const child = spawn(BINARY, args);
    this.process = child;
    let log = "";
    child.stderr.on("data", (chunk) => {
      log += chunk;
    });
    await once(child, "spawn");
    for await (const line of createInterface(child.stdout)) {
      this.url = line.replace("listening on ", "");
      return;
    }
    throw new Error(`The server did not start: ${log}`);
  }

  async kill(): Promise<void> {
    if (this.process?.kill("SIGKILL")) await once(this.process, "exit");
  }

  async dispose(): Promise<void> {
    for (const client of this.clients) client.close();
    await this.kill();
    rmSync(this.data, { recursive: true, force: true });
  }
}
