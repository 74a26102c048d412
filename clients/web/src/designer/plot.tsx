// The chance of finishing on each roll, as bars, with the average marked.
import type { VNode } from "preact";
import type { AnalyzeBoardResponse } from "snakepit";

const SIZE = { width: 360, floor: 122, ceiling: 24, margin: 12 };
const MOST_BARS = 110;

/** 1, 2 or 5 times a power of ten, for about five labels. */
function tickFor(range: number): number {
  const power = 10 ** Math.max(0, Math.floor(Math.log10(range / 7)));
  return power * ([1, 2, 5].find((times) => range / (times * power) <= 7) ?? 10);
}

export function Plot({ analysis }: { analysis: AnalyzeBoardResponse }): VNode | null {
  const { finishOnRoll, p95Rolls, medianRolls, expectedRolls } = analysis;
  // The far tail is too thin to see.
  const rolls = Math.min(finishOnRoll.length, Math.ceil((p95Rolls ?? finishOnRoll.length) * 1.35));
  const perBar = Math.ceil(rolls / MOST_BARS);
  const bars = Array.from({ length: rolls && Math.ceil(rolls / perBar) }, (_, bar) => ({
    first: bar * perBar + 1,
    chance: finishOnRoll.slice(bar * perBar, (bar + 1) * perBar).reduce((sum, p) => sum + p, 0),
  }));
  const peak = Math.max(0, ...bars.map(({ chance }) => chance));
  if (peak === 0) return null;

  const { width, floor, ceiling, margin } = SIZE;
  const perRoll = (width - 2 * margin) / (bars.length * perBar);
  const x = (roll: number): number => margin + (roll - 0.5) * perRoll;
  const tick = tickFor(rolls);
  const ticks = Array.from({ length: Math.floor(rolls / tick) }, (_, index) => (index + 1) * tick);
  return (
    <figure class="plot">
      <svg viewBox={`0 0 ${width} ${floor + 20}`} role="img" aria-label="Plot of game lengths">
        {bars.map(({ first, chance }) => {
          const height = (chance / peak) * (floor - ceiling);
          const last = first + perBar - 1;
          return (
            <rect
              key={first}
              class={medianRolls !== undefined && first <= medianRolls ? "early" : "late"}
              x={x(first - 0.5)}
              y={floor - height}
              width={perRoll * perBar * 0.85}
              height={height}
            >
              <title>{`${last > first ? `Rolls ${first} to ${last}` : `Roll ${first}`}: ${(chance * 100).toPrecision(2)}%`}</title>
            </rect>
          );
        })}
        <path class="axis" d={`M${margin} ${floor}H${width - margin}`} />
        {ticks.map((roll) => (
          <text key={roll} x={x(roll)} y={floor + 16}>
            {roll}
          </text>
        ))}
        {expectedRolls !== undefined && expectedRolls <= rolls && (
          <>
            <path class="average" d={`M${x(expectedRolls)} ${ceiling - 6}V${floor}`} />
            <text x={x(expectedRolls)} y={ceiling - 11}>
              average
            </text>
          </>
        )}
      </svg>
      <figcaption class="hint">
        The chance of finishing on each roll.
        {medianRolls !== undefined && " The green bars hold half of all games."}
      </figcaption>
    </figure>
  );
}
