// The snake as the server will have it when a key that is pressed now gets there.
// docs/reference/snake.md has the method, which the terminal follows too. Times are in ms.
import { durationMs } from "@bufbuild/protobuf/wkt";
import { type Direction, type SnakeGame, SnakeStatus, type SnakeStep } from "snakepit";
import { afterGuess, afterStep } from "./scene";

/** The lead covers the slowest of this many round trips. */
const ROUND_TRIPS = 8;
/** One hiccup says little of the next call, so a round trip raises the slowest by this at most. */
const MAX_RISE_MS = 100;
const MARGIN_MS = 20;
const MAX_LEAD_MS = 1000;
/** With no news from the server, the picture stops this many ticks past the lead. */
const TICKS_UNHEARD = 2;
/** A picture that is late goes this many times as fast, or skips ahead if it is later than this. */
const CATCH_UP = { speed: 3, mostMs: 2000 };
/** However long ago the last frame was, the next covers no more of the game than this. */
const FRAME_MS = 100;

export interface Turn {
  tick: number;
  direction: Direction;
  /** The server has said which tick will take it. */
  granted: boolean;
}

export interface Picture {
  game?: SnakeGame;
  /** When it next changes, if that is known. */
  due?: number;
}

export const intervalMs = ({ tickInterval }: SnakeGame): number =>
  tickInterval ? durationMs(tickInterval) : MAX_LEAD_MS;

/** Takes the first turn off the list, if `tick` is its own or a later one. */
function takeTurn(turns: Turn[], tick: number): Direction | undefined {
  return turns[0] && turns[0].tick <= tick ? turns.shift()?.direction : undefined;
}

const queuedIn = ({ queued, queuedTicks, tick }: SnakeGame): Turn[] =>
  queued.map((direction, place) => ({
    tick: queuedTicks[place] ?? tick + 1 + place,
    direction,
    granted: true,
  }));

/** The ticks ahead of a game that stands still, to one past its last queued turn, or to a crash. */
export function course(game: SnakeGame): SnakeGame[] {
  const turns = queuedIn(game);
  const lastTick = turns.length > 0 ? Math.max(...turns.map(({ tick }) => tick)) + 1 : 0;
  const ticks: SnakeGame[] = [];
  for (let at: SnakeGame | undefined = game; at && at.tick < lastTick; ) {
    at = afterGuess(at, takeTurn(turns, at.tick + 1));
    if (at) ticks.push(at);
  }
  return ticks;
}

export class Forecast {
  /** As the server last told it. */
  game?: SnakeGame;
  /** Turns that were sent and not yet seen taken, in order. */
  private turns: Turn[] = [];
  /** While the clock runs: when the news of `game`'s tick came, less any delay of its own. */
  private beat?: number;
  private roundTrips: number[] = [];
  private shownTick = 0;
  private shownAt = Number.NEGATIVE_INFINITY;
  /** While the picture is behind `game`, the ticks in between, from `shownTick` on. */
  private missed: SnakeGame[] = [];

  snapshot(game: SnakeGame, now: number): void {
    const queued = queuedIn(game);
    const unlisted = this.turns.filter(
      ({ tick }) => tick > game.tick && !queued.some((turn) => turn.tick === tick),
    );
    this.turns = [...queued, ...unlisted].sort((a, b) => a.tick - b.tick);
    this.beat =
      game.status === SnakeStatus.RUNNING && !game.settings?.manualClock ? now : undefined;
    this.shownTick = game.tick;
    this.missed = [];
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
    this.missed = [...this.missed, this.game].filter(({ tick }) => tick >= this.shownTick);
    this.game = afterStep(this.game, step);
    if (this.missed.length > Math.max(1, CATCH_UP.mostMs / intervalMs(this.game)))
      [this.missed, this.shownTick] = [[], step.tick];
  }

  /** The picture goes no further until the next snapshot. */
  hold(): void {
    this.beat = undefined;
  }

  time(roundTripMs: number): void {
    const most = this.roundTrips.length ? Math.max(...this.roundTrips) + MAX_RISE_MS : roundTripMs;
    this.roundTrips = [Math.min(roundTripMs, most), ...this.roundTrips].slice(0, ROUND_TRIPS);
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
    // A snapshot may have listed it already, or have dropped it while it was on its way.
    const others = this.turns.filter((it) => !it.granted || it.tick !== tick);
    this.turns = [...others, turn]
      .filter((it) => !it.granted || it.tick > now)
      .sort((a, b) => a.tick - b.tick);
  }

  /** The game to draw. One that stands still has as `queued` every turn that it will take. */
  show(now: number): Picture {
    if (!this.game) return {};
    const interval = intervalMs(this.game);
    const pace = interval / CATCH_UP.speed;
    const ticks = Math.min(Math.floor((now - this.shownAt) / pace), Math.ceil(FRAME_MS / interval));
    const reach = this.shownTick + ticks;
    const behind = this.missed.find(({ tick }) => tick === reach);
    const { game, due } = behind ? { game: behind, due: now } : this.ahead(this.game, reach, now);
    if (game.tick > this.shownTick) this.shownAt = now;
    this.shownTick = game.tick;
    if (game.status === SnakeStatus.RUNNING)
      return { game, due: due === undefined ? due : Math.max(due, this.shownAt + pace) };
    const queued = this.turns.map(({ direction }) => direction);
    return { game: { ...game, queued, queuedTicks: this.turns.map(({ tick }) => tick) } };
  }

  /** Plays `known` on, to the tick `reach` at most. A crash is for the server to tell. */
  private ahead(known: SnakeGame, reach: number, now: number): Picture & { game: SnakeGame } {
    const lead = this.leadMs();
    const unheard = known.tick + Math.floor(lead / intervalMs(known)) + TICKS_UNHEARD;
    const lastTick = Math.max(unheard, this.shownTick);
    const turns = [...this.turns];
    let game = known;
    let due = this.beat === undefined ? undefined : this.beat + intervalMs(game) - lead;
    while (game.tick < this.shownTick || (due !== undefined && due <= now && game.tick < reach)) {
      const next: SnakeGame | undefined =
        game.tick < lastTick ? afterGuess(game, takeTurn(turns, game.tick + 1)) : undefined;
      due = next && due !== undefined ? due + intervalMs(next) : undefined;
      if (!next) break;
      game = next;
    }
    return { game, due };
  }

  private leadMs(): number {
    const slowest = Math.max(0, ...this.roundTrips);
    return slowest && Math.min(MAX_LEAD_MS, 1.2 * slowest + MARGIN_MS);
  }
}
