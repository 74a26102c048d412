// Named sets of house rules. They leave the board, the seats, the bots and the roll's timer alone.
import { Bonus, Overshoot, ThirdSix, TurnOrder } from "snakepit";
import { validMix } from "../board/mix";
import { type Choices, choicesFrom } from "./choices";

export interface Preset {
  name: string;
  hint: string;
  /** What differs from a game with no choice made. */
  rules: Partial<Choices>;
}

export const PRESETS: readonly Preset[] = [
  {
    name: "Classic",
    hint: "Buzz for one die. The first to land exactly on the finish wins.",
    rules: {},
  },
  {
    name: "Quick",
    hint: "Two dice, no exact finish, and after 5 minutes the leader wins.",
    rules: {
      dice: 2,
      overshoot: Overshoot.WIN,
      rollAgainOn: [Bonus.DOUBLES],
      timeLimitMs: 300_000,
    },
  },
  {
    name: "Family",
    hint: "Take turns, a six rolls again, and play on for second and third.",
    rules: {
      turnOrder: TurnOrder.ROTATION,
      drawFirstTurn: true,
      rollAgainOnSix: true,
      thirdSix: ThirdSix.STAY,
      places: 3,
    },
  },
];

export function withPreset({ judge, timeoutMs, botDelayMs }: Choices, preset: Preset): Choices {
  return { ...choicesFrom(undefined), ...preset.rules, judge, timeoutMs, botDelayMs };
}

export function presetOf(choices: Choices): Preset | undefined {
  const chosen = Object.entries(validMix(choices));
  return PRESETS.find((preset) => {
    const values = new Map(Object.entries(withPreset(choices, preset)));
    return chosen.every(([key, value]) => String(value) === String(values.get(key)));
  });
}
