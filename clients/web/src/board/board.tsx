// A board on the page: its picture, a layer above for what moves, and zoom for the large ones.
import type { ComponentChildren, VNode } from "preact";
import { useEffect, useMemo, useRef, useState } from "preact/hooks";
import { Button } from "../ui/controls";
import { prefersStillness } from "../ui/motion";
import { count } from "../ui/text";
import { Art, Badges } from "./art";
import { passingCells, roomWords } from "./capacity";
import { cellAt, centreOf, type Layout, layoutOf } from "./layout";
import { type Jumps, pairs, type Track } from "./track";

/** Column counts past which a board offers zoom, starts zoomed, and is too fine for numbers. */
const COLUMNS = { zoomable: 12, zoomed: 20, numbered: 32 };
const NO_CAPACITIES: Jumps = {};

interface BoardProps {
  track: Track;
  /** One that has no effect, by the track and `chainJumps`, is not shown. */
  capacities?: Jumps;
  chainJumps?: boolean;
  /** The cell to keep in view when zoomed. */
  follow?: number;
  onPick?: (cell: number) => void;
  /** Draws the upper layer. `bulk` is how much a piece must be enlarged to be seen. */
  children?: (layout: Layout, bulk: number) => ComponentChildren;
}

function describe({ cellCount, snakes, ladders }: Track, capacities: Jumps): string {
  const list = (noun: string, jumps: Jumps): string => {
    const all = pairs(jumps);
    const ends = all.map(([from, to]) => `${from} to ${to}`).join(", ");
    return count(all.length, noun) + (ends && all.length <= 20 ? `: ${ends}` : "");
  };
  const rooms = pairs(capacities).map(
    ([cell, capacity]) => ` Cell ${cell} ${roomWords(capacity)}.`,
  );
  const special =
    rooms.length <= 20 ? rooms.join("") : ` ${rooms.length} cells have a capacity of their own.`;
  return `Board of ${count(cellCount, "cell")}. ${list("snake", snakes)}. ${list("ladder", ladders)}.${special}`;
}

export function Board({
  track,
  capacities: given = NO_CAPACITIES,
  chainJumps = false,
  follow = 0,
  onPick,
  children,
}: BoardProps): VNode {
  const layout = useMemo(() => layoutOf(track.cellCount), [track.cellCount]);
  const { columns, width, height } = layout;
  const [wish, setWish] = useState<boolean>();
  const zoomed = columns > COLUMNS.zoomable && (wish ?? columns > COLUMNS.zoomed);
  const numbered = zoomed || columns <= COLUMNS.numbered;
  const capacities = useMemo(() => {
    const passing = passingCells(track, chainJumps);
    return Object.fromEntries(pairs(given).filter(([cell]) => !passing.has(cell)));
  }, [track, given, chainJumps]);
  const badges = useMemo(
    () => <Badges layout={layout} capacities={capacities} />,
    [layout, capacities],
  );
  const art = useMemo(
    () => <Art layout={layout} track={track} capacities={capacities} numbered={numbered} />,
    [layout, track, capacities, numbered],
  );

  const viewport = useRef<HTMLDivElement>(null);
  useEffect(() => {
    const view = viewport.current;
    if (!view || !zoomed) return;
    const { x, y } = centreOf(layout, follow);
    const scale = view.scrollWidth / layout.width;
    view.scrollTo({
      left: x * scale - view.clientWidth / 2,
      top: y * scale - view.clientHeight / 2,
      behavior: prefersStillness() ? "instant" : "smooth",
    });
  }, [layout, follow, zoomed]);

  const pick = (event: MouseEvent & { currentTarget: Element }): void => {
    const box = event.currentTarget.getBoundingClientRect();
    const scale = width / box.width;
    const cell = cellAt(layout, {
      x: (event.clientX - box.left) * scale,
      y: (event.clientY - box.top) * scale,
    });
    if (cell !== undefined) onPick?.(cell);
  };

  const viewBox = `0 0 ${width} ${height}`;
  return (
    <div
      class={`board ${columns > COLUMNS.zoomable ? "zoomable" : ""} ${zoomed ? "zoomed" : ""}`}
      style={{ "--columns": columns, "--aspect": width / height }}
    >
      <div class="viewport" ref={viewport} tabIndex={zoomed ? 0 : undefined}>
        <div class="sheet">
          {/* biome-ignore lint/a11y/useKeyWithClickEvents: the designer has a form that does the same */}
          <svg
            viewBox={viewBox}
            role="img"
            aria-label={describe(track, capacities)}
            onClick={onPick && pick}
          >
            {art}
          </svg>
          <svg class="upper" viewBox={viewBox} aria-hidden="true">
            {children?.(layout, zoomed ? 1 : Math.max(1, columns / 16))}
          </svg>
          <svg class="upper" viewBox={viewBox} aria-hidden="true">
            {badges}
          </svg>
        </div>
      </div>
      {columns > COLUMNS.zoomable && (
        <Button icon={zoomed ? "minus" : "plus"} onClick={() => setWish(!zoomed)}>
          {zoomed ? "Show the whole board" : "Zoom in"}
        </Button>
      )}
    </div>
  );
}
