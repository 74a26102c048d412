// The gateway against the real server.
import assert from "node:assert/strict";
import { test } from "node:test";
import type { Interceptor } from "@connectrpc/connect";
import {
  BuzzerJudge,
  Code,
  type ConnectError,
  Direction,
  ErrorReason,
  GameStatus,
  type MultiplexRequest,
  reasonOf,
  verifyDice,
} from "snakepit";
import {
  collect,
  DICE,
  failureOf,
  Relay,
  serve,
  snakeGame,
  soloGame,
  until,
  upTo,
} from "./harness.js";

/** Notes the kinds of call in each message that a gateway sends. */
function recorder(): { batches: string[][]; interceptors: Interceptor[] } {
  const batches: string[][] = [];
  async function* noted<T>(messages: AsyncIterable<T>): AsyncGenerator<T> {
    for await (const message of messages) {
      batches.push((message as MultiplexRequest).calls.map(({ request }) => String(request.case)));
      yield message;
    }
  }
  const interceptor: Interceptor = (next) => (request) =>
    next(
      request.stream && request.method.name === "Multiplex"
        ? { ...request, message: noted(request.message) }
        : request,
    );
  return { batches, interceptors: [interceptor] };
}

test("calls and watches on many games count once and in order across kills", async (t) => {
  const server = await serve(t);
  const client = server.connect();
  const gateway = client.gateway();
  const games = await Promise.all(upTo(10).map(() => soloGame(client)));
  const snakeId = await snakeGame(client);
  const histories = games.map((gameId) => collect(gateway.watch(gameId)));
  const snake = collect(gateway.watchSnake(snakeId));

  const [rolls, ring] = [120, [Direction.UP, Direction.LEFT, Direction.DOWN, Direction.RIGHT]];
  let answered = 0;
  const roll = (gameId: string) =>
    gateway.rollDiceAndMove({ gameId, playerId: 1 }).finally(() => answered++);
  const moves = games.map((gameId) => Promise.all(upTo(rolls).map(() => roll(gameId))));
  const turns = upTo(40).map((turn) => ring[(turn - 1) % 4]);
  const steers = turns.map((direction) => gateway.steerSnake({ gameId: snakeId, direction }));
  for (const point of [100, 500]) {
    await until(() => answered >= point);
    await server.kill();
    assert.ok(answered < rolls * games.length, "the kill must meet calls that are under way");
    await server.start();
  }

  for (const [at, gameId] of games.entries()) {
    const sequences = (await moves[at])?.map(({ sequence }) => sequence - 1);
    assert.deepEqual(sequences, upTo(rolls));
    await client.games.cancelGame({ gameId });
    assert.equal((await verifyDice((await histories[at]) ?? [])).rolls, rolls);
  }
  await Promise.all(steers);
  assert.deepEqual((await client.arcade.getSnakeGame({ gameId: snakeId })).game?.queued, turns);
  const { game } = await client.arcade.endSnakeGame({ gameId: snakeId });
  assert.deepEqual((await snake).at(-1)?.value, game);
});

test("a hundred rolls whose answers are lost count once and in order", async (t) => {
  const server = await serve(t);
  const relay = await Relay.to(t, server);
  const client = server.connect();
  const gateway = server.connect({}, relay.url).gateway();
  await gateway.holdDice({ gameId: "none" });
  const request = { gameId: await soloGame(client), playerId: 1 };
  const rolled = async () => (await client.games.getGame(request)).game?.rolls;
  relay.mute = true;
  const rolls = Promise.all(upTo(100).map(() => gateway.rollDiceAndMove(request)));
  await until(async () => (await rolled()) === 100);
  relay.cut();
  const sequences = (await rolls).map(({ sequence }) => sequence - 1);
  assert.deepEqual(sequences, upTo(100));
  assert.equal(await rolled(), 100);
});

test("a hundred ticks count once, though the first is sent again after a hundred others", async (t) => {
  const server = await serve(t);
  const relay = await Relay.to(t, server);
  const client = server.connect();
  const gateway = server.connect({}, relay.url).gateway();
  await gateway.holdDice({ gameId: "none" });
  const settings = { manualClock: true, wrap: true };
  const { gameId } = await client.arcade.createSnakeGame({ settings, seed: "snakepit" });
  await client.arcade.startSnakeGame({ gameId });
  const ticked = async () => (await client.arcade.getSnakeGame({ gameId })).game?.tick;
  relay.mute = true;
  const ticks = Promise.all(upTo(100).map(() => gateway.tickSnakeGame({ gameId })));
  await until(async () => (await ticked()) === 1);
  for (const _ of upTo(100)) await client.arcade.tickSnakeGame({ gameId });
  relay.cut();
  await ticks;
  assert.equal(await ticked(), 200);
});

