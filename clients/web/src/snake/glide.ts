// The snake's way from one tick's cells to the next. It moves only along its own trail.
import type { GridCell, SnakeSettings } from "snakepit";
import { cellAhead, type Scene, sameCell } from "./scene";

export interface Pose {
  /** The body from its head, and then the cells that it is leaving. */
  trail: GridCell[];
  /** Where the two ends are drawn, in cells along the trail. */
  head: number;
  tail: number;
}

const atRest = ({ body }: Scene): Pose => ({ trail: body, head: 0, tail: body.length - 1 });

const liesOn = (body: GridCell[], trail: GridCell[]): boolean =>
  body.every((cell, place) => sameCell(cell, trail[place]));

export class Glide {
  private from: Pose;
  private began = 0;
  private ms = 0;

  constructor(private scene: Scene) {
    this.from = atRest(scene);
  }

  /**
   * Glides for `ms` to a scene that is one step on. Any other is shown at once: a seek, a skipped
   * tick, or the server's correction of a forecast.
   */
  follow(scene: Scene, settings: SnakeSettings, now: number, ms: number): void {
    const { tick, body } = this.scene;
    if (scene.tick === tick && scene.body.length === body.length && liesOn(scene.body, body))
      return;
    const { trail, head, tail } = this.at(now);
    const ahead = body[0] && cellAhead(settings, body[0], scene.direction);
    const longer = ahead ? [ahead, ...trail].slice(0, Math.ceil(tail) + 2) : [];
    const glides = ms > 0 && scene.tick === tick + 1 && liesOn(scene.body, longer);
    this.from = glides ? { trail: longer, head: head + 1, tail: tail + 1 } : atRest(scene);
    [this.scene, this.began, this.ms] = [scene, now, ms];
  }

  at(now: number): Pose {
    const { trail, head, tail } = this.from;
    const left = this.ms > 0 ? Math.max(0, 1 - (now - this.began) / this.ms) : 0;
    const last = this.scene.body.length - 1;
    return { trail, head: head * left, tail: last + (tail - last) * left };
  }
}
