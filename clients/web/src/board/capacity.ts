// How many pieces a cell holds: where that can be set, where it counts, and how it is said.
import { count } from "../ui/text";
import { type Design, jumpsOf } from "./design";
import type { Jumps, Track } from "./track";

export function capacityFault(
  cellCount: number,
  cell: number,
  capacity: number,
): string | undefined {
  if (cell < 1 || cell >= cellCount)
    return `cell ${cell} has no capacity; use one after the start, 0, and before the finish, ${cellCount}`;
  return capacity < 0 ? `cell ${cell} cannot hold ${capacity} players; use 0 or more` : undefined;
}

/** With no capacity, the cell is like the others again. */
export function withCapacity(
  capacities: Jumps,
  cell: number,
  capacity?: number,
): Record<number, number> {
  const { [cell]: _, ...others } = capacities;
  return capacity === undefined ? others : { ...others, [cell]: capacity };
}

/**
 * The cells on which no move ends, so that a capacity has no effect there. A piece stays where a
 * jump starts only if another jump has brought it, and jumps do not chain.
 */
export function passingCells(track: Track, chainJumps: boolean): Set<number> {
  const jumps = jumpsOf(track);
  const ends = new Set(chainJumps ? [] : jumps.map(([, to]) => to));
  return new Set(jumps.map(([from]) => from).filter((from) => !ends.has(from)));
}

export function roomWords(capacity: number): string {
  return capacity === 0 ? "is closed" : `holds ${count(capacity, "piece")}`;
}

/** What it does to give the cell this capacity. */
export function capacityWords({ track, rules }: Design, cell: number, capacity?: number): string {
  if (capacity === undefined) return `Cell ${cell} is like the others again.`;
  const jump = cell in track.ladders ? "ladder" : cell in track.snakes && "snake";
  if (!jump) return `Cell ${cell} ${roomWords(capacity)}.`;
  return passingCells(track, rules.chainJumps).has(cell)
    ? `A capacity has no effect on cell ${cell}: every piece takes the ${jump} there.`
    : `Cell ${cell} ${roomWords(capacity)}, but a piece that rolls onto it still takes the ${jump}.`;
}
