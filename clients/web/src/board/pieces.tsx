// The pieces on a board: where each rests, and how it gets there.
import type { VNode } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import type { Move } from "snakepit";
import { prefersStillness } from "../ui/motion";
import { evictionOf, journeyOf } from "./journey";
import { CELL, centreOf, type Layout, type Point } from "./layout";
import { type Look, Token } from "./token";

export interface Piece extends Look {
  cell: number;
  left?: boolean;
  holding?: boolean;
  /** Its cell shows a capacity in the top corner. */
  underBadge?: boolean;
  /** The move that brought it here, its own or a bump. Each new one is animated. */
  arrival?: Move;
}

const translate = ({ x, y }: Point): string => `translate(${x}px, ${y}px)`;

/** More pieces than this would hide each other in a line or a ring. */
const MOST_IN_A_HUDDLE = 6;
/** The side of the square that a piece fills. */
const PIECE = 0.84 * CELL;

/** More pieces than this reach into every corner of a cell, so they make way for its badge. */
const MOST_BESIDE_A_BADGE = 3;
const BELOW_BADGE = "translate(0px, 13px) scale(0.76)";

/** In rows and columns over a space that is one cell high, as large as they can be apart. */
function placeInGrid(width: number, bulk: number, index: number, count: number): string {
  const sideFor = (rows: number): number => Math.min(CELL / rows, width / Math.ceil(count / rows));
  let rows = 1;
  while (sideFor(rows + 1) >= sideFor(rows)) rows++;
  const side = sideFor(rows);
  const x = (Math.floor(index / rows) + 0.5) * side - CELL / 2;
  const y = ((index % rows) + 0.5 - rows / 2) * side;
  return `${translate({ x: x * bulk, y: y * bulk })} scale(${(bulk * Math.min(PIECE, side)) / PIECE})`;
}

/** Pieces line up along the start strip, and huddle on any other cell. */
function placeInCrowd(layout: Layout, bulk: number, piece: Piece, crowd: readonly Piece[]): string {
  const index = crowd.indexOf(piece);
  if (crowd.length > MOST_IN_A_HUDDLE) {
    // The strip's label keeps its right end.
    const width = piece.cell === 0 ? (layout.width - 1.7 * CELL) / bulk : CELL;
    return placeInGrid(width, bulk, index, crowd.length);
  }
  if (piece.cell === 0) {
    const gap = Math.min(
      CELL * 0.9 * bulk,
      Math.max(CELL, layout.width - 2.4 * CELL) / crowd.length,
    );
    return `${translate({ x: index * gap, y: 0 })} scale(${bulk})`;
  }
  if (crowd.length === 1) return `${translate({ x: 0, y: 0 })} scale(${bulk * 1.08})`;
  const angle = (2 * Math.PI * index) / crowd.length - 0.75 * Math.PI;
  const spot = { x: 26 * bulk * Math.cos(angle), y: 26 * bulk * Math.sin(angle) };
  return `${translate(spot)} scale(${bulk * (crowd.length > 3 ? 0.6 : 0.76)})`;
}

function Traveller({
  layout,
  piece,
  place,
}: {
  layout: Layout;
  piece: Piece;
  place: string;
}): VNode {
  const element = useRef<SVGGElement>(null);
  const cutShortAt = useRef<string | undefined>(undefined);
  const { arrival, playerId } = piece;
  useLayoutEffect(() => {
    const group = element.current;
    const from = cutShortAt.current;
    cutShortAt.current = undefined;
    if (!group || !arrival || prefersStillness()) return;
    const way = (arrival.playerId === playerId ? journeyOf : evictionOf)(layout, arrival);
    const duration = way.at(-1)?.ms || 1;
    const animation = group.animate(
      way.map((point, index) => ({
        transform: index === 0 && from ? from : translate(point),
        offset: point.ms / duration,
      })),
      duration,
    );
    return () => {
      if (animation.playState === "running") cutShortAt.current = getComputedStyle(group).transform;
      animation.cancel();
    };
  }, [layout, arrival, playerId]);
  return (
    <g
      ref={element}
      class={`piece ${piece.left ? "left" : ""}`}
      data-cell={piece.cell}
      style={{ transform: translate(centreOf(layout, piece.cell)) }}
    >
      <g class="place" style={{ transform: place }}>
        {piece.holding && <circle class="halo" r={50} />}
        <Token playerId={playerId} piece={piece.piece} />
      </g>
    </g>
  );
}

export function Pieces(props: { layout: Layout; bulk: number; pieces: readonly Piece[] }): VNode {
  const { layout, bulk, pieces } = props;
  return (
    <>
      {pieces.map((piece) => {
        const crowd = pieces.filter(({ cell }) => cell === piece.cell);
        const ducks = piece.underBadge && crowd.length > MOST_BESIDE_A_BADGE;
        return (
          <Traveller
            key={piece.playerId}
            layout={layout}
            piece={piece}
            place={`${ducks ? BELOW_BADGE : ""} ${placeInCrowd(layout, bulk, piece, crowd)}`}
          />
        );
      })}
    </>
  );
}
