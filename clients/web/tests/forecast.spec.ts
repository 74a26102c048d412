// Drawing Snake ahead of the server, in simulated time.
import { readFileSync } from "node:fs";
import { create } from "@bufbuild/protobuf";
import { durationFromMs } from "@bufbuild/protobuf/wkt";
import { expect, test } from "@playwright/test";
import {
  Direction,
  FoodEffect,
  type SnakeGame,
  SnakeGameSchema,
  SnakeSettingsSchema,
  SnakeStatus,
  type SnakeStep,
  SnakeStepSchema,
} from "snakepit";
import { Forecast } from "../src/snake/forecast";
import { Glide } from "../src/snake/glide";
import { afterGuess, sameCell } from "../src/snake/scene";

const { UP, LEFT, RIGHT } = Direction;
const TICK_MS = 190;

const running = (wrap: boolean): SnakeGame =>
  create(SnakeGameSchema, {
    status: SnakeStatus.RUNNING,
    settings: { rows: 16, columns: 16, wrap, minTickInterval: durationFromMs(114) },
    body: [{ row: 8, column: 14 }],
    direction: RIGHT,
    tickInterval: durationFromMs(TICK_MS),
  });

/** Of 400 turns, how many the server takes on the cell that was shown. */
function landings(leastMs: number, mostMs: number, measures: boolean): number {
  let seed = 19;
  const random = (least: number, most: number): number => {
    seed = (seed * 48_271) % 2_147_483_647;
    return least + (seed % (most - least + 1));
  };
  const forecast = new Forecast();
  const wire = new Map<number, (() => void)[]>();
  const queued = new Map<number, { direction: Direction; on?: SnakeGame }>();
  let [server, now, nextPress, taken, landed] = [running(true), 0, 1000, 0, 0];
  const send = (arrive: () => void): void => {
    const due = now + random(leastMs, mostMs);
    wire.set(due, [...(wire.get(due) ?? []), arrive]);
  };
  forecast.snapshot(server, leastMs);
  while (taken < 400) {
    if (++now % TICK_MS === 0) {
      const input = queued.get(server.tick + 1);
      if (input) taken++;
      if (input && sameCell(input.on?.body[0], server.body[0])) landed++;
      server = afterGuess(server, input?.direction) ?? server;
      const { tick, direction, body } = server;
      send(() =>
        forecast.step(create(SnakeStepSchema, { tick, direction, head: body[0], length: 1 }), now),
      );
    }
    for (const arrive of wire.get(now) ?? []) arrive();
    const [on, sent] = [forecast.show(now).game, now];
    if (now !== nextPress) continue;
    const turn = forecast.turn(forecast.heading === UP ? RIGHT : UP);
    send(() => {
      const tick = Math.max(turn.tick, server.tick + 1);
      queued.set(tick, { direction: turn.direction, on });
      send(() => {
        forecast.grant(turn, tick);
        if (measures) forecast.time(now - sent);
      });
    });
    nextPress += random(500, 900);
  }
  return landed;
}

test("turns land on the cell shown once the round trip is measured", () => {
  for (const [least, most] of [
    [1, 2],
    [55, 95],
    [150, 200],
  ] as const)
    expect(landings(least, most, true)).toBeGreaterThanOrEqual(395);
  expect(landings(55, 95, false)).toBeLessThan(200);
});

test("the picture stops before a crash, and when the server goes quiet", () => {
  for (const [wrap, tick] of [
    [false, 1],
    [true, 2],
  ] as const) {
    const forecast = new Forecast();
    forecast.snapshot(running(wrap), 0);
    const pictures = [1, 2, 3, 4].map((minute) => forecast.show(minute * 60_000));
    expect(pictures.at(-1)).toMatchObject({ game: { tick }, due: undefined });
  }
});

