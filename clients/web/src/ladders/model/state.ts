// Follows a game from event to event. The server decides everything; this only keeps score.
import { durationMs, type Timestamp, timestampFromMs, timestampMs } from "@bufbuild/protobuf/wkt";
import {
  type Game,
  type GameEvent,
  GameStatus,
  type GameSummary,
  type Move,
  MoveResult,
  type Player,
  Refusal,
  TurnOrder,
  WhenAway,
} from "snakepit";
import { withCapacity } from "../../board/capacity";

/** In a running game: whether the player still takes turns. */
export const isPlaying = ({ left, place }: Player): boolean => !left && place === 0;

/** A place does not tell, since everybody has one once the game is over. */
export const hasFinished = ({ board }: Game, { position }: Player): boolean =>
  position === board?.cellCount;

/** Being away matters only for those who still take turns, in a game that goes on. */
export const isAway = ({ status }: Game, player: Player): boolean =>
  player.away && isPlaying(player) && status !== GameStatus.OVER;

/** While every person still playing is away, nobody is skipped or stood in for. */
function isDeserted({ players }: Game): boolean {
  const people = players.filter((it) => isPlaying(it) && !it.bot);
  return people.length > 0 && people.every(({ away }) => away);
}

/** Everybody is away, and neither a turn's timer nor a bot at the buzzer moves the game on. */
export function isPaused(game: Game): boolean {
  const { status, players, rules, turnDeadline } = game;
  const botBuzzes =
    rules?.turnOrder !== TurnOrder.ROTATION && players.some((it) => it.bot && isPlaying(it));
  const goesOn = botBuzzes || turnDeadline || rules?.presence?.whenAway === WhenAway.WAIT;
  return status === GameStatus.RUNNING && isDeserted(game) && !goesOn;
}

/** Whether a stand-in rolls for the player. */
export const isPlayedFor = (game: Game, player: Player): boolean =>
  game.status === GameStatus.RUNNING &&
  game.rules?.presence?.whenAway === WhenAway.STAND_IN &&
  isAway(game, player) &&
  !isDeserted(game);

/**
 * For a quick match or a rematch, whose seats all close at the start. It misses a quick match that
 * ended while it was full and waited for watches, whose snapshot looks like a started game's.
 */
export const endedInLobby = ({ status, openSeats }: Game): boolean =>
  status === GameStatus.OVER && openSeats > 0;

/** For a quick match or a rematch: it still waits, or never started. */
export const isInLobby = (game: Game): boolean =>
  game.status === GameStatus.WAITING || endedInLobby(game);

/** It ended with no winner, and with everybody at the start. */
export const wasUnplayed = ({ outcome, players }: Game | GameSummary): boolean =>
  outcome !== undefined &&
  outcome.winnerId === undefined &&
  players.every(({ position }) => position === 0);

/** The refusal that a quiz has ready for this player's buzz or, if they hold the dice, their roll. */
export function quizRefusal({ rules, question, holderId }: Game, id: number): Refusal | undefined {
  if (!rules?.quiz) return undefined;
  if (!question) return Refusal.NO_QUESTION;
  if (question.wrongPlayerIds.includes(id)) return Refusal.ALREADY_ANSWERED;
  return holderId === id && !question.answered ? Refusal.NOT_JUDGED : undefined;
}

function playersAfterMove(players: readonly Player[], move: Move): Player[] {
  const place =
    move.result === MoveResult.FINISHED ? players.filter((it) => it.place > 0).length + 1 : 0;
  return players.map((player) => {
    if (player.playerId === move.playerId) return { ...player, position: move.toCell, place };
    return move.bumpedPlayerIds.includes(player.playerId) ? { ...player, position: 0 } : player;
  });
}

/** Those whom this event takes out of the game. */
export function leaversIn({ kind }: GameEvent): number[] {
  if (kind.case === "startedEarly") return kind.value.absentPlayerIds;
  const out = kind.case === "left" || (kind.case === "timedOut" && kind.value.forfeited);
  return out ? [kind.value.playerId] : [];
}

function changesBy(game: Game, event: GameEvent): Partial<Game> {
  const { kind } = event;
  const changed = (ids: number[], change: Partial<Player>): Player[] =>
    game.players.map((it) => (ids.includes(it.playerId) ? { ...it, ...change } : it));
  switch (kind.case) {
    case "moved":
      return { players: playersAfterMove(game.players, kind.value), rolls: game.rolls + 1 };
    case "joined":
      return { players: [...game.players, kind.value], openSeats: game.openSeats - 1 };
    case "left":
    case "timedOut": {
      const players = changed(leaversIn(event), { left: true });
      return game.status === GameStatus.WAITING
        ? { players: players.filter(({ left }) => !left), openSeats: game.openSeats + 1 }
        : { players };
    }
    case "startedEarly":
      return {
        players: changed(leaversIn(event), { left: true }),
        openSeats: game.rules?.lateJoin ? game.openSeats : 0,
      };
    case "presenceChanged":
      return { players: changed([kind.value.playerId], { away: kind.value.away }) };
    case "questionAsked":
      return { question: kind.value };
    case "answerJudged": {
      if (!game.question) return {};
      const { playerId, right } = kind.value;
      const wrongPlayerIds = [...game.question.wrongPlayerIds, ...(right ? [] : [playerId])];
      return { question: { ...game.question, answered: right, wrongPlayerIds } };
    }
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
    lobbyDeadline:
      status === GameStatus.WAITING ? (event.lobbyDeadline ?? game.lobbyDeadline) : undefined,
    joinCode: outcome ? "" : game.joinCode,
    outcome,
    updateTime: time,
  };
  const next = { ...game, ...changesBy(game, event), ...now };
  if (event.questionClosed || outcome) next.question = undefined;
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
