// A game in plain words, for the log, the status line and screen readers.
import { durationMs } from "@bufbuild/protobuf/wkt";
import {
  Actor,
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
  TurnOrder,
} from "snakepit";
import { capacityWords } from "../../board/capacity";
import { designIn, facesWords } from "../../board/design";
import { diceOf, pipsOf } from "../../board/journey";
import { isolated, listed, ordinal, sentences } from "../../ui/text";
import { endedInLobby, isAway, isPaused, isPlayedFor } from "./state";

/** For a place that marks a bot in its own way. Namesakes are told apart by their pieces. */
export function bareNameIn(
  { players }: Pick<Game, "players">,
  playerId: number | undefined,
): string {
  const player = players.find((it) => it.playerId === playerId);
  if (!player) return "A player";
  const { name, piece } = player;
  const isShared = players.some(
    (it) => it.piece !== piece && it.name.toLowerCase() === name.toLowerCase(),
  );
  return isShared ? `${isolated(name)} (${isolated(piece)})` : isolated(name);
}

export function nameIn(game: Pick<Game, "players">, playerId: number | undefined): string {
  const isBot = game.players.some((it) => it.playerId === playerId && it.bot);
  return bareNameIn(game, playerId) + (isBot ? " (bot)" : "");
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

/** Says so if the server rolled for a person. */
function proxyWords(game: Game, { playerId }: Move, actor: Actor | undefined): string | false {
  const isPerson = game.players.some((it) => it.playerId === playerId && !it.bot);
  if (actor !== Actor.SERVER || !isPerson) return false;
  return game.rules?.quiz ? "Time ran out, so the server threw." : "A stand-in threw the dice.";
}

export const moveWords = (game: Game, move: Move, actor?: Actor): string =>
  sentences(pathWords(game, move), proxyWords(game, move, actor), bonusWords(game.rules, move));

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

/** Whom a running game waits for, as told to the player `myId` or to a spectator. */
export function turnWords(game: Game, myId: number | undefined): string {
  const holder = game.players.find(({ playerId }) => playerId === game.holderId);
  const inTurns = game.rules?.turnOrder === TurnOrder.ROTATION;
  if (holder && holder.playerId === myId) return inTurns ? "Your turn" : "You have the dice";
  if (isPaused(game)) return "Paused: everybody is away";
  if (!holder) return myId === undefined ? "The dice are free" : "Buzz for the dice!";
  const name = nameIn(game, holder.playerId);
  if (isPlayedFor(game, holder)) return `Stand-in for ${name}`;
  if (isAway(game, holder)) return `Waiting for ${name} (away)`;
  if (!inTurns) return `${name} has the dice`;
  return holder.bot ? `${bareNameIn(game, holder.playerId)}'s turn (bot)` : `${name}'s turn`;
}

export function roundWords({ rounds, rules }: Game): string {
  const limit = rules?.roundLimit ?? 0;
  return rounds + 1 === limit ? "Last round" : `Round ${rounds + 1} of ${limit}`;
}

const isOutOfRounds = (rules: Rules | undefined, rounds: number): boolean =>
  rounds > 0 && rounds === rules?.roundLimit;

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

/** `actor` is that of the game's last event, once it is known. */
export function outcomeWords(game: Game, outcome: Outcome, actor?: Actor): string {
  switch (outcome.reason) {
    case EndReason.FINISHED:
    case EndReason.PLACED:
    case EndReason.FURTHEST:
      return `${nameIn(game, outcome.winnerId)} wins!`;
    case EndReason.LAST_PLAYER:
      return `${nameIn(game, outcome.winnerId)} wins, as the last one in.`;
    case EndReason.ABANDONED:
      return game.players.length > 1 ? "Everybody has gone." : "The only player is out.";
    case EndReason.CANCELLED:
      if (game.previousGameId && endedInLobby(game) && actor === Actor.SERVER)
        return "Nobody else came back for the rematch.";
      return actor === Actor.HOST ? "The host ended the game." : "The game was called off.";
    case EndReason.MATCH_AGAIN:
      return "This lobby gave way to another.";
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

/** What cut a game short at its last event, where the outcome does not say. */
export function endWords({ rules }: Game, { kind, rounds, outcome, actor }: GameEvent): string {
  const rest = (outcome && AT_A_LIMIT[outcome.reason]) || ".";
  if (isOutOfRounds(rules, rounds)) return `The last round is over${rest}`;
  if (kind.case === "cancelled" && outcome?.reason === EndReason.PLACED)
    return "The game was stopped early.";
  if (kind.case !== "timeCalled") return "";
  if (actor === Actor.SERVER) return `Time is up${rest}`;
  return (actor === Actor.HOST ? "The host called time" : "Time was called") + rest;
}

/** Why a `left` event took a player out. One that names no actor counts as their own wish. */
export type Exit = "left" | "removed" | "away";

export function exitBy({ requireTokens }: Game, actor: Actor): Exit {
  if (actor === Actor.SERVER) return "away";
  // In a game without tokens, a player's own leave is a trusted caller's too.
  return actor === Actor.HOST || (actor === Actor.TRUSTED && requireTokens) ? "removed" : "left";
}

const EXITS: Record<Exit, string> = {
  left: "left",
  removed: "was removed",
  away: "was away for too long, and is out",
};

function startWords(game: Game, actor: Actor, absent: readonly number[]): string {
  const starter = { [Actor.HOST]: "The host", [Actor.PLAYER]: "A player" }[actor as number];
  return sentences(
    starter ? `${starter} started the game.` : "The game started with those who were there.",
    absent.length > 0 && `${listed(absent.map((id) => nameIn(game, id)))} did not come.`,
  );
}

/** Empty for an event that needs no words, or that a later server added. */
export function eventWords(game: Game, { kind, actor }: GameEvent): string {
  switch (kind.case) {
    case "moved":
      return moveWords(game, kind.value, actor);
    case "diceHeld":
      return raceResult(game, kind.value);
    case "joined":
      return `${nameIn(game, kind.value.playerId)} joined.`;
    case "left":
      return `${nameIn(game, kind.value.playerId)} ${EXITS[exitBy(game, actor)]}.`;
    case "startedEarly":
      return startWords(game, actor, kind.value.absentPlayerIds);
    case "presenceChanged": {
      const name = nameIn(game, kind.value.playerId);
      const beganAway = game.quickMatch || game.rules?.presence?.checkIn;
      return `${name} is ${kind.value.away ? "away" : beganAway ? "here" : "back"}.`;
    }
    case "questionAsked":
      return `Question ${kind.value.number}${kind.value.text ? `: ${isolated(kind.value.text)}` : "."}`;
    case "answerJudged":
      return `${nameIn(game, kind.value.playerId)} is ${kind.value.right ? "right" : "wrong"}.`;
    case "timedOut":
      return `${nameIn(game, kind.value.playerId)} ran out of time${kind.value.forfeited ? " three times in a row, and is out" : ""}.`;
    case "turnRestarted":
      return "The server was away, so the clock starts again.";
    case "capacityChanged":
      return capacityWords(designIn(game), kind.value.cell, kind.value.capacity);
    default:
      return "";
  }
}
