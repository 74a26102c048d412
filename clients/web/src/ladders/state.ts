// Follows a game from event to event. The server decides everything; this only keeps score.
import { type Game, type GameEvent, GameStatus, type Move, type Player } from "snakepit";
import { withCapacity } from "../board/design";

function playersAfterMove(players: readonly Player[], move: Move): Player[] {
  return players.map((player) => {
    if (player.playerId === move.playerId) return { ...player, position: move.toCell };
    return move.bumpedPlayerIds.includes(player.playerId) ? { ...player, position: 0 } : player;
  });
}

/** Who this event takes out of the game, if anybody. */
export function leaverIn({ kind }: GameEvent): number | undefined {
  const out = kind.case === "left" || (kind.case === "timedOut" && kind.value.forfeited);
  return out ? kind.value.playerId : undefined;
}

function changesBy(game: Game, event: GameEvent): Partial<Game> {
  const { kind } = event;
  const leaver = leaverIn(event);
  if (leaver !== undefined) {
    return game.status === GameStatus.WAITING
      ? {
          players: game.players.filter((p) => p.playerId !== leaver),
          openSeats: game.openSeats + 1,
        }
      : { players: game.players.map((p) => (p.playerId === leaver ? { ...p, left: true } : p)) };
  }
  switch (kind.case) {
    case "moved":
      return { players: playersAfterMove(game.players, kind.value), rolls: game.rolls + 1 };
    case "joined":
      return { players: [...game.players, kind.value], openSeats: game.openSeats - 1 };
    case "startedEarly":
      return { openSeats: 0 };
    case "capacityChanged": {
      const { cell, capacity } = kind.value;
      return { cellCapacities: withCapacity(game.cellCapacities, cell, capacity) };
    }
    default:
      return {};
  }
}

export function afterEvent(game: Game, event: GameEvent): Game {
  const { sequence, status, holderId, turnDeadline, buzzerOpenTime, outcome, time } = event;
  const now = {
    sequence,
    status,
    holderId,
    turnDeadline,
    buzzerOpenTime,
    outcome,
    updateTime: time,
  };
  return { ...game, ...changesBy(game, event), ...now };
}

/** The players whose pieces a move sets in motion. */
export function movedBy(move: Move): number[] {
  return [move.playerId, ...move.bumpedPlayerIds];
}
