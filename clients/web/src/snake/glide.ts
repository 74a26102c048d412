// The snake's way from one tick's cells to the next. Places and distances are in cells.
import type { GridCell, SnakeSettings } from "snakepit";
import { between, distance, type Point } from "../board/layout";
import { cellAhead, type Scene, sameCell } from "./scene";

/** A longer way is one round the edge, or has too little to do with what was drawn. */
const CORRECTION = { cells: 6, ms: 200 };

export interface Pose {
  /** The body from its head, and then the cells that it is leaving. */
  trail: GridCell[];
  /** Where along the trail the two ends are drawn. */
  head: number;
  tail: number;
  /** During a correction, how far off the trail each part of the body still is. */
  drift: Point[];
}

export interface Motion {
  /** How long a step takes. With 0, nothing glides. */
  ms: number;
  /** The scenes are a forecast, which the server may correct. */
  isForecast: boolean;
}

const pointOf = ({ row, column }: GridCell): Point => ({ x: column, y: row });

const liesOn = (body: GridCell[], trail: GridCell[]): boolean =>
  body.every((cell, place) => sameCell(cell, trail[place]));

/** How far each cell of `body` is from where `pose` has that part. */
function driftFrom({ trail, head, tail, drift }: Pose, body: GridCell[]): Point[] {
  const offsets = body.map(pointOf).map((target, place) => {
    const along = Math.min(head + place, tail);
    const [from = target, to = from] = trail.slice(Math.floor(along), along + 2).map(pointOf);
    const { x, y } = distance(from, to) > 1 ? from : between(from, to, along % 1);
    const off = drift[place] ?? { x: 0, y: 0 };
    return { x: x + off.x - target.x, y: y + off.y - target.y };
  });
  return offsets.every(({ x, y }) => Math.hypot(x, y) <= CORRECTION.cells) ? offsets : [];
}

const shareLeft = ({ began, ms }: { began: number; ms: number }, now: number): number =>
  ms > 0 ? Math.max(0, 1 - (now - began) / ms) : 0;

export class Glide {
  private step = { trail: [] as GridCell[], head: 0, tail: 0, began: 0, ms: 0 };
  private correction = { drift: [] as Point[], began: 0, ms: CORRECTION.ms };

  constructor(private scene: Scene) {
    this.step.trail = scene.body;
  }

  /**
   * Glides along the trail to a scene that is one step on. In a correction, the part that was
   * drawn wrong slides to its cells. A seek or a skipped tick is shown at once.
   */
  follow(scene: Scene, settings: SnakeSettings, now: number, { ms, isForecast }: Motion): void {
    const { body } = this.scene;
    const ticks = scene.tick - this.scene.tick;
    if (ticks === 0 && scene.body.length === body.length && liesOn(scene.body, body)) return;
    const pose = this.at(now);
    const ahead = body[0] && cellAhead(settings, body[0], scene.direction);
    const trail = ahead ? [ahead, ...pose.trail].slice(0, Math.ceil(pose.tail) + 2) : [];
    this.scene = scene;
    if (ms > 0 && ticks === 1 && liesOn(scene.body, trail)) {
      this.step = { trail, head: pose.head + 1, tail: pose.tail + 1, began: now, ms };
      return;
    }
    this.step = { ...this.step, trail: scene.body, ms: 0 };
    const drift = isForecast && ms > 0 && ticks <= 1 ? driftFrom(pose, scene.body) : [];
    this.correction = { drift, began: now, ms: CORRECTION.ms };
  }

  at(now: number): Pose {
    const { trail, head, tail } = this.step;
    const [left, off] = [shareLeft(this.step, now), shareLeft(this.correction, now)];
    const last = this.scene.body.length - 1;
    return {
      trail,
      head: head * left,
      tail: last + (tail - last) * left,
      drift: off > 0 ? this.correction.drift.map(({ x, y }) => ({ x: x * off, y: y * off })) : [],
    };
  }
}
