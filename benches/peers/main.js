// Runs the workload on a peer, and says what a turn cost, with the keys of ../common/report.rs.

/** @import { Player } from "./table.js" */
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { counter, cpuSeconds, serve } from "./process.js";
import { play } from "./table.js";

const GAMES = 128;
const WARM_UP_MS = 2_000;
const START_MS = 60_000;
const STALL_MS = 5_000;

const [peer, seconds, rate] = process.argv.slice(2);
/** @type {{ PACKAGE: string, seat: (url: string) => Promise<[Player, Player]> }} */
const { PACKAGE, seat } = await import(`./${peer}/players.js`);
const { pid, url } = await serve(`${peer}/server.js`);

/** @type {number[]} */
const turns = [];
const tables = Array.from({ length: GAMES }, () => ({ lastAnswer: 0 }));
let nextDue = 0;
/** With a rate, turns begin at even intervals. One that is late is not made up for. */
const awaitTurn = async () => {
  if (!rate) return;
  nextDue = Math.max(nextDue + 1e3 / Number(rate), performance.now());
  await sleep(nextDue - performance.now());
};
// Nothing awaits these loops, so a failure in one ends the process.
tables.forEach(async (table) => {
  for (;;) {
    await play(await seat(url), awaitTurn, (began, answered) => {
      turns.push(answered - began);
      table.lastAnswer = answered;
    });
  }
});

const sample = () => ({
  wall: performance.now() / 1e3,
  server: cpuSeconds(pid),
  client: cpuSeconds(process.pid),
  bytes: counter(pid, "io", "write_bytes"),
});

await sleep(WARM_UP_MS);
// A busy server is slow to take new connections, and every game must be in play when measured.
while (tables.some(({ lastAnswer }) => lastAnswer === 0)) {
  assert(performance.now() < START_MS, "a game never began");
  await sleep(10);
}
turns.length = 0;
const before = sample();
await sleep(1e3 * Number(seconds));
const after = sample();
const moving = tables.every(({ lastAnswer }) => performance.now() - lastAnswer < STALL_MS);
assert(moving && turns.length > 0, "a game stalled");

turns.sort((a, b) => a - b);
const [wall, server] = [after.wall - before.wall, after.server - before.server];
/** @type {(value: number, places: number) => number} */
const round = (value, places) => Math.round(value * 10 ** places) / 10 ** places;
/** @param {number} percent */
const percentile = (percent) => round(turns[Math.floor((turns.length * percent) / 100)] ?? NaN, 2);
const report = {
  peer,
  version: JSON.parse(readFileSync(`node_modules/${PACKAGE}/package.json`, "utf8")).version,
  games: GAMES,
  turns_per_s: Math.floor(turns.length / wall),
  server_cpu_us_per_turn: round((server * 1e6) / turns.length, 1),
  disk_bytes_per_turn: Math.floor((after.bytes - before.bytes) / turns.length),
  server_cpu_share: round(server / wall, 2),
  rss_mb: Math.round(counter(pid, "status", "VmRSS") / 1024),
  client_cpu_share: round((after.client - before.client) / wall, 2),
  p50_ms: percentile(50),
  p99_ms: percentile(99),
};
process.stdout.write(`${JSON.stringify(report)}\n`, () => process.exit());
