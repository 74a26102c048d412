/** @import { FnContext, Game, LongFormMove } from "boardgame.io" */
/** @import { State } from "../rules.js" */
import { hold, NO_SEAT, roll, start } from "../rules.js";
import { core } from "./library.cjs";

export const NAME = "buzzer";

/**
 * The client does not predict the move, so each state that it shows is the server's.
 * @type {(apply: (context: FnContext<State>, seat: number) => boolean) => LongFormMove<State>}
 */
const onServer = (apply) => ({
  move: (context) => (apply(context, Number(context.playerID)) ? undefined : core.INVALID_MOVE),
  client: false,
});

/** @type {Game<State>} */
export const game = {
  name: NAME,
  setup: start,
  moves: {
    hold: onServer(({ G }, seat) => hold(G, seat)),
    roll: onServer(({ G, random }, seat) => roll(G, seat, random.D6())),
  },
  turn: { activePlayers: core.ActivePlayers.ALL },
  endIf: ({ G }) => G.winner !== NO_SEAT,
  // Undo would copy the state at each move.
  disableUndo: true,
};
