// What there is to see of a game of Snake at one tick, and how a step changes it.
import type { SnakeGame, SnakeStep } from "snakepit";

export type Scene = Pick<
  SnakeGame,
  "tick" | "body" | "direction" | "food" | "score" | "tickInterval"
>;

export function afterStep(game: SnakeGame, step: SnakeStep): SnakeGame {
  return {
    ...game,
    tick: step.tick,
    body: step.head ? [step.head, ...game.body].slice(0, step.length) : game.body,
    direction: step.direction,
    queued: game.queued.slice(1),
    score: step.score,
    food: step.food ?? game.food,
    tickInterval: step.tickInterval ?? game.tickInterval,
  };
}
