// What the tests share: a server for each, a relay that can fail, and games to play.
import { once } from "node:events";
import { type AddressInfo, connect, createServer, type Socket } from "node:net";
import type { TestContext } from "node:test";
import { setTimeout } from "node:timers/promises";
import * as node from "snakepit";
import { type Client, ConnectError, connect as overGrpcWeb, TurnOrder } from "snakepit/browser";
import { Server } from "./server.js";

export const TRANSPORTS: [string, typeof overGrpcWeb][] = [
  ["gRPC", node.connect],
  ["gRPC-Web", overGrpcWeb],
];

/** With the seed "snakepit", by the case "known dice" of clients/conformance/cases/dice.toml. */
export const DICE = [6, 1, 4, 1, 4, 6, 2, 6, 2, 2, 1, 4];

export async function serve(t: TestContext, ...flags: string[]): Promise<Server> {
  const server = new Server(flags);
  t.after(() => server.dispose());
  await server.start();
  return server;
}

/** Player 1 alone, who always has the dice, on a board too long to finish in a test. */
export async function soloGame(client: Client, cellCount = 10_000): Promise<string> {
  const rules = { turnOrder: TurnOrder.ROTATION };
  const request = { playerIds: [1], cellCount, rules, seed: "snakepit" };
  return (await client.games.createGame(request)).gameId;
}

/** A running game that only ticks move. */
export async function snakeGame(client: Client): Promise<string> {
  const settings = { manualClock: true };
  const { gameId } = await client.arcade.createSnakeGame({ settings, seed: "snakepit" });
  await client.arcade.startSnakeGame({ gameId });
  return gameId;
}

export async function collect<T>(items: AsyncIterable<T>): Promise<T[]> {
  const all: T[] = [];
  for await (const item of items) all.push(item);
  return all;
}

export async function failureOf(work: Promise<unknown>): Promise<ConnectError> {
  const outcome = await work.catch((thrown: unknown) => thrown);
  if (outcome instanceof ConnectError) return outcome;
  throw new Error("there was no ConnectError", { cause: outcome });
}

export async function until(condition: () => boolean | Promise<boolean>): Promise<void> {
  while (!(await condition())) await setTimeout(5, undefined, { ref: false });
}

export const upTo = (count: number): number[] => Array.from({ length: count }, (_, at) => at + 1);

/** Stands between a client and the server, as a network does. */
export class Relay {
  url = "";
  /** While it is set, the server's bytes are lost. */
  mute = false;
  readonly #sockets = new Set<Socket>();

  static async to(t: TestContext, server: Server): Promise<Relay> {
    const relay = new Relay();
    const listener = createServer((near) => relay.#join(near, connect(+server.port, "127.0.0.1")));
    await once(listener.listen(0, "127.0.0.1"), "listening");
    relay.url = `http://127.0.0.1:${(listener.address() as AddressInfo).port}`;
    t.after(() => {
      listener.close();
      relay.cut();
    });
    return relay;
  }

  /** Breaks the connections that are open. New ones work. */
  cut(): void {
    for (const socket of this.#sockets) socket.destroy();
    this.#sockets.clear();
    this.mute = false;
  }

  #join(near: Socket, far: Socket): void {
    near.pipe(far);
    far.on("data", (chunk) => this.mute || near.write(chunk));
    far.on("close", () => near.destroy());
    for (const socket of [near, far]) this.#sockets.add(socket.on("error", () => {}));
  }
}
