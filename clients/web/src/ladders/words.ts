// A game in plain words, for the log, the status line and screen readers.
import { durationMs, timestampMs } from "@bufbuild/protobuf/wkt";
import {
  type Buzzer,
  BuzzerJudge,
  type DiceHeld,
  EndReason,
  type Game,
  type GameEvent,
  type Jump,
  type Move,
  MoveResult,
  type Outcome,
  Overshoot,
  type Rules,
  TurnOrder,
  WhenFull,
} from "snakepit";
import { roomWords } from "../board/design";
import { count, isolated, listed, span } from "../ui/text";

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

const place = (cell: number): string => (cell === 0 ? "the start" : String(cell));

function jumpWords({ fromCell, toCell }: Jump): string {
  const verb = toCell > fromCell ? "climbed the ladder" : "slid down the snake";
  return `${verb} from ${fromCell} to ${place(toCell)}`;
}

export function moveWords(game: Game, move: Move): string {
  const last = game.board?.cellCount ?? 0;
  const rolled = `${nameIn(game, move.playerId)} rolled ${move.die}`;
  const stays = `${rolled} but stays on ${place(move.fromCell)}`;
  const end = move.jumps.at(-1)?.toCell;
  if (move.result === MoveResult.OVERSHOT) {
    return `${stays}: it takes exactly ${last - move.fromCell} to finish.`;
  }
  if (move.result === MoveResult.BLOCKED) {
    return end === undefined
      ? `${stays}: there is no room on ${move.landedCell}.`
      : `${stays}: ${move.landedCell} leads to ${end}, where there is no room.`;
  }
  const deeds = [rolled];
  if (move.fromCell + move.die > last && move.landedCell < last) {
    deeds.push(`bounced back to ${place(move.landedCell)}`);
  } else if (end === undefined) {
    deeds.push(`moved to ${move.toCell}`);
  }
  if (move.jumps.length <= 3) deeds.push(...move.jumps.map(jumpWords));
  else deeds.push(`took ${move.jumps.length} snakes and ladders to ${place(move.toCell)}`);
  const bumped = move.bumpedPlayerIds.map((id) => nameIn(game, id));
  return `${listed(deeds)}.${bumped.length > 0 ? ` That sends ${listed(bumped)} back to the start.` : ""}`;
}

/** Whether a timer, and not the host, may have ended the game. */
function mayHaveTimedOut({
  rules,
  previousGameId,
  openSeats,
  createTime,
  updateTime,
}: Game): boolean {
  const ageMs = createTime && updateTime ? timestampMs(updateTime) - timestampMs(createTime) : 0;
  const timer =
    openSeats > 0
      ? rules?.lobbyTimeout
      : rules?.idleTimeout && ageMs >= durationMs(rules.idleTimeout);
  return Boolean(previousGameId || timer);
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

function raceWords(buzzer: Buzzer | undefined): string {
  switch (buzzer?.judge) {
    case BuzzerJudge.FASTEST_REACTION:
      return "The quickest reaction gets the dice, however near or far you are.";
    case BuzzerJudge.LOTTERY:
      return "The dice are drawn by lot among all who buzz in time.";
    default:
      return "Whoever buzzes first gets the dice, every time.";
  }
}

export function rulesWords(rules: Rules, seats: number): string[] {
  const restMs = rules.buzzer?.rest ? durationMs(rules.buzzer.rest) : 0;
  const lockout = restMs > 0 ? rules.buzzer?.falseStartLockout : undefined;
  const lockoutMs = lockout ? durationMs(lockout) : 0;
  const full =
    rules.whenFull === WhenFull.BUMP ? "send them back to the start" : "stay where you were";
  return [
    rules.turnOrder === TurnOrder.ROTATION ? "Players take turns." : raceWords(rules.buzzer),
    restMs > 0 && `The buzzer opens ${span(restMs)} after the dice come free.`,
    lockoutMs > 0 && `Buzz before that, and you wait ${span(lockoutMs)} longer.`,
    rules.turnTimeout && `You have ${span(durationMs(rules.turnTimeout))} to roll.`,
    rules.defaultCapacity < seats &&
      `A cell holds ${count(rules.defaultCapacity, "piece")}. Land on a full one and you ${full}.`,
    rules.overshoot === Overshoot.STAY && "It takes an exact roll to finish.",
    rules.overshoot === Overshoot.BOUNCE && "Roll past the finish and you bounce back.",
    rules.overshoot === Overshoot.WIN && "Any roll that reaches the finish wins.",
    rules.rollAgainOnSix && "A six rolls again.",
    rules.chainJumps && "One snake or ladder can lead into the next.",
    rules.idleTimeout &&
      `If nobody rolls for ${span(durationMs(rules.idleTimeout))}, the game ends.`,
  ].filter((line) => typeof line === "string");
}
