/** @import { Room } from "@colyseus/sdk" */
/** @import { Player } from "../table.js" */
import { Client } from "@colyseus/sdk";
import { Updates } from "../table.js";

export const PACKAGE = "@colyseus/core";

/** @type {(room: Room) => Player} */
const playerIn = (room) => {
  const updates = new Updates();
  room.onStateChange((state) => updates.add(state));
  return { updates, call: (move) => room.request(move), leave: () => room.leave() };
};

/** @type {(url: string) => Promise<[Player, Player]>} */
export const seat = async (url) => {
  const client = new Client(url);
  const room = await client.create("buzzer");
  return [playerIn(room), playerIn(await client.joinById(room.roomId))];
};
