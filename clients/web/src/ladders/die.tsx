// The dice of a roll. The sentence beside them gives the numbers in words.
import type { VNode } from "preact";
import type { Move } from "snakepit";
import { diceOf } from "../board/journey";

/** For each face, its pips on a grid of three by three, in reading order. */
const PIPS = [[], [4], [2, 6], [2, 4, 6], [0, 2, 6, 8], [0, 2, 4, 6, 8], [0, 2, 3, 5, 6, 8]];

function Die({ face }: { face: number }): VNode {
  return (
    <svg class="die" viewBox="0 0 48 48" aria-hidden="true">
      <rect x={2} y={2} width={44} height={44} rx={11} />
      {PIPS[face]?.map((pip) => (
        <circle
          key={pip}
          cx={13.5 + (pip % 3) * 10.5}
          cy={13.5 + Math.floor(pip / 3) * 10.5}
          r={4.2}
        />
      ))}
    </svg>
  );
}

export function Dice({ move }: { move: Move }): VNode {
  return (
    <span class="dice">
      {diceOf(move).map((face, index) => (
        // biome-ignore lint/suspicious/noArrayIndexKey: a roll's dice never change order
        <Die key={index} face={face} />
      ))}
    </span>
  );
}
