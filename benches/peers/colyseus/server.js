/** @import { Client, MessageContext } from "@colyseus/core" */
import { Room, Server } from "@colyseus/core";
import { schema, t } from "@colyseus/schema";
import { WebSocketTransport } from "@colyseus/ws-transport";
import { announce } from "../process.js";
import { hold, roll, start } from "../rules.js";

const HOUR_MS = 60 * 60 * 1000;

const Board = schema(
  {
    first: t.uint8(),
    second: t.uint8(),
    holder: t.int8(),
    winner: t.int8(),
    die: t.uint8(),
    turns: t.uint32(),
  },
  "Board",
);

class Buzzer extends Room {
  maxClients = 2;
  // Each move sends its own patch. With no rate at all, a room would tick 60 times a second.
  patchRate = HOUR_MS;
  state = new Board(start());
  messages = {
    hold: this.#move((seat) => hold(this.state, seat)),
    roll: this.#move((seat) => roll(this.state, seat, Math.floor(Math.random() * 6) + 1)),
  };

  /**
   * @param {(seat: number) => boolean} apply
   * @returns {(client: Client, message: unknown, context: MessageContext) => unknown}
   */
  #move(apply) {
    return (client, _message, context) => {
      if (!apply(this.clients.indexOf(client))) return context.reject("not allowed");
      this.broadcastPatch();
      return undefined;
    };
  }
}

const transport = new WebSocketTransport();
const server = new Server({ transport, greet: false });
server.define("buzzer", Buzzer);
await server.listen(0, "127.0.0.1");
announce(transport.server);
