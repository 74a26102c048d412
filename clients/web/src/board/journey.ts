// The way a piece travels in a move, as timed waypoints.
import { type Move, MoveResult } from "snakepit";
import { between, centreOf, distance, type Layout, type Point, spineOf } from "./layout";

const STEP_MS = 150;
const HOP = 26;
/** However long the chain of jumps, the piece arrives within this. */
const LONGEST_MS = 3500;

export interface Waypoint extends Point {
  /** Since the move began. */
  ms: number;
}

export const diceOf = ({ die, dice }: Move): number[] => (dice.length > 0 ? dice : [die]);
export const pipsOf = (move: Move): number => diceOf(move).reduce((sum, die) => sum + die);

/** After these the piece does not walk its roll. */
const UNWALKED = [MoveResult.OVERSHOT, MoveResult.NOT_ENTERED, MoveResult.THIRD_SIX];

/** The cells that the roll alone walks through. A bounce turns round at the last cell. */
export function stepsOf(move: Move, cellCount: number): number[] {
  const steps: number[] = [];
  const pips = UNWALKED.includes(move.result) ? 0 : pipsOf(move);
  for (let pip = 1; pip <= pips; pip++) {
    const cell = move.fromCell + pip;
    if (cell <= cellCount) steps.push(cell);
    else if (move.landedCell < cellCount) {
      steps.push(Math.max(0, 2 * cellCount - cell));
    }
  }
  return steps;
}

export function journeyOf(layout: Layout, move: Move): Waypoint[] {
  const origin = centreOf(layout, move.fromCell);
  let here: Waypoint = { ...origin, ms: 0 };
  const way = [here];
  const to = ({ x, y }: Point, ms: number): void => {
    here = { x, y, ms: here.ms + ms };
    way.push(here);
  };
  const hop = (target: Point, ms: number): void => {
    const top = between(here, target, 0.5);
    to({ x: top.x, y: top.y - HOP }, ms / 2);
    to(target, ms / 2);
  };

  if (UNWALKED.includes(move.result)) {
    for (const shake of [-14, 14, -10, 10, 0]) to({ x: origin.x + shake, y: origin.y }, 80);
  }
  for (const cell of stepsOf(move, layout.cellCount)) hop(centreOf(layout, cell), STEP_MS);
  for (const jump of move.jumps.slice(0, 20)) {
    const end = centreOf(layout, jump.toCell);
    const ms = Math.min(900, 350 + distance(here, end) * 0.7);
    to(here, 140);
    const path = jump.toCell < jump.fromCell ? spineOf(layout, jump.fromCell, jump.toCell) : [end];
    for (const point of path) to(point, ms / path.length);
  }
  const rest = centreOf(layout, move.toCell);
  if (distance(here, rest) > 1) {
    to(here, 160);
    hop(rest, 320);
  }
  const haste = Math.min(1, LONGEST_MS / here.ms);
  return way.map((point) => ({ ...point, ms: point.ms * haste }));
}

/** A bumped piece waits for the mover to arrive, and then flies to the start. */
export function evictionOf(layout: Layout, move: Move): Waypoint[] {
  const ms = journeyOf(layout, move).at(-1)?.ms ?? 0;
  const cell = centreOf(layout, move.toCell);
  return [
    { ...cell, ms: 0 },
    { ...cell, ms },
    { ...centreOf(layout, 0), ms: ms + 500 },
  ];
}
