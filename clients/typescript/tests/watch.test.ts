// Watchers against the real server, over both transports.
import assert from "node:assert/strict";
import { test } from "node:test";
import type { Interceptor } from "@connectrpc/connect";
import { Code, ConnectError, FeedChange, UnprovenError, verifyDice } from "snakepit";
import * as browser from "snakepit/browser";
import {
  collect,
  failureOf,
  serve,
  snakeGame,
  soloGame,
  TRANSPORTS,
  until,
  upTo,
} from "./harness.js";

for (const [name, connect] of TRANSPORTS) {
  test(`${name}: watchers and the feed miss and repeat nothing across a kill`, async (t) => {
    const server = await serve(t);
    const client = connect(server.url);
    t.after(() => client.close());
    const [gameId, snakeId] = [await soloGame(client), await snakeGame(client)];
    let live = 0;
    const options = { onLive: () => live++ };
    const events = collect(client.watch(gameId, options));
    const updates = collect(client.watchSnake(snakeId, options));
    const changes = (async () => {
      const seen: FeedChange[] = [];
      for await (const { entry } of client.watchFeed({}, options)) {
        if (entry?.gameId === gameId && seen.push(entry.change) === 3) return seen;
      }
      return seen;
    })();
    await until(() => live === 3);
    await client.games.rollDiceAndMove({ gameId, playerId: 1 });
    await assert.rejects(client.verifyGame(gameId), UnprovenError);

    await server.kill();
    await server.start();
    await until(() => live === 6);
    await client.games.rollDiceAndMove({ gameId, playerId: 1 });
    await client.games.cancelGame({ gameId });
    await client.arcade.tickSnakeGame({ gameId: snakeId });
    await client.arcade.endSnakeGame({ gameId: snakeId });

    assert.deepEqual(
      (await events).map(({ sequence }) => sequence),
      upTo(4),
    );
    assert.equal((await verifyDice(await events)).rolls, 2);
    assert.deepEqual(
      (await updates).map((update) => update.case),
      ["snapshot", "snapshot", "step", "snapshot"],
    );
    assert.deepEqual(await changes, [FeedChange.CREATED, FeedChange.STARTED, FeedChange.ENDED]);
  });
}

test("leaving the loop, a signal and a close each give the server its stream back", async (t) => {
  const server = await serve(t, "--max-streams", "1");
  const [client, gameId] = [server.connect(), await soloGame(server.connect())];
  for await (const _ of client.watch(gameId)) break;

  const controller = new AbortController();
  const second = client.watch(gameId, { signal: controller.signal });
  await second.next();
  controller.abort();
  assert.equal((await failureOf(second.next())).code, Code.Canceled);

  const third = client.watch(gameId);
  await third.next();
  client.close();
  assert.equal((await failureOf(third.next())).code, Code.Canceled);
  assert.equal((await server.connect().watch(gameId).next()).value?.sequence, 1);
});

test("a reader that takes its time is not taken for a silent server", async (t) => {
  const server = await serve(t);
  const gameId = await soloGame(server.connect());
  await server.games.cancelGame({ gameId });
  const watcher = browser.connect(server.url, { onRetry: assert.fail }).watch(gameId);
  t.mock.timers.enable({ apis: ["setTimeout"] });
  await watcher.next();
  t.mock.timers.tick(60_000);
  t.mock.timers.reset();
  assert.equal((await collect(watcher)).length, 1);
});

test("a replay that breaks goes on where it was", async (t) => {
  const server = await serve(t);
  const gameId = await snakeGame(server.connect());
  await server.arcade.tickSnakeGame({ gameId, count: 4 });
  await server.arcade.endSnakeGame({ gameId });
  const { replay } = await server.arcade.getSnakeReplay({ gameId });
  let attempts = 0;
  async function* cut<T>(messages: AsyncIterable<T>, after: number): AsyncGenerator<T> {
    yield* (await collect(messages)).slice(0, after);
    throw new ConnectError("cut", Code.Unavailable);
  }
  const breaking: Interceptor = (next) => async (request) => {
    const response = await next(request);
    const after = [3, 2][attempts++];
    return response.stream && after
      ? { ...response, message: cut(response.message, after) }
      : response;
  };
  const whole = await collect(server.connect().playReplay(replay));
  assert.equal(whole.length, 6);
  assert.deepEqual(
    await collect(server.connect({ interceptors: [breaking] }).playReplay(replay)),
    whole,
  );
  assert.equal(attempts, 3);
});