test("after a hiccup the picture gets back to the server's tick smoothly, for a spectator too", () => {
  for (const isSteered of [true, false]) {
    const forecast = new Forecast();
    const { settings = create(SnakeSettingsSchema) } = running(true);
    let [server, held, shown] = [running(true), [] as SnakeStep[], [0]];
    const glide = new Glide(server);
    forecast.snapshot(server, 0);
    forecast.time(4);
    if (!isSteered) forecast.hold();
    for (let now = 10; now <= 32 * TICK_MS + 100; now += 10) {
      if (now % TICK_MS === 0) {
        server = afterGuess(server, undefined) ?? server;
        const { tick, direction, body } = server;
        held.push(create(SnakeStepSchema, { tick, direction, head: body[0], length: 1 }));
      }
      if (now < 1000 || now >= 2000) for (const step of held.splice(0)) forecast.step(step, now);
      if (now === 2000) forecast.time(1000);
      if (now === 4000) for (let call = 0; call < 8; call++) forecast.time(4);
      const { game = server, due = Number.POSITIVE_INFINITY } = forecast.show(now);
      glide.follow(game, settings, now, {
        ms: Math.min(TICK_MS, due - now),
        isForecast: isSteered,
      });
      shown.push(game.tick - glide.at(now).head);
      expect(game.tick).toBeLessThanOrEqual(server.tick + 1);
    }
    const moves = shown.slice(1).map((place, frame) => place - (shown[frame] ?? 0));
    expect(Math.min(...moves)).toBeGreaterThan(-1e-9);
    expect(Math.max(...moves)).toBeLessThan(0.3);
    expect(Math.ceil(shown.at(-1) ?? 0)).toBe(server.tick);
  }
});

test("in a correction only the part that was drawn wrong slides, and a seek slides nothing", () => {
  const { settings = create(SnakeSettingsSchema) } = running(false);
  const scene = (...cells: [number, number][]) =>
    create(SnakeGameSchema, { tick: 9, body: cells.map(([column, row]) => ({ row, column })) });
  for (const isForecast of [true, false]) {
    const glide = new Glide(scene([5, 3], [5, 4], [4, 4]));
    glide.follow(scene([6, 4], [5, 4], [4, 4]), settings, 1000, { ms: TICK_MS, isForecast });
    const still = { x: 0, y: 0 };
    expect(glide.at(1100).drift).toEqual(isForecast ? [{ x: -0.5, y: -0.5 }, still, still] : []);
    expect(glide.at(1200)).toMatchObject({ head: 0, tail: 2, drift: [] });
  }
});

test("a picture that is over two seconds late skips ahead", () => {
  const forecast = new Forecast();
  forecast.snapshot(running(true), 0);
  forecast.hold();
  for (let tick = 1; tick <= 11; tick++) forecast.step(create(SnakeStepSchema, { tick }), 0);
  expect(forecast.show(0).game?.tick).toBe(11);
});

test("a meal ahead grows the snake and quickens the clock, and a late turn is drawn where it landed", () => {
  const game = running(true);
  Object.assign(game.settings ?? {}, { foodKinds: [{ name: "apple", effect: FoodEffect.GROW }] });
  Object.assign(game, { food: { kind: "apple", cell: { row: 8, column: 15 } } });
  const forecast = new Forecast();
  forecast.snapshot(game, 0);
  expect(forecast.show(TICK_MS)).toMatchObject({
    game: { body: { length: 2 }, food: undefined },
    due: 361,
  });

  const [up, left] = [forecast.turn(UP), forecast.turn(LEFT)];
  expect([up.tick, left.tick]).toEqual([2, 3]);
  expect(forecast.show(361).game?.body[0]).toMatchObject({ row: 7, column: 15 });
  forecast.grant(up, 3);
  expect(forecast.show(361).game?.body[0]).toMatchObject({ row: 8, column: 0 });
});

const SPEED_UPS: { name: string; before: number; shortest: number; after: number }[] = JSON.parse(
  readFileSync(new URL("../../../tests/data/snake-speed-up.json", import.meta.url), "utf8"),
);

test("a meal ahead gives the interval that the server's rules give", () => {
  for (const { name, before, shortest, after } of SPEED_UPS) {
    const game = create(SnakeGameSchema, {
      settings: {
        rows: 2,
        columns: 2,
        foodKinds: [{ name: "apple" }],
        minTickInterval: durationFromMs(shortest),
      },
      body: [{ row: 0, column: 0 }],
      direction: RIGHT,
      food: { kind: "apple", cell: { row: 0, column: 1 } },
      tickInterval: durationFromMs(before),
    });
    expect(afterGuess(game, undefined)?.tickInterval, name).toEqual(durationFromMs(after));
  }
});
