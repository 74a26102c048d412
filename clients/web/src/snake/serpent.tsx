// The snake itself on the field, and the way that it will go after a pause.
import { durationMs } from "@bufbuild/protobuf/wkt";
import type { VNode } from "preact";
import { useLayoutEffect, useState } from "preact/hooks";
import { Direction, type GridCell, type SnakeSettings } from "snakepit";
import { SnakeHead } from "../board/art";
import { between, distance, type Point } from "../board/layout";
import { prefersStillness } from "../ui/motion";
import { Glide, type Pose } from "./glide";
import type { Scene } from "./scene";

export const CELL = 40;
/** A shorter tick has too few frames to glide through. */
const GLIDE_MS = { shortest: 50, longest: 300 };
const FACING: Partial<Record<Direction, number>> = {
  [Direction.DOWN]: 90,
  [Direction.LEFT]: 180,
  [Direction.UP]: 270,
};

export const centreOf = ({ row, column }: GridCell): Point => ({
  x: (column + 0.5) * CELL,
  y: (row + 0.5) * CELL,
});

const at = ({ x, y }: Point): string => `${x} ${y}`;
const placed = (point: Point, direction: Direction): string =>
  `translate(${at(point)}) rotate(${FACING[direction] ?? 0})`;

export interface SerpentProps {
  settings: SnakeSettings;
  scene: Scene;
  /** When the next scene comes, if that is known. */
  due?: number;
  /** The scenes that queued turns will lead to. */
  course?: readonly Scene[];
  /** The scene is drawn ahead of the server, which may correct it. */
  isForecast?: boolean;
  dead?: boolean;
}

function usePose(props: SerpentProps): Pose {
  const { scene, settings, due = Number.POSITIVE_INFINITY, isForecast = false } = props;
  const [glide] = useState(() => new Glide(scene));
  const [, redraw] = useState(0);
  const now = performance.now();
  const tickMs = scene.tickInterval ? durationMs(scene.tickInterval) : 0;
  const isStill = tickMs < GLIDE_MS.shortest || prefersStillness();
  const ms = isStill ? 0 : Math.min(tickMs, GLIDE_MS.longest, due - now);
  glide.follow(scene, settings, now, { ms, isForecast });
  const pose = glide.at(now);
  useLayoutEffect(() => {
    const frame = pose.head > 0 || pose.drift.length > 0 ? requestAnimationFrame(redraw) : 0;
    return () => cancelAnimationFrame(frame);
  });
  return pose;
}

/** The neighbour `to` as seen from `from`: beyond the edge, if the way there wraps round. */
function beside(from: Point, to: Point): Point {
  const apart = distance(from, to);
  return apart > CELL ? between(from, to, -CELL / apart) : to;
}

function outlineOf({ trail, head, tail, drift }: Pose): { nose: Point; path: string } | undefined {
  const skipped = Math.floor(head);
  const points = trail.slice(skipped, Math.ceil(tail) + 1).map(centreOf);
  const [first] = points;
  if (!first) return undefined;
  /** A point on the way from the trail's cell number `place` to the next. */
  const along = (place: number, from: Point, to: Point, share: number): Point => {
    const { x, y } = between(from, to, share);
    const off = drift[Math.round(place + share - head)] ?? drift.at(-1) ?? { x: 0, y: 0 };
    return { x: x + off.x * CELL, y: y + off.y * CELL };
  };
  const nose = along(skipped, first, beside(first, points[1] ?? first), head - skipped);
  let path = `M${at(nose)}h0`;
  points.forEach((from, index) => {
    const [to, place] = [points[index + 1], skipped + index];
    if (!to) return;
    const [start, end] = [Math.max(0, head - place), Math.min(1, tail - place)];
    const [near, far] = [beside(from, to), beside(to, from)];
    path += `L${at(along(place, from, near, end))}`;
    if (near !== to)
      path += `M${at(along(place, far, to, start))}L${at(along(place, far, to, end))}`;
  });
  return { nose, path };
}

export function Serpent(props: SerpentProps): VNode | null {
  const { scene, course = [], dead } = props;
  const outline = outlineOf(usePose(props));
  if (!outline) return null;
  const { nose, path } = outline;
  return (
    <>
      <g class={`snake serpent ${dead ? "dead" : ""}`} data-tick={scene.tick}>
        <path class="outline" d={path} />
        <path class="trunk" d={path} />
        <path class="spots" d={path} />
        <g transform={`${placed(nose, (course[0] ?? scene).direction)} scale(.95)`}>
          <SnakeHead />
        </g>
      </g>
      {course.map(
        ({ tick, body: [cell], direction }) =>
          cell && (
            <path
              key={tick}
              class="course"
              d="M-2-10 8 0-2 10"
              transform={placed(centreOf(cell), direction)}
            />
          ),
      )}
    </>
  );
}
