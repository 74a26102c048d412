// The picture of a game of Snake.
import { durationMs } from "@bufbuild/protobuf/wkt";
import type { RefObject, VNode } from "preact";
import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { Direction, FoodEffect, type FoodKind, type GridCell, type SnakeSettings } from "snakepit";
import { SnakeHead } from "../board/art";
import { between, distance, type Point } from "../board/layout";
import { prefersStillness } from "../ui/motion";
import { type Scene, sameCell } from "./scene";

const CELL = 40;
/** A shorter tick has too few frames to glide through. */
const GLIDE_MS = { shortest: 50, longest: 300 };
/** A longer jump is a way round the edge, or a seek in a replay. */
const CORRECTION = { cells: 3, ms: 140 };
const FACING: Partial<Record<Direction, number>> = {
  [Direction.DOWN]: 90,
  [Direction.LEFT]: 180,
  [Direction.UP]: 270,
};

const centreOf = ({ row, column }: GridCell): Point => ({
  x: (column + 0.5) * CELL,
  y: (row + 0.5) * CELL,
});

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

/** How far the snake has glided from the last tick's cells to this one's, and its old tail. */
function useGlide(scene: Scene): { share: number; oldTail?: GridCell } {
  const previous = useRef(scene);
  const [glide, setGlide] = useState<{ share: number; oldTail?: GridCell }>({ share: 1 });
  const [head] = scene.body;
  // biome-ignore lint/correctness/useExhaustiveDependencies: news that confirms a forecast must not restart its glide
  useLayoutEffect(() => {
    const before = previous.current;
    const tickMs = scene.tickInterval ? durationMs(scene.tickInterval) : 0;
    const [neck, oldHead] = [scene.body[1] ?? before.body[0], before.body[0]];
    const stepped =
      scene.tick === before.tick + 1 && !sameCell(head, oldHead) && sameCell(neck, oldHead);
    if (!stepped || tickMs < GLIDE_MS.shortest || prefersStillness()) return setGlide({ share: 1 });
    const oldTail = before.body.at(-1);
    const began = performance.now();
    let frame = 0;
    const draw = (): void => {
      const share = Math.min(1, (performance.now() - began) / Math.min(tickMs, GLIDE_MS.longest));
      setGlide({ share, oldTail });
      if (share < 1) frame = requestAnimationFrame(draw);
    };
    draw();
    return () => cancelAnimationFrame(frame);
  }, [scene.tick, head?.row, head?.column]);
  useLayoutEffect(() => {
    previous.current = scene;
  });
  return glide;
}

/** When the server corrects a forecast, the snake slides from where it was drawn to where it is. */
function useCorrection({ tick, body }: Scene): RefObject<SVGGElement | null> {
  const element = useRef<SVGGElement>(null);
  const drawn = useRef({ tick, head: body[0] });
  useLayoutEffect(() => {
    const [before, head] = [drawn.current, body[0]];
    drawn.current = { tick, head };
    if (!before.head || !head || prefersStillness()) return;
    const [from, to] = [centreOf(before.head), centreOf(head)];
    const isStep = tick === before.tick + 1 && distance(from, to) <= CELL;
    if (isStep || sameCell(before.head, head) || distance(from, to) > CORRECTION.cells * CELL)
      return;
    const translate = [`${from.x - to.x}px ${from.y - to.y}px`, "0 0"];
    element.current?.animate({ translate }, { duration: CORRECTION.ms, easing: "ease-out" });
  });
  return element;
}

/** The neighbour `to` as seen from `from`: beyond the edge, if the way there wraps round. */
function beside(from: Point, to: Point): Point {
  const apart = distance(from, to);
  return apart > CELL ? between(from, to, -CELL / apart) : to;
}

function Body({ scene, dead }: { scene: Scene; dead: boolean }): VNode | null {
  const { share, oldTail } = useGlide(scene);
  const element = useCorrection(scene);
  const grew = sameCell(oldTail, scene.body.at(-1));
  const cells = (oldTail && !grew ? [...scene.body, oldTail] : scene.body).map(centreOf);
  const [first, second] = cells;
  if (!first) return null;
  const head = second ? between(first, beside(first, second), 1 - share) : first;
  const at = ({ x, y }: Point): string => `${x} ${y}`;
  let path = `M${at(head)}h0`;
  cells.forEach((cell, index) => {
    const before = cells[index - 1];
    if (!before) return;
    const kept = oldTail && !grew && index === cells.length - 1 ? 1 - share : 1;
    const near = beside(before, cell);
    if (cells.length > 2 || kept === 1) path += `L${at(between(before, near, kept))}`;
    if (near !== cell && kept === 1) path += `M${at(beside(cell, before))}L${at(cell)}`;
  });
  return (
    <g ref={element} class={`snake serpent ${dead ? "dead" : ""}`} data-tick={scene.tick}>
      <path class="outline" d={path} />
      <path class="trunk" d={path} />
      <path class="spots" d={path} />
      <g transform={`translate(${at(head)}) rotate(${FACING[scene.direction] ?? 0}) scale(.95)`}>
        <SnakeHead />
      </g>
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

export function Field({
  settings,
  scene,
  dead = false,
}: {
  settings: SnakeSettings;
  scene: Scene;
  dead?: boolean;
}): VNode {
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
      <Body scene={scene} dead={dead} />
    </svg>
  );
}
