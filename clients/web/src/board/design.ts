// A board with the rules that belong to it, and the edits that keep it well-formed.
import { create } from "@bufbuild/protobuf";
import { type Game, type Rules, RulesSchema } from "snakepit";
import { listed } from "../ui/text";
import { CLASSIC, type Jumps, pairs, type Track } from "./track";

export const MAX_CELLS = 10_000;
export const MAX_JUMPS = 1000;
export const MAX_SEATS = 256;

export interface Design {
  track: Track;
  rules: Rules;
  capacities: Jumps;
}

export const CLASSIC_DESIGN: Design = {
  track: CLASSIC,
  rules: create(RulesSchema),
  capacities: {},
};

export function designIn({ board, rules, cellCapacities }: Game): Design {
  return {
    track: board ?? CLASSIC,
    rules: rules ?? CLASSIC_DESIGN.rules,
    capacities: cellCapacities,
  };
}

/** The rules that matter to a lone piece, and so to a board's analysis. */
export type Movement = Pick<
  Rules,
  "overshoot" | "chainJumps" | "dice" | "enterOn" | "rollAgainOnSix" | "thirdSix"
>;

export function movementOf(rules: Movement): Movement {
  const { overshoot, chainJumps, dice, enterOn, rollAgainOnSix, thirdSix } = rules;
  return { overshoot, chainJumps, dice, enterOn, rollAgainOnSix, thirdSix };
}

export function facesWords(faces: readonly number[]): string {
  return listed([...new Set(faces)].sort().map(String), "or");
}

export function jumpsOf(track: Track): [from: number, to: number][] {
  return [...pairs(track.ladders), ...pairs(track.snakes)];
}

/** Why no snake or ladder can join these cells, if none can. */
export function jumpFault(cellCount: number, from: number, to: number): string | undefined {
  if (from === cellCount) return `nothing can start on ${from}, the last cell`;
  if (from < 1 || from > cellCount) return `there is no cell ${from} to start on`;
  if (to < 0 || to > cellCount) return `${from} leads to ${to}, which is off the board`;
  return from === to ? `${from} leads to itself` : undefined;
}

function trackOf(cellCount: number, jumps: readonly [number, number][]): Track {
  return {
    cellCount,
    snakes: Object.fromEntries(jumps.filter(([from, to]) => to < from)),
    ladders: Object.fromEntries(jumps.filter(([from, to]) => to > from)),
  };
}

/** Replaces whatever starts on `from`. With no `to`, only removes it. */
export function withJump(design: Design, from: number, to?: number): Design {
  const jumps = jumpsOf(design.track).filter(([start]) => start !== from);
  if (to !== undefined) jumps.push([from, to]);
  return { ...design, track: trackOf(design.track.cellCount, jumps) };
}

/** Drops what no longer fits. */
export function resized(design: Design, cellCount: number): Design {
  const jumps = jumpsOf(design.track).filter(([from, to]) => !jumpFault(cellCount, from, to));
  const capacities = Object.fromEntries(
    pairs(design.capacities).filter(([cell]) => cell < cellCount),
  );
  return { ...design, capacities, track: trackOf(cellCount, jumps) };
}

export function cleared(design: Design): Design {
  return { ...design, capacities: {}, track: trackOf(design.track.cellCount, []) };
}
