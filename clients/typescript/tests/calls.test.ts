// Calls against the real server, over both transports.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { inspect } from "node:util";
import { create } from "@bufbuild/protobuf";
import { durationFromMs, durationMs } from "@bufbuild/protobuf/wkt";
import * as node from "snakepit";
import {
  BuzzerJudge,
  Code,
  connect,
  ErrorReason,
  errorMetadata,
  fieldViolations,
  LeaderboardKind,
  Overshoot,
  RollDiceAndMoveRequestSchema,
  Round,
  reasonOf,
} from "snakepit";
import * as browser from "snakepit/browser";
import { DICE, failureOf, Relay, serve, soloGame, TRANSPORTS, until } from "./harness.js";

const KEY = "open-sesame-0123456789";

for (const [name, connect] of TRANSPORTS) {
  test(`${name}: a roll whose answer is lost counts once`, async (t) => {
    const server = await serve(t);
    const relay = await Relay.to(t, server);
    const retries: Code[] = [];
    const client = connect(relay.url, { onRetry: ({ code }) => retries.push(code) });
    t.after(() => client.close());
    const gameId = await soloGame(client);
    const rolls = async () => (await server.games.getGame({ gameId })).game?.rolls;

    relay.mute = true;
    const rolling = client.games.rollDiceAndMove({ gameId, playerId: 1 });
    await until(async () => (await rolls()) === 1);
    relay.cut();
    assert.equal((await rolling).move?.die, DICE[0]);
    assert.equal(await rolls(), 1);
    assert.equal(retries[0], Code.Unavailable);
  });

  test(`${name}: an error gives its reason, its fields and its facts`, async (t) => {
    const client = connect((await serve(t)).url);
    const invalid = await failureOf(client.games.createGame({ playerIds: [1], boardSize: 101 }));
    assert.equal(invalid.code, Code.InvalidArgument);
    assert.equal(reasonOf(invalid), ErrorReason.INVALID_FIELD);
    assert.equal(fieldViolations(invalid)[0]?.field, "board_size");

    const player = { userId: "ann" };
    const { gameId } = await client.games.createGame({ players: [player], openSeats: 2 });
    const seated = await failureOf(client.games.joinGame({ gameId, player }));
    assert.equal(reasonOf(seated), ErrorReason.ALREADY_SEATED);
    assert.deepEqual(errorMetadata(seated), { game_id: gameId, user_id: "ann" });
  });

  test(`${name}: a call waits out a restart, until its time is up`, async (t) => {
    const server = await serve(t);
    const client = connect(server.url);
    const gameId = await soloGame(client);
    await server.kill();
    const waiting = client.games.rollDiceAndMove({ gameId, playerId: 1 });
    const late = await failureOf(client.games.getGame({ gameId }, { timeoutMs: 500 }));
    assert.equal(late.code, Code.Unavailable);
    await server.start();
    assert.equal((await waiting).move?.die, DICE[0]);
  });

  test(`${name}: a signal or a close ends a call that is waiting`, async (t) => {
    const server = await serve(t);
    const relay = await Relay.to(t, server);
    relay.mute = true;
    const client = connect(relay.url);
    const list = (signal?: AbortSignal) => failureOf(client.games.listGames({}, { signal }));
    const controller = new AbortController();
    const [cancelled, closed] = [list(controller.signal), list()];
    assert.equal((await list(AbortSignal.timeout(50))).code, Code.DeadlineExceeded);
    controller.abort();
    assert.equal((await cancelled).code, Code.Canceled);
    client.close();
    for (const error of [await closed, await list()])
      assert.equal(error.message, "[canceled] the client is closed");
  });
}

test("an attempt that hangs is given up for another", async (t) => {
  const server = await serve(t);
  let attempts = 0;
  const client = browser.connect(server.url, {
    attemptTimeoutMs: 200,
    fetch: (input, init) =>
      ++attempts > 1
        ? fetch(input, init)
        : new Promise((_, reject) => init?.signal?.addEventListener("abort", reject)),
  });
  assert.deepEqual((await client.games.listGames({})).games, []);
});

test("one message sent twice is two calls", async (t) => {
  const client = (await serve(t)).connect();
  const gameId = await soloGame(client);
  const request = create(RollDiceAndMoveRequestSchema, { gameId, playerId: 1 });
  for (const die of DICE.slice(0, 2))
    assert.equal((await client.games.rollDiceAndMove(request)).move?.die, die);
});

test("a request that cannot be encoded fails at once, and names its field", async (t) => {
  const client = (await serve(t)).connect({ onRetry: assert.fail });
  const error = await failureOf(client.games.holdDice({ gameId: "g", playerId: 1.5 }));
  assert.equal(error.code, Code.InvalidArgument);
  assert.match(error.message, /player_id/);
});

