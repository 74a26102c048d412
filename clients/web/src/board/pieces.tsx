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
  /** The move that brought it here, its own or a bump. Each new one is animated. */
  arrival?: Move;
}

const translate = ({ x, y }: Point): string => `translate(${x}px, ${y}px)`;

/** Pieces line up along the start strip, and huddle on any other cell. */
function placeInCrowd(layout: Layout, bulk: number, piece: Piece, crowd: readonly Piece[]): string {
  const index = crowd.indexOf(piece);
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
        return (
          <Traveller
            key={piece.playerId}
            layout={layout}
            piece={piece}
            place={placeInCrowd(layout, bulk, piece, crowd)}
          />
        );
      })}
    </>
  );
}
