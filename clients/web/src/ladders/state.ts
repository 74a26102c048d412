// Follows a game from event to event. The server decides everything; this only keeps score.
import { durationMs, type Timestamp, timestampFromMs, timestampMs } from "@bufbuild/protobuf/wkt";
import {
  type Game,
  type GameEvent,
  GameStatus,
  type Move,
  MoveResult,
  type Player,
} from "snakepit";
import { withCapacity } from "../board/design";

/** In a running game: whether the player still takes turns. */
export const isPlaying = ({ left, place }: Player): boolean => !left && place === 0;

/** A place does not tell, since everybody has one once the game is over. */
export const hasFinished = ({ board }: Game, { position }: Player): boolean =>
  position === board?.cellCount;

function playersAfterMove(players: readonly Player[], move: Move): Player[] {
  const place =
    move.result === MoveResult.FINISHED ? players.filter((it) => it.place > 0).length + 1 : 0;
  return players.map((player) => {
    if (player.playerId === move.playerId) return { ...player, position: move.toCell, place };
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

function endDeadlineAfter(game: Game, { status, time }: GameEvent): Timestamp | undefined {
  const limit = game.rules?.timeLimit;
  if (status !== GameStatus.RUNNING || !limit || !time) return undefined;
  return game.endDeadline ?? timestampFromMs(timestampMs(time) + durationMs(limit));
}

export function afterEvent(game: Game, event: GameEvent): Game {
  const { sequence, status, holderId, turnDeadline, buzzerOpenTime, rounds, outcome, time } = event;
  const now = {
    sequence,
    status,
    holderId,
    turnDeadline,
    buzzerOpenTime,
    rounds,
    endDeadline: endDeadlineAfter(game, event),
    outcome,
    updateTime: time,
  };
  const next = { ...game, ...changesBy(game, event), ...now };
  if (!outcome?.ranking.length) return next;
  const placed = (it: Player): Player => ({
    ...it,
    place: outcome.ranking.indexOf(it.playerId) + 1,
  });
  return { ...next, players: next.players.map(placed) };
}

/** The players whose pieces a move sets in motion. */
export function movedBy(move: Move): number[] {
  return [move.playerId, ...move.bumpedPlayerIds];
}
