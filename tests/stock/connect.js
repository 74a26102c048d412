// Plays a turn with Connect's own client for Node, in each form that it can send.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { createFileRegistry, fromBinary } from "@bufbuild/protobuf";
import { FileDescriptorSetSchema } from "@bufbuild/protobuf/wkt";
import { Code, createClient } from "@connectrpc/connect";
import { compressionGzip, createConnectTransport } from "@connectrpc/connect-node";

const contract = readFileSync(new URL("../../proto/baseline.binpb", import.meta.url));
const registry = createFileRegistry(fromBinary(FileDescriptorSetSchema, contract));
const service = registry.getService("snakepit.v1.GameService");

async function play(games) {
  const { gameId } = await games.createGame({ playerIds: [1, 2], seed: "example" });
  const events = [];
  for await (const { update } of games.watchGame({ gameId, afterSequence: 0 })) {
    events.push(update.value.kind.case);
    if (events.length > 1) continue;
    assert.equal((await games.holdDice({ gameId, playerId: 1 })).success, true);
    assert.equal((await games.holdDice({ gameId, playerId: 2 })).success, false);
    assert.equal((await games.rollDiceAndMove({ gameId, playerId: 1 })).move.toCell, 14);
    await games.cancelGame({ gameId });
  }
  assert.deepEqual(events, ["created", "diceHeld", "moved", "cancelled"]);

  await assert.rejects(games.createGame({ playerIds: [1], boardSize: -1 }), (error) => {
    assert.equal(error.code, Code.InvalidArgument);
    const types = error.details.map((detail) => detail.type);
    assert.deepEqual(types, ["google.rpc.ErrorInfo", "google.rpc.BadRequest"]);
    return true;
  });
  const missing = games.watchGame({ gameId: "none" })[Symbol.asyncIterator]();
  await assert.rejects(missing.next(), { code: Code.NotFound });
}

for (const httpVersion of ["1.1", "2"]) {
  for (const useBinaryFormat of [true, false]) {
    for (const sendCompression of [undefined, compressionGzip]) {
      const form = useBinaryFormat ? "protobuf" : "JSON";
      console.log(`connect-es: HTTP/${httpVersion}, ${form}, ${sendCompression?.name ?? "plain"}`);
      const transport = createConnectTransport({
        baseUrl: process.env.SNAKEPIT_SERVER,
        httpVersion,
        useBinaryFormat,
        sendCompression,
        compressMinBytes: 0,
        defaultTimeoutMs: 60_000,
      });
      await play(createClient(service, transport));
    }
  }
}
