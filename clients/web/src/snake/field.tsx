// The picture of a game of Snake.
import type { VNode } from "preact";
import { useMemo } from "preact/hooks";
import { FoodEffect, type FoodKind, type SnakeSettings } from "snakepit";
import { CELL, centreOf, Serpent, type SerpentProps } from "./serpent";

/** Draws around the origin. Each kind differs in shape as well as colour. */
export function FoodArt({ kind }: { kind: FoodKind | undefined }): VNode {
  if (kind?.effect === FoodEffect.SHRINK || (kind?.points ?? 0) < 0) {
    return (
      <g class="food poison">
        <path class="flesh" d="M0-17c-20 0-21 22-10 26v8h20V9c11-4 10-26-10-26z" />
        <path
          class="holes"
          d="M-7-7a4.5 4.5 0 1 0 .1 0M7-7a4.5 4.5 0 1 0 .1 0M-4.5 10h2v7h-2zM2.5 10h2v7h-2z"
        />
      </g>
    );
  }
  const golden = (kind?.points ?? 0) > 10;
  return (
    <g class={`food ${golden ? "golden" : "apple"}`}>
      <path class="flesh" d="M0-9c-9-7-18 0-16 11s9 17 16 14c7 3 14-3 16-14S9-16 0-9z" />
      <path class="leaf" d="M0-10c0-7 5-10 11-9-1 6-5 9-11 9z" />
      {golden ? (
        <path class="shine" d="M0-6l2.5 6.5L9 3 2.5 5.5 0 12l-2.5-6.5L-9 3l6.5-2.5z" />
      ) : (
        <ellipse class="shine" cx={-8} cy={-2} rx={2.2} ry={3.6} />
      )}
    </g>
  );
}

function Ground({ settings }: { settings: SnakeSettings }): VNode {
  const { rows, columns, obstacles } = settings;
  let checks = "";
  for (let row = 0; row < rows; row++) {
    for (let column = row % 2; column < columns; column += 2)
      checks += `M${column * CELL} ${row * CELL}h40v40h-40z`;
  }
  const rocks = obstacles
    .map(({ row, column }) => `M${column * CELL + 6} ${row * CELL + 6}h28v28h-28z`)
    .join("");
  return (
    <>
      <path class="checks" d={checks} />
      <path class="rocks" d={rocks} />
    </>
  );
}

export function Field(props: SerpentProps): VNode {
  const { settings, scene } = props;
  const ground = useMemo(() => <Ground settings={settings} />, [settings]);
  const { food } = scene;
  const kind = settings.foodKinds.find(({ name }) => name === food?.kind);
  const spot = food?.cell && centreOf(food.cell);
  const life =
    food?.expiresTick && kind?.lifetimeTicks
      ? (food.expiresTick - scene.tick) / kind.lifetimeTicks
      : 0;
  return (
    <svg
      class={`lawn ${settings.wrap ? "wraps" : ""}`}
      viewBox={`0 0 ${settings.columns * CELL} ${settings.rows * CELL}`}
      role="img"
      aria-label={`A field of ${settings.rows} rows and ${settings.columns} columns`}
    >
      {ground}
      {spot && (
        <g transform={`translate(${spot.x} ${spot.y})`}>
          {life > 0 && (
            <circle
              class="fuse"
              r={24}
              pathLength={1}
              stroke-dasharray={`${life} 1`}
              transform="rotate(-90)"
            />
          )}
          <FoodArt key={`${spot.x} ${spot.y}`} kind={kind} />
        </g>
      )}
      <Serpent {...props} />
    </svg>
  );
}
