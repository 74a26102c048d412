// What there is to see of a game of Snake at one tick, and how a tick changes it.
import { create } from "@bufbuild/protobuf";
import { durationFromMs, durationMs } from "@bufbuild/protobuf/wkt";
import {
  Direction,
  FoodEffect,
  type GridCell,
  GridCellSchema,
  type SnakeGame,
  type SnakeSettings,
  type SnakeStep,
} from "snakepit";

export type Scene = Pick<
  SnakeGame,
  "tick" | "body" | "direction" | "food" | "score" | "tickInterval"
>;

export const OPPOSITE: Partial<Record<Direction, Direction>> = {
  [Direction.UP]: Direction.DOWN,
  [Direction.DOWN]: Direction.UP,
  [Direction.LEFT]: Direction.RIGHT,
  [Direction.RIGHT]: Direction.LEFT,
};

export function sameCell(a: GridCell | undefined, b: GridCell | undefined): boolean {
  return a?.row === b?.row && a?.column === b?.column;
}

export function afterStep(game: SnakeGame, step: SnakeStep): SnakeGame {
  return {
    ...game,
    tick: step.tick,
    body: step.head ? [step.head, ...game.body].slice(0, step.length) : game.body,
    direction: step.direction,
    score: step.score,
    food: step.food ?? game.food,
    tickInterval: step.tickInterval ?? game.tickInterval,
  };
}

/** Beyond a wall, its row or its column is -1. */
export function cellAhead(settings: SnakeSettings, from: GridCell, direction: Direction): GridCell {
  const along = (at: number, size: number, back: Direction): number => {
    const next = at - Number(direction === back) + Number(direction === OPPOSITE[back]);
    return settings.wrap ? (next + size) % size : next < size ? next : -1;
  };
  return create(GridCellSchema, {
    row: along(from.row, settings.rows, Direction.UP),
    column: along(from.column, settings.columns, Direction.LEFT),
  });
}

/** The next tick by the rules, unless that would end the game. Only the server knows the next food. */
export function afterGuess(game: SnakeGame, turn: Direction | undefined): SnakeGame | undefined {
  const { settings, body, food, tickInterval } = game;
  const [from] = body;
  if (!settings?.minTickInterval || !tickInterval || !from) return undefined;
  const direction = turn && turn !== OPPOSITE[game.direction] ? turn : game.direction;
  const head = cellAhead(settings, from, direction);
  const isTaken = [...body, ...settings.obstacles].some((cell) => sameCell(cell, head));
  const meal = sameCell(food?.cell, head)
    ? settings.foodKinds.find(({ name }) => name === food?.kind)
    : undefined;
  const length =
    body.length +
    Number(meal?.effect === FoodEffect.GROW) -
    Number(meal?.effect === FoodEffect.SHRINK);
  if (head.row < 0 || head.column < 0 || isTaken || length === 0) return undefined;
  const next = { ...game, tick: game.tick + 1, direction, body: [head, ...body].slice(0, length) };
  const quicker = Math.max(
    durationMs(settings.minTickInterval),
    Math.floor(0.9 * durationMs(tickInterval)),
  );
  return meal ? { ...next, food: undefined, tickInterval: durationFromMs(quicker) } : next;
}
