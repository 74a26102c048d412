// Where each cell lies: rows that run to and fro from the bottom left, above a strip for the start.

/** The side of a cell, in the drawing's units. */
export const CELL = 100;

export interface Point {
  x: number;
  y: number;
}

export interface Layout {
  cellCount: number;
  columns: number;
  rows: number;
  width: number;
  /** With the start strip. */
  height: number;
}

/** A near-square rectangle with full rows if there is one, or else a square with a short top row. */
function columnsFor(cellCount: number): number {
  const side = Math.ceil(Math.sqrt(cellCount));
  for (let columns = side; columns <= side * 1.25; columns++) {
    if (cellCount % columns === 0) return columns;
  }
  return side;
}

export function layoutOf(cellCount: number): Layout {
  const columns = Math.max(3, columnsFor(cellCount));
  const rows = Math.ceil(cellCount / columns);
  return { cellCount, columns, rows, width: columns * CELL, height: (rows + 1) * CELL };
}

export function centreOf({ columns, rows }: Layout, cell: number): Point {
  if (cell <= 0) return { x: CELL / 2, y: (rows + 0.5) * CELL };
  const row = Math.floor((cell - 1) / columns);
  const along = (cell - 1) % columns;
  const column = row % 2 === 0 ? along : columns - 1 - along;
  return { x: (column + 0.5) * CELL, y: (rows - row - 0.5) * CELL };
}

export function cellAt({ columns, rows, cellCount }: Layout, { x, y }: Point): number | undefined {
  const row = rows - 1 - Math.floor(y / CELL);
  const column = Math.floor(x / CELL);
  if (column < 0 || column >= columns) return undefined;
  if (row < 0) return 0;
  const cell = row * columns + (row % 2 === 0 ? column : columns - 1 - column) + 1;
  return cell <= cellCount ? cell : undefined;
}

/** The point a fraction `t` of the way from `a` to `b`, and `aside` units off that line. */
export function between(a: Point, b: Point, t: number, aside = 0): Point {
  const dx = b.x - a.x;
  const dy = b.y - a.y;
  const off = aside / (Math.hypot(dx, dy) || 1);
  return { x: a.x + dx * t - dy * off, y: a.y + dy * t + dx * off };
}

export function distance(a: Point, b: Point): number {
  return Math.hypot(b.x - a.x, b.y - a.y);
}

/** A snake's backbone from mouth to tail. Pieces slide along it too. */
export function spineOf(layout: Layout, from: number, to: number): Point[] {
  const mouth = centreOf(layout, from);
  const tail = centreOf(layout, to);
  const length = distance(mouth, tail);
  const bends = Math.min(24, Math.max(2, Math.round(length / 105)));
  const sway = Math.min(27, length / 8) * (from % 2 === 0 ? 1 : -1);
  const steps = bends * 10;
  return Array.from({ length: steps + 1 }, (_, step) => {
    const t = step / steps;
    return between(
      mouth,
      tail,
      t,
      sway * Math.sin(Math.PI * bends * t) * Math.min(1, 0.55 + 2 * t),
    );
  });
}

export function polyline(points: readonly Point[]): string {
  return `M${points.map(({ x, y }) => `${x.toFixed(1)} ${y.toFixed(1)}`).join("L")}`;
}
