// Checks a finished game's rolls against its seed, by the recipe in the contract's Randomness.
// The hashes come from a library, since browsers withhold crypto.subtle over plain HTTP.
import { hmac } from "@noble/hashes/hmac.js";
import { sha256 } from "@noble/hashes/sha2.js";
import { bytesToHex, utf8ToBytes } from "@noble/hashes/utils.js";
import { count } from "../ui/text";

const ROLLS_BETWEEN_PAINTS = 2000;

export interface Verdict {
  fair: boolean;
  text: string;
}

function dieFor(seed: Uint8Array, roll: number): number {
  const digest = hmac(sha256, seed, utf8ToBytes(String(roll)));
  return 1 + Number(new DataView(digest.buffer, digest.byteOffset).getBigUint64(0) % 6n);
}

export async function checkDice(
  commitment: string,
  seed: string,
  dice: readonly number[],
): Promise<Verdict> {
  const key = utf8ToBytes(seed);
  if (bytesToHex(sha256(key)) !== commitment) {
    return { fair: false, text: "The seed is not the one that the server committed to." };
  }
  for (const [index, shown] of dice.entries()) {
    const roll = index + 1;
    const due = dieFor(key, roll);
    if (due !== shown) {
      return { fair: false, text: `Roll ${roll} showed ${shown}, but the seed gives ${due}.` };
    }
    if (roll % ROLLS_BETWEEN_PAINTS === 0) await new Promise((resolve) => setTimeout(resolve));
  }
  return {
    fair: true,
    text: `The dice check out: ${count(dice.length, "roll")}, each as the seed fixed it before the first move.`,
  };
}
