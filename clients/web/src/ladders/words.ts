// A game in plain words, for the log, the status line and screen readers.
import { durationMs, timestampMs } from "@bufbuild/protobuf/wkt";
import {
  Bonus,
  BuzzerJudge,
  type DiceHeld,
  EndReason,
  type Game,
  type GameEvent,
  type Jump,
  type Move,
  MoveResult,
  type Outcome,
  type Rules,
} from "snakepit";
import { facesWords, roomWords } from "../board/design";
import { diceOf, pipsOf } from "../board/journey";
import { isolated, listed, ordinal, sentences } from "../ui/text";

/** Namesakes are told apart by their pieces. */
export function nameIn({ players }: Pick<Game, "players">, playerId: number | undefined): string {
  const player = players.find((it) => it.playerId === playerId);
  if (!player) return "A player";
  const { name, piece } = player;
  const isShared = players.some(
    (it) => it.piece !== piece && it.name.toLowerCase() === name.toLowerCase(),
  );
  return isShared ? `${isolated(name)} (${isolated(piece)})` : isolated(name);
}

export const cellWords = (cell: number): string => (cell === 0 ? "the start" : String(cell));

function jumpWords({ fromCell, toCell }: Jump): string {
  const verb = toCell > fromCell ? "climbed the ladder" : "slid down the snake";
  return `${verb} from ${fromCell} to ${cellWords(toCell)}`;
}

/** Why the mover keeps the dice, if they do. */
function bonusWords(rules: Rules | undefined, move: Move): string | undefined {
  const endsTurn = [MoveResult.WON, MoveResult.FINISHED, MoveResult.THIRD_SIX];
  if (!rules || endsTurn.includes(move.result)) return undefined;
  const dice = diceOf(move);
  const alike = dice.every((die) => die === move.die);
  const climbed = move.result === MoveResult.MOVED && move.toCell > move.landedCell;
  const earns = (bonus: Bonus): boolean => rules.rollAgainOn.includes(bonus);
  const cause = [
    rules.rollAgainOnSix && alike && move.die === 6 && (dice.length > 1 ? "sixes" : "six"),
    earns(Bonus.DOUBLES) && alike && dice.length > 1 && "doubles",
    earns(Bonus.LADDER) && climbed && "ladder",
    earns(Bonus.BUMP) && move.bumpedPlayerIds.length > 0 && "bump",
  ].find(Boolean);
  return cause ? `Another roll for the ${cause}!` : undefined;
}

export const moveWords = (game: Game, move: Move): string =>
  sentences(pathWords(game, move), bonusWords(game.rules, move));

function pathWords(game: Game, move: Move): string {
  const last = game.board?.cellCount ?? 0;
  const rolled = `${nameIn(game, move.playerId)} rolled ${diceOf(move).join(" + ")}`;
  const stays = `${rolled} but stays on ${cellWords(move.fromCell)}`;
  const end = move.jumps.at(-1)?.toCell;
  if (move.result === MoveResult.THIRD_SIX) {
    const fate = move.toCell === move.fromCell ? "stays on" : "goes back to";
    return `${rolled} for the third time in a row, and ${fate} ${cellWords(move.toCell)}.`;
  }
  if (move.result === MoveResult.NOT_ENTERED) {
    return `${stays}: it takes a ${facesWords(game.rules?.enterOn ?? [])} to leave.`;
  }
  if (move.result === MoveResult.OVERSHOT) {
    return `${stays}: it takes exactly ${last - move.fromCell} to finish.`;
  }
  if (move.result === MoveResult.BLOCKED) {
    return end === undefined
      ? `${stays}: there is no room on ${move.landedCell}.`
      : `${stays}: ${move.landedCell} leads to ${end}, where there is no room.`;
  }
  const deeds = [rolled];
  if (move.fromCell + pipsOf(move) > last && move.landedCell < last) {
    deeds.push(`bounced back to ${cellWords(move.landedCell)}`);
  } else if (end === undefined) {
    deeds.push(`moved to ${move.toCell}`);
  }
  if (move.jumps.length <= 3) deeds.push(...move.jumps.map(jumpWords));
  else deeds.push(`took ${move.jumps.length} snakes and ladders to ${cellWords(move.toCell)}`);
  const place = game.players.find(({ playerId }) => playerId === move.playerId)?.place;
  if (move.result === MoveResult.FINISHED && place) deeds.push(`finished ${ordinal(place)}`);
  const bumped = move.bumpedPlayerIds.map((id) => nameIn(game, id));
  return `${listed(deeds)}.${bumped.length > 0 ? ` That sends ${listed(bumped)} back to the start.` : ""}`;
}

