// The whole story of a finished game, for its replay and the check of its dice.
import type { GameEvent, Move, Player } from "snakepit";
import { call } from "../calls";
import { leaverIn } from "./state";

export interface History {
  events: GameEvent[];
  moves: Move[];
  /** By player, how many moves had been made when that player went out. */
  exits: Map<number, number>;
}

export function loadHistory(gameId: string, signal: AbortSignal): Promise<History> {
  return call(async (client) => {
    const history: History = { events: [], moves: [], exits: new Map() };
    for await (const event of client.watch(gameId, { signal })) {
      history.events.push(event);
      if (event.kind.case === "moved") history.moves.push(event.kind.value);
      const leaver = leaverIn(event);
      if (leaver !== undefined) history.exits.set(leaver, history.moves.length);
    }
    return history;
  });
}

/** The players as they stood after the first `made` moves. */
export function playersAt(history: History, players: readonly Player[], made: number): Player[] {
  const positions = new Map<number, number>();
  for (const move of history.moves.slice(0, made)) {
    positions.set(move.playerId, move.toCell);
    for (const bumped of move.bumpedPlayerIds) positions.set(bumped, 0);
  }
  return players.map((player) => ({
    ...player,
    position: positions.get(player.playerId) ?? 0,
    left: (history.exits.get(player.playerId) ?? Number.POSITIVE_INFINITY) <= made,
  }));
}
