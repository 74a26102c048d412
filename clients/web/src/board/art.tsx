// The picture of a board: tiles, ladders, snakes and numbers. Nothing in it moves.
import type { VNode } from "preact";
import {
  between,
  CELL,
  centreOf,
  distance,
  type Layout,
  type Point,
  polyline,
  spineOf,
} from "./layout";
import { type Jumps, pairs, type Track } from "./track";

const SKINS = 5;

interface JumpProps {
  layout: Layout;
  from: number;
  to: number;
}

/** Half the body's width: a slim neck, a belly, and a pointed tail. */
function girth(t: number): number {
  return 14 * Math.min(1, 0.72 + 1.6 * t) * Math.min(1, 0.1 + 2 * (1 - t)) ** 0.85;
}

/** Faces right, around the origin. */
export function SnakeHead(): VNode {
  return (
    <>
      <path class="tongue" d="M22 0h15l8-6m-8 6 8 6" />
      <path class="skin" d="M-20 0c0-14 9-20 19-19s27 9 27 19S9 18-1 19-20 14-20 0z" />
      {[-10, 10].map((y) => (
        <g key={y}>
          <circle class="eye" cx={3} cy={y} r={7.5} />
          <circle class="pupil" cx={5} cy={y} r={3.8} />
          <circle class="pupil" cx={19} cy={y / 2.8} r={1.3} />
        </g>
      ))}
    </>
  );
}

function Snake({ layout, from, to, skin }: JumpProps & { skin: number }): VNode {
  const spine = spineOf(layout, from, to);
  const mouth = centreOf(layout, from);
  const left: Point[] = [];
  const right: Point[] = [];
  let diamonds = "";
  spine.forEach((point, index) => {
    const next = spine[index + 1];
    if (!next) return;
    const half = girth(index / (spine.length - 1));
    left.push(between(point, next, 0, half));
    right.unshift(between(point, next, 0, -half));
    if (index % 3 === 0 && index > 1) {
      const reach = half / distance(point, next);
      const corners = [
        [-reach, 0],
        [0, half * 0.62],
        [reach, 0],
        [0, -half * 0.62],
      ] as const;
      diamonds += `${polyline(corners.map(([t, aside]) => between(point, next, t, aside)))}z`;
    }
  });
  const body = `${polyline([...left, centreOf(layout, to), ...right])}z`;
  const neck = spine[2] ?? mouth;
  const facing = (Math.atan2(mouth.y - neck.y, mouth.x - neck.x) * 180) / Math.PI;
  return (
    <g class={`snake skin-${skin}`}>
      <path class="shadow" d={body} transform="translate(3 6)" />
      <path class="skin" d={body} />
      <path class="marks" d={diamonds} />
      <g transform={`translate(${mouth.x} ${mouth.y}) rotate(${facing.toFixed(1)})`}>
        <SnakeHead />
      </g>
    </g>
  );
}

function Ladder({ layout, from, to }: JumpProps): VNode {
  const foot = centreOf(layout, from);
  const top = centreOf(layout, to);
  const length = distance(foot, top);
  const overhang = 10 / length;
  const count = Math.min(80, Math.round(length / 32));
  const rails = [-15, 15]
    .map((side) =>
      polyline([between(foot, top, -overhang, side), between(foot, top, 1 + overhang, side)]),
    )
    .join("");
  const rungs = Array.from({ length: count }, (_, rung) =>
    polyline([-15, 15].map((side) => between(foot, top, (rung + 0.5) / count, side))),
  ).join("");
  return (
    <g class="ladder">
      <path class="shadow" d={rails + rungs} transform="translate(3 6)" />
      <path class="edge" d={rails + rungs} />
      <path class="rungs" d={rungs} />
      <path class="rails" d={rails} />
    </g>
  );
}

function tiles(layout: Layout, cells: readonly number[]): string {
  return cells
    .map((cell) => {
      const { x, y } = centreOf(layout, cell);
      return `M${x - 38} ${y - 48}h76q10 0 10 10v76q0 10-10 10h-76q-10 0-10-10v-76q0-10 10-10z`;
    })
    .join("");
}

interface ArtProps {
  layout: Layout;
  track: Track;
  /** By cell; 0 closes it. */
  capacities: Jumps;
  numbered: boolean;
}

export function Art({ layout, track, capacities, numbered }: ArtProps): VNode {
  const cells = Array.from({ length: track.cellCount }, (_, index) => index + 1);
  // The long ones lie underneath, where they hide no short one's head.
  const snakes = pairs(track.snakes)
    .map(([from, to], index) => ({ from, to, skin: index % SKINS }))
    .sort((a, b) => b.from - b.to - (a.from - a.to));
  const ladders = pairs(track.ladders);
  const closed = cells.filter((cell) => capacities[cell] === 0);
  const finish = centreOf(layout, track.cellCount);
  const start = centreOf(layout, 0);
  return (
    <>
      <path
        class="tile odd"
        d={tiles(
          layout,
          cells.filter((cell) => cell % 2 === 1),
        )}
      />
      <path
        class="tile even"
        d={tiles(
          layout,
          cells.filter((cell) => cell % 2 === 0),
        )}
      />
      <path
        class="tile mouth"
        d={tiles(
          layout,
          snakes.map(({ from }) => from),
        )}
      />
      <path
        class="tile foot"
        d={tiles(
          layout,
          ladders.map(([from]) => from),
        )}
      />
      <path class="tile closed" d={tiles(layout, closed)} />
      <path class="tile finish" d={tiles(layout, [track.cellCount])} />
      <rect class="start" x={2} y={start.y - 44} width={layout.width - 4} height={90} rx={12} />
      <text class="start-label" x={layout.width - 24} y={start.y + 13}>
        START
      </text>
      {ladders.map(([from, to]) => (
        <Ladder key={from} layout={layout} from={from} to={to} />
      ))}
      <path
        class="crown"
        d="M-24 30l-6-36 17 13L0-14 13 7 30-6l-6 36z"
        transform={`translate(${finish.x} ${finish.y + 6})`}
      />
      {snakes.map((snake) => (
        <Snake key={snake.from} layout={layout} {...snake} />
      ))}
      {closed.map((cell) => {
        const { x, y } = centreOf(layout, cell);
        return <path key={cell} class="cross" d={`M${x - 16} ${y - 6}l32 32m0-32l-32 32`} />;
      })}
      {numbered && (
        <g class="numbers">
          {cells.map((cell) => {
            const { x, y } = centreOf(layout, cell);
            return (
              <text
                key={cell}
                x={x - CELL * 0.42}
                y={y - CELL * 0.2}
                class={cell === track.cellCount ? "last" : undefined}
              >
                {cell}
              </text>
            );
          })}
        </g>
      )}
    </>
  );
}

/** How many pieces each cell holds. A badge lies over a corner, which a crowd leaves freest. */
export function Badges({ layout, capacities }: Pick<ArtProps, "layout" | "capacities">): VNode {
  return (
    <>
      {pairs(capacities).map(([cell, capacity]) => {
        const { x, y } = centreOf(layout, cell);
        return (
          capacity > 0 && (
            <g key={cell} class="capacity" transform={`translate(${x + 29} ${y - 37})`}>
              <rect x={-23} y={-15} width={46} height={30} rx={15} />
              <text y={8}>{capacity < 100 ? `×${capacity}` : "99+"}</text>
            </g>
          )
        );
      })}
    </>
  );
}
