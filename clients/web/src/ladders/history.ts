// The whole story of a finished game, for its replay and the check of its dice.
import type { Move, Player } from "../gen/snakepit/v1/game_pb";
import { download, games } from "../net/client";
import { leaverIn } from "./state";

export interface History {
  moves: Move[];
  /** Of each move's event. */
  sequences: number[];
  /** By player, how many moves had been made when that player went out. */
  exits: Map<number, number>;
}

export function loadHistory(gameId: string, signal: AbortSignal): Promise<History> {
  const history: History = { moves: [], sequences: [], exits: new Map() };
  let afterSequence = 0;
  return download(async (options) => {
    for await (const { update } of games.watchGame({ gameId, afterSequence }, options)) {
      if (update.case !== "event") continue;
      const { kind, sequence } = update.value;
      afterSequence = sequence;
      if (kind.case === "moved") {
        history.moves.push(kind.value);
        history.sequences.push(sequence);
      }
      const leaver = leaverIn(update.value);
      if (leaver !== undefined) history.exits.set(leaver, history.moves.length);
    }
    return history;
  }, signal);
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