test("creations whose answers are lost make one game each", async (t) => {
  const server = await serve(t);
  const relay = await Relay.to(t, server);
  const client = server.connect();
  const gateway = server.connect({}, relay.url).gateway();
  await gateway.holdDice({ gameId: "none" });
  const count = async () =>
    (await client.games.listGames({})).games.length +
    (await client.arcade.listSnakeGames({})).games.length;
  relay.mute = true;
  const created = Promise.all([
    gateway.createSnakeGame({ settings: { manualClock: true }, start: true }),
    ...upTo(20).map(() => gateway.createGame({ playerIds: [1] })),
  ]);
  await until(async () => (await count()) === 21);
  relay.cut();
  const [{ gameId }] = await created;
  assert.equal(await count(), 21);
  const ticks = upTo(2).map(() => gateway.tickSnakeGame({ gameId }));
  assert.equal((await gateway.endSnakeGame({ gameId })).game?.tick, 2);
  await Promise.all(ticks);
});

test("large creations are answered together, and one that is refused fails alone", async (t) => {
  const gateway = (await serve(t)).connect().gateway();
  const randomBoard = { snakes: 500, ladders: 500 };
  const large = { playerIds: upTo(256), cellCount: 10_000, randomBoard };
  const refused = failureOf(gateway.createGame({ playerIds: upTo(100_000) }));
  const created = await Promise.all(upTo(20).map(() => gateway.createGame(large)));
  assert.equal(new Set(created.map(({ gameId }) => gameId)).size, 20);
  assert.match((await refused).rawMessage, /player_ids/);
});

test("calls made together share a message of at most 1,000", async (t) => {
  const { batches, interceptors } = recorder();
  const gateway = (await serve(t)).connect({ interceptors }).gateway();
  const hold = (game: number) => gateway.holdDice({ gameId: `${game}`, requestId: "r" });
  await hold(0);
  await Promise.all(upTo(2300).map(hold));
  assert.deepEqual(
    batches.map(({ length }) => length),
    [1, 1000, 1000, 300],
  );
});

test("presses in one game meet in the buzzer's window", async (t) => {
  const client = (await serve(t)).connect();
  const gateway = client.gateway();
  const buzzer = { judge: BuzzerJudge.LOTTERY, window: { seconds: 2n } };
  const { gameId } = await client.games.createGame({ playerIds: upTo(20), rules: { buzzer } });
  await Promise.all(upTo(20).map((playerId) => gateway.holdDice({ gameId, playerId })));
  const { kind } = (await gateway.watch(gameId, { afterSequence: 1 }).next()).value ?? {};
  assert.equal(kind?.case === "diceHeld" && kind.value.contenders.length, 20);
});

test("errors are those of plain calls, and a call that cannot be sent fails alone", async (t) => {
  const client = (await serve(t)).connect({ onRetry: assert.fail });
  const gateway = client.gateway();
  const [gameId, snakeId] = [await soloGame(client), await snakeGame(client)];
  const told = async (work: Promise<unknown>) => {
    const error = await failureOf(work);
    return [error.code, reasonOf(error), error.message];
  };
  for (const request of [{ gameId: "none" }, { gameId: snakeId, count: -1 }]) {
    const plain = await told(client.arcade.tickSnakeGame(request));
    assert.deepEqual(await told(gateway.tickSnakeGame(request)), plain);
  }
  const ahead = { afterSequence: 9 };
  assert.deepEqual(
    await told(gateway.watch(gameId, ahead).next()),
    await told(client.watch(gameId, ahead).next()),
  );

  const [unencodable, huge, fine] = await Promise.all([
    failureOf(gateway.holdDice({ gameId, playerId: 1.5 })),
    failureOf(gateway.holdDice({ gameId: "x".repeat(4 << 20) })),
    gateway.rollDiceAndMove({ gameId, playerId: 1 }),
  ]);
  assert.deepEqual([unencodable.code, huge.code], [Code.InvalidArgument, Code.OutOfRange]);
  assert.equal(fine.move?.die, DICE[0]);
});

