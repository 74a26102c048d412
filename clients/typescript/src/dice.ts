// Checks a finished game's rolls and lotteries against the commitment made at its creation.
// The hashes come from a library, since browsers withhold crypto.subtle over plain HTTP.
import { hmac } from "@noble/hashes/hmac.js";
import { sha256 } from "@noble/hashes/sha2.js";
import { bytesToHex, utf8ToBytes } from "@noble/hashes/utils.js";
import {
  BuzzerJudge,
  type DiceHeld,
  EndReason,
  type Game,
  type GameEvent,
  type Move,
  MoveResult,
  type Outcome,
} from "./gen/snakepit/v1/game_pb.js";

/** A game may have a million events, and a page must paint meanwhile. */
const EVENTS_BETWEEN_BREAKS = 4000;

/** The history does not prove its dice: it is unfinished, incomplete or altered. */
export class UnprovenError extends Error {
  override readonly name = "UnprovenError";
}

/** What a history that passed has shown. */
export interface DiceProof {
  rolls: number;
  /** Lotteries for the dice. */
  draws: number;
  /** It binds the server only if it is the one that you saw before the game ended. */
  commitment: string;
  /** The creator supplied the seed, and so could know every roll. */
  chosenByCreator: boolean;
}

function demand(condition: unknown, otherwise: string): asserts condition {
  if (!condition) throw new UnprovenError(otherwise);
}

/** The draw for this message, as one of `choices` counted from 0. */
function draw(seed: Uint8Array, message: string, choices: number): number {
  const digest = hmac(sha256, seed, utf8ToBytes(message));
  return Number(new DataView(digest.buffer, digest.byteOffset).getBigUint64(0) % BigInt(choices));
}

/** The contenders' order counts too, or any of them could be put in the winner's place. */
function isDrawn(seed: Uint8Array, seats: number[], sequence: number, held: DiceHeld): boolean {
  const contenders = held.contenders.map(({ playerId }) => playerId);
  const inOrder = seats.filter((id) => contenders.includes(id));
  if (inOrder.length === 0 || String(inOrder) !== String(contenders)) return false;
  return held.playerId === inOrder[draw(seed, `buzz:${sequence}`, inOrder.length)];
}

function endsOf(history: readonly GameEvent[]): { game: Game; outcome: Outcome } {
  const [first, last] = [history[0]?.kind, history.at(-1)];
  demand(first?.case === "created", "the history does not start with the game's creation");
  for (const [index, { sequence, outcome }] of history.entries()) {
    demand(sequence === index + 1, `event ${sequence} stands where event ${index + 1} belongs`);
    const isLast = sequence === history.length;
    demand(isLast || !outcome, `the history goes on after the game's end at event ${sequence}`);
  }
  demand(last?.outcome, "the history stops before the game's end");
  return { game: first.value, outcome: last.outcome };
}

/** Without this, a history could leave out its last roll, or end on one that did not win. */
function checkEnding(game: Game, outcome: Outcome, history: readonly GameEvent[]): void {
  const wins = (event: GameEvent | undefined): Move | undefined =>
    event?.kind.case === "moved" && event.kind.value.result === MoveResult.WON
      ? event.kind.value
      : undefined;
  const finished = outcome.reason === EndReason.FINISHED;
  const early = history.find((event) => wins(event) && !(finished && event.outcome));
  demand(!early, `event ${early?.sequence} is a winning roll that does not finish the game`);
  if (!finished) return;
  const move = wins(history.at(-1));
  demand(move, "the history lacks the winning roll");
  demand(move.playerId === outcome.winnerId, "the winning roll is not the winner's");
  demand(move.toCell === game.board?.cellCount, "the winning roll does not end on the last cell");
}

/**
 * Checks a game's events, from the first to the last: every die, and under a lottery every draw for
 * the dice. Give the `commitment` that you saw during the game, if the history was fetched later.
 *
 * @throws UnprovenError, whose message names the first fault.
 */
export async function verifyDice(
  history: readonly GameEvent[],
  seen: { commitment?: string } = {},
): Promise<DiceProof> {
  const { game, outcome } = endsOf(history);
  checkEnding(game, outcome, history);
  const { commitment = "", chosenByCreator = false } = game.randomness ?? {};
  demand(outcome.seed, "the game's end reveals no seed");
  const seed = utf8ToBytes(outcome.seed);
  demand(
    bytesToHex(sha256(seed)) === commitment && commitment === (seen.commitment ?? commitment),
    "the seed is not the one that the server committed to",
  );

  const byLot = game.rules?.buzzer?.judge === BuzzerJudge.LOTTERY;
  let seats = game.players.map(({ playerId }) => playerId);
  let [rolls, draws] = [0, 0];
  let winner: number | undefined;
  for (const { sequence, kind } of history) {
    if (kind.case === "joined") seats.push(kind.value.playerId);
    if (kind.case === "left" || (kind.case === "timedOut" && kind.value.forfeited))
      seats = seats.filter((id) => id !== kind.value.playerId);
    if (kind.case === "diceHeld" && byLot) {
      draws++;
      winner = kind.value.playerId;
      demand(
        isDrawn(seed, seats, sequence, kind.value),
        `draw ${draws} for the dice did not go to the player whom the seed picks`,
      );
    }
    if (kind.case === "moved") {
      const { die, playerId } = kind.value;
      const due = 1 + draw(seed, String(++rolls), 6);
      demand(die === due, `roll ${rolls} showed ${die}, but the seed gives ${due}`);
      demand(
        !byLot || playerId === winner,
        `roll ${rolls} is by a player who did not win the draw`,
      );
      if (die !== 6 || !game.rules?.rollAgainOnSix) winner = undefined;
    }
    if (sequence % EVENTS_BETWEEN_BREAKS === 0) await new Promise((resolve) => setTimeout(resolve));
  }
  return { rolls, draws, commitment, chosenByCreator };
}