test("bad settings are refused in words, and no secret is shown", async () => {
  for (const address of [
    "127.0.0.1:1",
    "ftp://127.0.0.1",
    "http://a:hush@127.0.0.1",
    "http://127.0.0.1/x",
  ])
    assert.throws(() => connect(address), /must be http:\/\/HOST:PORT or https:\/\/HOST:PORT$/);
  const address = "http://127.0.0.1:1";
  assert.throws(() => connect(address, { tls: {} }), /need an https/);
  assert.throws(() => connect(address, { timeoutMs: Number.NaN }), /timeoutMs must be a positive/);
  assert.throws(() => connect(address, { token: "hush\n" }), /line break/);
  const client = connect(address, { token: "hush" });
  assert.match((await failureOf(client.withToken("é").games.listGames({}))).message, /ASCII/);
  assert.doesNotMatch(inspect([client, client.gateway()], { depth: 9 }), /hush/);
});

test("TLS trusts the roots that are given, and no others", async (t) => {
  const folder = mkdtempSync(join(tmpdir(), "snakepit-"));
  t.after(() => rmSync(folder, { recursive: true }));
  execFileSync("../testdata/make-certificate.sh", [folder], { stdio: "ignore" });
  const [cert, key] = [join(folder, "cert.pem"), join(folder, "key.pem")];
  const server = await serve(t, "--tls-cert", cert, "--tls-key", key);
  assert.ok(await soloGame(server.connect({ tls: { ca: readFileSync(cert) } })));
  const untrusted = await failureOf(soloGame(server.connect({ timeoutMs: 1000 })));
  assert.match(untrusted.message, /self-signed certificate/);
});

test("users meet in a pool, find their seats and appear on a leaderboard", async (t) => {
  const client = (await serve(t, "--api-key", KEY)).connect({ token: KEY });
  const stranger = await failureOf(client.withToken("").games.listGames({}));
  assert.equal(reasonOf(stranger), ErrorReason.CREDENTIALS_NEEDED);

  const game = { cellCount: 1, leaderboards: ["cup"], rules: { overshoot: Overshoot.WIN } };
  const match = (userId: string) => client.matches.quickMatch({ game, players: [{ userId }] });
  const [{ gameId }, second] = [await match("ann"), await match("bo")];
  assert.equal(second.gameId, gameId);

  const { userToken: token } = await client.users.createUserToken({ userId: "ann" });
  const { playerId, playerToken } = await client.withToken(token).users.getSeat({ gameId });
  const ann = client.withToken(playerToken);
  await ann.games.holdDice({ gameId, playerId });
  await ann.games.rollDiceAndMove({ gameId, playerId });
  const { entries } = await client.leaderboards.getLeaderboard({
    kind: LeaderboardKind.LADDERS_WINS,
    name: "cup",
  });
  assert.equal(entries[0]?.userId, "ann");
  assert.equal((await client.verifyGame(gameId)).rolls, 1);
});

for (const [name, connect] of TRANSPORTS)
  test(`${name}: a user is banned, let back and forgotten`, async (t) => {
    const client = connect((await serve(t, "--api-key", KEY)).url, { token: KEY });
    t.after(() => client.close());
    const userId = "ada";
    const { userToken } = await client.users.createUserToken({ userId, name: "Ada" });
    const ada = client.withToken(userToken);

    await client.users.banUser({ userId });
    const banned = await failureOf(ada.matches.quickMatch({ players: [{}] }));
    assert.equal(reasonOf(banned), ErrorReason.USER_BANNED);
    assert.deepEqual(errorMetadata(banned), { user_id: userId });

    await client.users.unbanUser({ userId });
    const { seats } = await ada.matches.quickMatch({ players: [{}] });
    assert.equal(seats[0]?.player?.name, "Ada");

    await client.users.forgetUser({ userId });
    const forgotten = await failureOf(ada.leaderboards.listLeaderboards({}));
    assert.equal(reasonOf(forgotten), ErrorReason.CREDENTIALS_NEEDED);
  });

test("a round opens after the rest, and the quicker reaction wins though it comes later", async (t) => {
  const client = (await serve(t)).connect();
  const buzzer = {
    rest: durationFromMs(100),
    window: durationFromMs(2000),
    judge: BuzzerJudge.FASTEST_REACTION,
  };
  const { gameId, game } = await client.games.createGame({ playerIds: [1, 2], rules: { buzzer } });
  const round = new Round(game?.rules);
  assert.ok(round.restMs > 0 && round.restMs <= 100);
  await round.opened();
  const quick = round.reaction();
  await until(() => durationMs(round.reaction()) > durationMs(quick) + 20);
  const [, second] = await Promise.all([
    client.games.holdDice({ gameId, playerId: 1, reaction: round.reaction() }),
    client.games.holdDice({ gameId, playerId: 2, reaction: quick }),
  ]);
  assert.equal(second.success, true);
});

test("every file of the contract is exported", () => {
  for (const file of readdirSync("../../proto/snakepit/v1"))
    assert.ok(`file_snakepit_v1_${file.replace(".proto", "")}` in node, file);
});
