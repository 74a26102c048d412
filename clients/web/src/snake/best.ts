// The best score that the visitor has steered to in this browser, which outlives its game.
import { Autopilot, type SnakeGame, type SnakeSettings, SnakeStatus } from "snakepit";
import { readObject } from "../storage";
import { ownInBrowser } from "../visitor";

const kept = ownInBrowser("best");

export function isPiloted(settings: SnakeSettings | undefined): boolean {
  return (settings?.autopilot || Autopilot.NONE) !== Autopilot.NONE;
}

export function bestScore(): { score: number; gameId: string } | undefined {
  const { score, gameId } = readObject(kept);
  return typeof score === "number" ? { score, gameId: String(gameId) } : undefined;
}

export function noteScore({ gameId, status, score, settings }: SnakeGame): void {
  if (status === SnakeStatus.OVER && !isPiloted(settings) && score > (bestScore()?.score ?? 0))
    kept.set(JSON.stringify({ score, gameId }));
}
