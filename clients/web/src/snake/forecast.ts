// The snake as the server will have it when a key that is pressed now gets there.
// docs/reference/snake.md has the method, which the terminal follows too. Times are in ms.
import { durationMs } from "@bufbuild/protobuf/wkt";
import { type Direction, type SnakeGame, SnakeStatus, type SnakeStep } from "snakepit";
import { afterGuess, afterStep } from "./scene";

/** The lead covers the slowest of this many round trips. */
const ROUND_TRIPS = 8;
const MARGIN_MS = 20;
const MAX_LEAD_MS = 1000;
/** With no news from the server, the picture stops this many ticks past the lead. */
const TICKS_UNHEARD = 2;

export interface Turn {
  tick: number;
  direction: Direction;
  /** The server has said which tick will take it. */
  granted: boolean;
}

export const intervalMs = ({ tickInterval }: SnakeGame): number =>
  tickInterval ? durationMs(tickInterval) : MAX_LEAD_MS;

export class Forecast {
  /** As the server last told it. */
  game?: SnakeGame;
  /** Turns that were sent and not yet seen taken, in order. */
  private turns: Turn[] = [];
  /** While the clock runs: when the news of `game`'s tick came, less any delay of its own. */
  private beat?: number;
  private roundTrips: number[] = [];
  private shownTick = 0;

  snapshot(game: SnakeGame, now: number): void {
    const queued = game.queued.map((direction, place) => ({
      tick: game.queuedTicks[place] ?? game.tick + 1 + place,
      direction,
      granted: true,
    }));
    const unlisted = this.turns.filter(
      ({ tick }) => tick > game.tick && !queued.some((turn) => turn.tick === tick),
    );
    this.turns = [...queued, ...unlisted].sort((a, b) => a.tick - b.tick);
    this.beat =
      game.status === SnakeStatus.RUNNING && !game.settings?.manualClock ? now : undefined;
    this.shownTick = game.tick;
    this.game = game;
  }

  step(step: SnakeStep, now: number): void {
    if (!this.game) return;
    if (this.beat !== undefined) {
      // A delay on the way says nothing of the next tick, so late news moves the beat only a little.
      const expected = this.beat + intervalMs(this.game);
      this.beat = Math.min(now, expected + (now - expected) / 8);
    }
    this.turns = this.turns.filter(
      ({ tick, direction, granted }) =>
        tick > step.tick || (!granted && direction !== step.direction),
    );
    this.game = afterStep(this.game, step);
  }

  /** The picture goes no further until the next snapshot. */
  hold(): void {
    this.beat = undefined;
  }

  time(roundTripMs: number): void {
    this.roundTrips = [roundTripMs, ...this.roundTrips].slice(0, ROUND_TRIPS);
  }

  /** Where the snake goes once every turn is taken. */
  get heading(): Direction | undefined {
    return this.turns.at(-1)?.direction ?? this.game?.direction;
  }

  /** Plans a turn on the cell that was last shown, or after the turns before it. */
  turn(direction: Direction): Turn {
    const after = Math.max(this.turns.at(-1)?.tick ?? 0, this.shownTick, this.game?.tick ?? 0);
    const turn = { tick: after + 1, direction, granted: false };
    this.turns.push(turn);
    return turn;
  }

  /** With no tick, the server has not taken the turn. */
  grant(turn: Turn, tick = 0): void {
    Object.assign(turn, { tick, granted: true });
    const now = this.game?.tick ?? 0;
    this.turns = this.turns
      .filter((it) => !it.granted || it.tick > now)
      .sort((a, b) => a.tick - b.tick);
  }

  /** The game to draw, and when it next changes. A crash is for the server to tell. */
  show(now: number): { game?: SnakeGame; due?: number } {
    let { game } = this;
    if (!game) return {};
    const lead = this.leadMs();
    const lastTick = game.tick + Math.floor(lead / intervalMs(game)) + TICKS_UNHEARD;
    const turns = [...this.turns];
    let due = this.beat === undefined ? undefined : this.beat + intervalMs(game) - lead;
    while (game.tick < this.shownTick || (due !== undefined && due <= now)) {
      const turn: Turn | undefined =
        (turns[0]?.tick ?? Number.POSITIVE_INFINITY) <= game.tick + 1 ? turns.shift() : undefined;
      const next: SnakeGame | undefined =
        game.tick < lastTick ? afterGuess(game, turn?.direction) : undefined;
      due = next && due !== undefined ? due + intervalMs(next) : undefined;
      if (!next) break;
      game = next;
    }
    this.shownTick = game.tick;
    return { game, due };
  }

  private leadMs(): number {
    const slowest = Math.max(0, ...this.roundTrips);
    return slowest && Math.min(MAX_LEAD_MS, 1.2 * slowest + MARGIN_MS);
  }
}
