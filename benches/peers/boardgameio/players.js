/** @import { Player } from "../table.js" */
import assert from "node:assert/strict";
import { Updates } from "../table.js";
import { game, NAME } from "./game.js";
import { client, multiplayer } from "./library.cjs";

export const PACKAGE = "boardgame.io";

/** @type {(server: string, matchID: string, playerID: string) => Promise<Player>} */
const join = async (server, matchID, playerID) => {
  const lobby = new client.LobbyClient({ server });
  const joined = await lobby.joinMatch(NAME, matchID, { playerID, playerName: playerID });
  const identity = { playerID, credentials: joined.playerCredentials };
  // A connection for each player, and a WebSocket from the start, with no polling first.
  const socketOpts = { forceNew: true, transports: ["websocket"] };
  const transport = multiplayer.SocketIO({ server, socketOpts });
  const match = client.Client({ game, matchID, ...identity, multiplayer: transport, debug: false });

  const updates = new Updates();
  let version = -1;
  let acknowledge = () => {};
  match.subscribe((state) => {
    // It is also called when a player comes or goes.
    if (!state || state._stateID === version) return;
    version = state._stateID;
    updates.add(state.G);
    acknowledge();
  });
  match.start();

  return {
    updates,
    // The next state is the only answer that a move gets.
    call: (name) =>
      new Promise((resolve) => {
        const move = match.moves[name];
        assert(move);
        acknowledge = () => resolve(undefined);
        move();
      }),
    leave: () => {
      match.stop();
      return lobby.leaveMatch(NAME, matchID, identity);
    },
  };
};

/** @type {(url: string) => Promise<[Player, Player]>} */
export const seat = async (server) => {
  const lobby = new client.LobbyClient({ server });
  const { matchID } = await lobby.createMatch(NAME, { numPlayers: 2 });
  return [await join(server, matchID, "0"), await join(server, matchID, "1")];
};
