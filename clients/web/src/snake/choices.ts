// The choices that the page offers for Snake, and the settings that they stand for.
import { create } from "@bufbuild/protobuf";
import { durationFromMs } from "@bufbuild/protobuf/wkt";
import { Autopilot, FoodEffect, type SnakeSettings, SnakeSettingsSchema } from "snakepit";

/** All even and small enough for the autopilot that fills the board. */
export const SIZES = [
  [12, "Small"],
  [16, "Medium"],
  [24, "Large"],
] as const;
export const SPEEDS = [
  [280, "Gentle"],
  [190, "Brisk"],
  [120, "Wild"],
] as const;
export const MAZES = [
  ["none", "None"],
  ["pillars", "Pillars"],
  ["corners", "Corners"],
  ["lanes", "Lanes"],
] as const;
export const PILOTS = [
  [Autopilot.NONE, "You"],
  [Autopilot.SHORTEST_PATH, "Greedy bot"],
  [Autopilot.FILL_BOARD, "Perfect bot"],
] as const;

type Maze = (typeof MAZES)[number][0];

export interface Choices {
  size: number;
  tickMs: number;
  maze: Maze;
  pilot: Autopilot;
  wrap: boolean;
  golden: boolean;
  poison: boolean;
}

/** Whatever is missing or unknown gets its default. */
export function choicesFrom(saved: Record<string, unknown>): Choices {
  const pick = <T>(options: readonly (readonly [T, string])[], value: unknown, usual: T): T =>
    options.find(([offered]) => offered === value)?.[0] ?? usual;
  return {
    size: pick<number>(SIZES, saved.size, 16),
    tickMs: pick<number>(SPEEDS, saved.tickMs, 190),
    maze: pick<Maze>(MAZES, saved.maze, "none"),
    pilot: pick<Autopilot>(PILOTS, saved.pilot, Autopilot.NONE),
    wrap: saved.wrap === true,
    golden: saved.golden !== false,
    poison: saved.poison === true,
  };
}

/** Each leaves the middle row, where the snake starts, clear, and walls nothing off. */
function isWall(maze: Maze, size: number, row: number, column: number): boolean {
  const quarter = size / 4;
  // Distances from the nearest edges, which makes every maze symmetric.
  const down = Math.min(row, size - 1 - row);
  const across = Math.min(column, size - 1 - column);
  const onPillar = (inset: number): boolean => inset === quarter - 1 || inset === quarter;
  switch (maze) {
    case "none":
      return false;
    case "pillars":
      return onPillar(down) && onPillar(across);
    case "corners":
      return Math.min(down, across) === 2 && Math.max(down, across) < size / 2 - 1 - size / 16;
    case "lanes":
      return (
        down % 3 === 2 &&
        down < size / 2 - 1 &&
        (down % 2 === 0 ? across >= 2 : across < size / 2 - 2)
      );
  }
}

export function settingsFor(choices: Choices): SnakeSettings {
  const { size, pilot, wrap } = choices;
  // That autopilot takes no obstacles, and no food but plain apples.
  const plain = pilot === Autopilot.FILL_BOARD;
  const cells = Array.from({ length: size * size }, (_, at) => ({
    row: Math.floor(at / size),
    column: at % size,
  }));
  const golden = { name: "golden apple", points: 50, weight: 2, lifetimeTicks: size * 2 };
  const poison = {
    name: "poison",
    points: -20,
    weight: 2,
    effect: FoodEffect.SHRINK,
    lifetimeTicks: size,
  };
  const tickMs =
    pilot === Autopilot.NONE ? choices.tickMs : Math.round(choices.tickMs / (plain ? 6 : 2));
  return create(SnakeSettingsSchema, {
    rows: size,
    columns: size,
    start: { row: size / 2, column: size / 4 },
    wrap,
    obstacles: plain
      ? []
      : cells.filter(({ row, column }) => isWall(choices.maze, size, row, column)),
    foodKinds: [
      { name: "apple", points: 10, weight: 8 },
      ...(choices.golden && !plain ? [golden] : []),
      ...(choices.poison && !plain ? [poison] : []),
    ],
    tickInterval: durationFromMs(tickMs),
    minTickInterval: durationFromMs(Math.round(tickMs * 0.6)),
    autopilot: pilot,
  });
}
