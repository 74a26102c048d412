// The real server, on a free port with a data folder of its own.
import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { createInterface } from "node:readline";
import { type Client, createClient } from "@connectrpc/connect";
import { createGrpcWebTransport } from "@connectrpc/connect-web";
import { ArcadeService } from "../src/gen/snakepit/v1/arcade_service_pb";
import { GameService } from "../src/gen/snakepit/v1/game_service_pb";

const BINARY =
  process.env.SNAKEPIT_BIN ?? resolve(import.meta.dirname, "../../../target/debug/snakepit");

export class Server {
  private readonly data = mkdtempSync(join(tmpdir(), "snakepit-web-"));
  private process?: ChildProcess;
  port = "0";

  constructor(private readonly flags: readonly string[]) {}

  get url(): string {
    return `http://127.0.0.1:${this.port}`;
  }

  get games(): Client<typeof GameService> {
    return createClient(GameService, createGrpcWebTransport({ baseUrl: this.url }));
  }

  get arcade(): Client<typeof ArcadeService> {
    return createClient(ArcadeService, createGrpcWebTransport({ baseUrl: this.url }));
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
      this.port = new URL(line.replace("listening on ", "")).port;
      return;
    }
    throw new Error(`The server did not start: ${log}`);
  }

  async kill(): Promise<void> {
    if (this.process?.kill("SIGKILL")) await once(this.process, "exit");
  }

  async dispose(): Promise<void> {
    await this.kill();
    rmSync(this.data, { recursive: true, force: true });
  }
}
