// How long a table's game takes, estimated from the exact lengths of a lone player's games.
// Each piece is taken to get an equal share of the rolls, and never to be blocked or bumped.
import { Bonus, TurnOrder } from "snakepit";
import { pairs, type Track } from "../board/track";
import type { Choices } from "./choices";

/** Guesses: a person watches the last move and rolls, and a race for the dice comes on top. */
const PACE_MS = { person: 3000, race: 2000 };

export interface Plan {
  track: Track;
  choices: Choices;
  seats: number;
  bots: number;
}

/** The chance that `least` or more of `players` have finished, if each has with chance `each`. */
function chanceOfAtLeast(least: number, players: number, each: number): number {
  if (each >= 1) return 1;
  // In logarithms, since the first terms underflow at a large table.
  let [logTerm, fewer] = [players * Math.log1p(-each), 0];
  for (let done = 0; done < least; done++) {
    fewer += Math.exp(logTerm);
    logTerm += Math.log(((players - done) / (done + 1)) * (each / (1 - each)));
  }
  return 1 - fewer;
}

function rollsPerTurn({ track, choices }: Plan): number {
  const { dice, rollAgainOn, rollAgainOnSix } = choices;
  const sixes = rollAgainOnSix ? 6 ** -dice : 0;
  const alike = rollAgainOn.includes(Bonus.DOUBLES) ? 6 ** (1 - dice) : sixes;
  const ladders = rollAgainOn.includes(Bonus.LADDER) ? pairs(track.ladders).length : 0;
  return 1 / ((1 - alike) * (1 - ladders / track.cellCount));
}

/**
 * The number of rolls, by everybody together, within which `share` of the games end. Infinity if
 * that is past the end of `finishOnRoll`.
 */
export function rollsWithin(share: number, finishOnRoll: readonly number[], plan: Plan): number {
  const { seats, choices } = plan;
  const places = Math.max(1, Math.min(choices.places, seats - 1));
  const limit = choices.roundLimit * rollsPerTurn(plan) || Number.POSITIVE_INFINITY;
  let [rolls, finished] = [0, 0];
  for (const [made, chance] of finishOnRoll.entries()) {
    if (made >= limit) return rolls;
    rolls += Math.max(seats - places + 1, seats * (1 - finished));
    finished += chance;
    if (chanceOfAtLeast(places, seats, finished) >= share) return rolls;
  }
  return rolls + (limit - finishOnRoll.length) * (seats - places + 1);
}

export function msPerRoll({ choices, seats, bots }: Plan): number {
  const race = choices.turnOrder === TurnOrder.BUZZER ? PACE_MS.race : 0;
  return race + (bots * choices.botDelayMs + (seats - bots) * PACE_MS.person) / seats;
}

export function msWithin(share: number, finishOnRoll: readonly number[], plan: Plan): number {
  const limitMs = plan.choices.timeLimitMs || Number.POSITIVE_INFINITY;
  return Math.min(limitMs, rollsWithin(share, finishOnRoll, plan) * msPerRoll(plan));
}
