// A player's piece. Its shape, its colour and its letter each tell it from the others.
import type { VNode } from "preact";

const SHAPES = [
  "M0-33a33 33 0 1 0 0 66 33 33 0 0 0 0-66z",
  "M-20-30h40q10 0 10 10v40q0 10-10 10h-40q-10 0-10-10v-40q0-10 10-10z",
  "M-6-37q6-6 12 0L37-6q6 6 0 12L6 37q-6 6-12 0L-37 6q-6-6 0-12z",
  "M-7-37q7-11 14 0L39 19q5 11-7 11h-64q-12 0-7-11z",
  "M0-37 32-18v36L0 37-32 18v-36z",
  "M0-41 14-21 39-14 24 7 25 33 0 25-25 33-24 7-39-14-14-21z",
  "M0-23c12-20 39-11 36 12C34 8 14 24 0 36-14 24-34 8-36-11c-3-23 24-32 36-12z",
  "M-18-18a18 18 0 1 1 36 0 18 18 0 1 1 0 36 18 18 0 1 1-36 0 18 18 0 1 1 0-36z",
];

export interface Look {
  /** A player keeps it in a rematch, whatever the order of the seats. */
  playerId: number;
  piece: string;
}

/** Drawn around the origin, within one cell. */
export function Token({ playerId, piece }: Look): VNode {
  const number = (playerId - 1) >>> 0;
  const shape = SHAPES[number % SHAPES.length];
  // Each time the shapes run out the colours shift by one, which gives 64 different pieces.
  const colour = (number + Math.floor(number / SHAPES.length)) % SHAPES.length;
  const long = Array.from(piece).length > 1 && !/^\p{Extended_Pictographic}|^\p{RI}/u.test(piece);
  const text = long ? Array.from(piece).slice(0, 2).join("") : firstGlyph(piece);
  return (
    <g class={`token colour-${colour}`}>
      <path class="under" d={shape} transform="translate(0 5)" />
      <path class="face" d={shape} />
      <text y={long ? 10 : 13} font-size={long ? 28 : 38}>
        {text}
      </text>
    </g>
  );
}

/** What a reader takes for the first character, which may be several code points. */
export function firstGlyph(text: string): string {
  return text.match(/^(\p{RI}{2}|.(\p{M}|\p{EMod}|\u200d.)*)/u)?.[0] ?? "";
}

/** A token beside a name. */
export function Badge({ playerId, piece }: Look): VNode {
  return (
    <svg class="badge" viewBox="-48 -48 96 96" aria-hidden="true">
      <Token playerId={playerId} piece={piece} />
    </svg>
  );
}
