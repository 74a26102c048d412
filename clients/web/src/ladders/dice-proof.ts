// Checks a finished game's rolls and lotteries against its seed, by the contract's recipes.
// The hashes come from a library, since browsers withhold crypto.subtle over plain HTTP.
import { hmac } from "@noble/hashes/hmac.js";
import { sha256 } from "@noble/hashes/sha2.js";
import { bytesToHex, utf8ToBytes } from "@noble/hashes/utils.js";
import { count } from "../ui/text";

const DRAWS_BETWEEN_PAINTS = 2000;

export interface Verdict {
  fair: boolean;
  text: string;
}

/** One draw for the dice, under the judge LOTTERY. */
export interface Lottery {
  sequence: number;
  /** Their ids, as the server listed them. */
  contenders: readonly number[];
  winner: number;
  /** Who made each roll from here to the next draw. */
  movers: readonly number[];
}

export interface Lotteries {
  /** Every player's id, in seat order. */
  seats: readonly number[];
  draws: readonly Lottery[];
}

/** The draw for this message, as one of `choices` counted from 0. */
function draw(seed: Uint8Array, message: string, choices: number): number {
  const digest = hmac(sha256, seed, utf8ToBytes(message));
  return Number(new DataView(digest.buffer, digest.byteOffset).getBigUint64(0) % BigInt(choices));
}

/** The contenders' order counts too, or any of them could be put in the winner's place. */
function isDrawn(seed: Uint8Array, seats: readonly number[], lottery: Lottery): boolean {
  const { sequence, contenders, winner, movers } = lottery;
  const inOrder = seats.filter((id) => contenders.includes(id));
  if (inOrder.length === 0 || String(inOrder) !== String(contenders)) return false;
  const due = inOrder[draw(seed, `buzz:${sequence}`, inOrder.length)];
  return [winner, ...movers].every((id) => id === due);
}

async function letPaint(done: number): Promise<void> {
  if (done % DRAWS_BETWEEN_PAINTS === 0) await new Promise((resolve) => setTimeout(resolve));
}

export async function checkDice(
  commitment: string,
  seed: string,
  dice: readonly number[],
  { seats, draws }: Lotteries = { seats: [], draws: [] },
): Promise<Verdict> {
  const key = utf8ToBytes(seed);
  if (bytesToHex(sha256(key)) !== commitment) {
    return { fair: false, text: "The seed is not the one that the server committed to." };
  }
  for (const [index, shown] of dice.entries()) {
    const roll = index + 1;
    const due = 1 + draw(key, String(roll), 6);
    if (due !== shown) {
      return { fair: false, text: `Roll ${roll} showed ${shown}, but the seed gives ${due}.` };
    }
    await letPaint(roll);
  }
  for (const [index, lottery] of draws.entries()) {
    if (!isDrawn(key, seats, lottery)) {
      return {
        fair: false,
        text: `Draw ${index + 1} for the dice did not go to the player whom the seed picks.`,
      };
    }
    await letPaint(index + 1);
  }
  const lots = draws.length > 0 ? ` and ${count(draws.length, "draw")} for the dice` : "";
  return {
    fair: true,
    text: `The dice check out: ${count(dice.length, "roll")}${lots}, each as the seed fixed it before the first move.`,
  };
}