export function roundWords({ rounds, rules }: Game): string {
  const limit = rules?.roundLimit ?? 0;
  return rounds + 1 === limit ? "Last round" : `Round ${rounds + 1} of ${limit}`;
}

const isOutOfRounds = (rules: Rules | undefined, rounds: number): boolean =>
  rounds > 0 && rounds === rules?.roundLimit;

/** Whether a timer or a limit, and not the host, may have ended the game. */
function mayHaveTimedOut({
  rules,
  previousGameId,
  openSeats,
  rounds,
  createTime,
  updateTime,
}: Game): boolean {
  const ageMs = createTime && updateTime ? timestampMs(updateTime) - timestampMs(createTime) : 0;
  const timer =
    openSeats > 0
      ? rules?.lobbyTimeout
      : [rules?.idleTimeout, rules?.timeLimit].some((limit) => limit && ageMs >= durationMs(limit));
  return Boolean(previousGameId || timer) || isOutOfRounds(rules, rounds);
}

function raceResult(game: Game, { playerId, contenders }: DiceHeld): string {
  const name = nameIn(game, playerId);
  if (contenders.length > 1 && game.rules?.buzzer?.judge === BuzzerJudge.LOTTERY)
    return `${name} won the draw among ${contenders.length} who buzzed.`;
  const times = contenders.map((it) => ({
    id: it.playerId,
    ms: it.reaction ? durationMs(it.reaction) : 0,
  }));
  const won = times.find(({ id }) => id === playerId);
  const [next] = times.filter((time) => time !== won).sort((a, b) => a.ms - b.ms);
  if (!won || !next) return `${name} won the dice.`;
  const margin = next.ms > won.ms ? `${next.ms - won.ms} ms quicker than` : "by a hair from";
  return `${name} won the dice, ${margin} ${nameIn(game, next.id)}.`;
}

export function outcomeWords(game: Game, outcome: Outcome): string {
  switch (outcome.reason) {
    case EndReason.FINISHED:
    case EndReason.PLACED:
    case EndReason.FURTHEST:
      return `${nameIn(game, outcome.winnerId)} wins!`;
    case EndReason.LAST_PLAYER:
      return `${nameIn(game, outcome.winnerId)} wins, as the last one in.`;
    case EndReason.ABANDONED:
      return "The only player is out.";
    case EndReason.CANCELLED:
      return mayHaveTimedOut(game) ? "The game was called off." : "The host ended the game.";
    case EndReason.EVENT_LIMIT:
      return "The game grew too long, and ends without a winner.";
    default:
      return "The game is over.";
  }
}

const AT_A_LIMIT: Partial<Record<EndReason, string>> = {
  [EndReason.FURTHEST]: ", so the leader takes the game.",
  [EndReason.CANCELLED]: ", with everybody at the start.",
};

/**
 * What cut a game short at its last event, where the outcome does not say. That event alone does
 * not tell whether the clock or the host called time, so `byClock` may be unknown.
 */
export function endWords({ rules }: Game, event: GameEvent, byClock?: boolean): string {
  const { kind, rounds, outcome } = event;
  const rest = (outcome && AT_A_LIMIT[outcome.reason]) || ".";
  if (isOutOfRounds(rules, rounds)) return `The last round is over${rest}`;
  if (kind.case === "cancelled" && outcome?.reason === EndReason.PLACED)
    return "The game was stopped early.";
  if (kind.case !== "timeCalled") return "";
  if (byClock === undefined) return `Time was called${rest}`;
  return (byClock ? "Time is up" : "The host called time") + rest;
}

/** Empty for an event that needs no words, or that a later server added. */
export function eventWords(game: Game, { kind }: GameEvent): string {
  switch (kind.case) {
    case "moved":
      return moveWords(game, kind.value);
    case "diceHeld":
      return raceResult(game, kind.value);
    case "joined":
      return `${nameIn(game, kind.value.playerId)} joined.`;
    case "left":
      return `${nameIn(game, kind.value.playerId)} left.`;
    case "startedEarly":
      return game.rules?.lobbyTimeout || game.rules?.playersMayStart
        ? "The game started with seats still open."
        : "The host started the game.";
    case "timedOut":
      return `${nameIn(game, kind.value.playerId)} ran out of time${kind.value.forfeited ? " three times in a row, and is out" : ""}.`;
    case "turnRestarted":
      return "The server was away, so the clock starts again.";
    case "capacityChanged": {
      const { cell, capacity } = kind.value;
      if (capacity === undefined) return `Cell ${cell} is back to its usual room.`;
      return `Cell ${cell} ${roomWords(capacity)}.`;
    }
    default:
      return "";
  }
}