test("a view's token replaces the key, and a missing one does not borrow it", async (t) => {
  const key = "open-sesame-0123456789";
  const client = (await serve(t, "--api-key", key)).connect({ token: key });
  const gateway = client.gateway();
  const { gameId, playerTokens } = await client.games.createGame({
    playerIds: [1, 2],
    requireTokens: true,
  });
  const holdAs = (token?: string) => gateway.withToken(token).holdDice({ gameId, playerId: 1 });
  assert.equal(reasonOf(await failureOf(holdAs(playerTokens[2]))), ErrorReason.NOT_ALLOWED);
  assert.equal(reasonOf(await failureOf(holdAs(playerTokens[3]))), ErrorReason.CREDENTIALS_NEEDED);
  assert.equal((await holdAs(playerTokens[1])).success, true);
  assert.equal((await gateway.rollDiceAndMove({ gameId, playerId: 1 })).success, true);
});

test("a call that is cancelled or late during an outage is never sent", async (t) => {
  const server = await serve(t);
  const client = server.connect();
  const gateway = client.gateway();
  const request = { gameId: await soloGame(client), playerId: 1 };
  await server.kill();
  const controller = new AbortController();
  const cancelled = failureOf(gateway.rollDiceAndMove(request, { signal: controller.signal }));
  const late = failureOf(gateway.rollDiceAndMove(request, { timeoutMs: 500 }));
  const patient = gateway.rollDiceAndMove(request);
  assert.equal((await late).code, Code.Unavailable);
  controller.abort();
  assert.equal((await cancelled).code, Code.Canceled);
  await server.start();
  assert.equal((await patient).sequence, 2);
});

test("a stream that goes silent is given up, and its unanswered roll counts once", async (t) => {
  const server = await serve(t);
  const relay = await Relay.to(t, server);
  const retries: ConnectError[] = [];
  const onRetry = (error: ConnectError) => retries.push(error);
  const client = server.connect({ silenceMs: 300, onRetry }, relay.url);
  const request = { gameId: await soloGame(client), playerId: 1 };
  relay.mute = true;
  const rolling = client.gateway().rollDiceAndMove(request);
  await until(() => retries.length > 0);
  assert.match(String(retries[0]), /silent for 300 ms/);
  relay.cut();
  assert.equal((await rolling).sequence, 2);
  assert.equal((await server.games.getGame(request)).game?.rolls, 1);
});

test("a watcher that nobody reads is dropped, holds up no call, and then misses nothing", async (t) => {
  const { batches, interceptors } = recorder();
  const client = (await serve(t, "--store", "memory")).connect({ interceptors });
  const gateway = client.gateway();
  const { gameId } = await client.games.createGame({
    cellCount: 10_000,
    players: [{ bot: true }],
    openSeats: 1,
    rules: { botDelay: {} },
    seed: "snakepit",
  });
  const unread = gateway.watch(gameId);
  const first = (await unread.next()).value;
  await client.games.startGame({ gameId });
  await until(() => batches.flat().includes("unwatch"));
  const other = { gameId: await soloGame(client), playerId: 1 };
  assert.equal((await gateway.rollDiceAndMove(other)).success, true);

  const history = [first ?? assert.fail(), ...(await collect(unread))];
  assert.equal(history.at(-1)?.status, GameStatus.OVER);
  assert.deepEqual(
    history.map(({ sequence }) => sequence),
    upTo(history.length),
  );
});

test("closing a gateway ends its own work, and closing the client ends every gateway's", async (t) => {
  const client = (await serve(t)).connect();
  const gameId = await soloGame(client);
  const [first, second] = [client.gateway(), client.gateway()];
  const [ofFirst, ofSecond] = [
    failureOf(collect(first.watch(gameId))),
    failureOf(collect(second.watch(gameId))),
  ];
  await first.holdDice({ gameId, playerId: 1 });
  first.close();
  assert.match((await ofFirst).message, /gateway is closed/);
  assert.equal((await failureOf(first.holdDice({ gameId }))).code, Code.Canceled);
  assert.equal((await second.holdDice({ gameId, playerId: 1 })).success, true);
  client.close();
  assert.equal((await ofSecond).code, Code.Canceled);
});
