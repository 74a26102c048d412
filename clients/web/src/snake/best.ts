// The best score that this browser's player has steered to, which outlives its game.
import { Autopilot, type SnakeGame, type SnakeSettings, SnakeStatus } from "snakepit";
import { inBrowser, readObject } from "../storage";

const kept = inBrowser("best");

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
