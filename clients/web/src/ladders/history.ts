// The whole story of a finished game, for its replay and the check of its dice.
import type { DiceHeld, Move, Player } from "../gen/snakepit/v1/game_pb";
import { download, games } from "../net/client";
import type { Lottery } from "./dice-proof";
import { leaverIn } from "./state";

export interface History {
  moves: Move[];
  /** Of each move's event. */
  sequences: number[];
  /** Who got the dice, by the event's sequence. */
  holds: Map<number, DiceHeld>;
  /** By player, how many moves had been made when that player went out. */
  exits: Map<number, number>;
}

export function loadHistory(gameId: string, signal: AbortSignal): Promise<History> {
  const history: History = { moves: [], sequences: [], holds: new Map(), exits: new Map() };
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
      if (kind.case === "diceHeld") history.holds.set(sequence, kind.value);
      const leaver = leaverIn(update.value);
      if (leaver !== undefined) history.exits.set(leaver, history.moves.length);
    }
    return history;
  }, signal);
}

/** The draws of a game with a lottery. Rolls before the first one count as a draw among nobody. */
export function lotteriesIn({ moves, sequences, holds }: History): Lottery[] {
  const events = [...holds, ...moves.map((move, at) => [sequences[at] ?? 0, move] as const)];
  const draws: (Lottery & { movers: number[] })[] = [];
  for (const [sequence, event] of events.sort(([a], [b]) => a - b)) {
    const isDraw = "contenders" in event;
    if (isDraw || draws.length === 0) {
      const contenders = isDraw ? event.contenders.map(({ playerId }) => playerId) : [];
      draws.push({ sequence, contenders, winner: event.playerId, movers: [] });
    } else {
      draws.at(-1)?.movers.push(event.playerId);
    }
  }
  return draws;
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
