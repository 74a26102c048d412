// A peer as a child process, and what Linux counts about it.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";

/** `/proc` counts CPU time in hundredths of a second. */
const TICKS_A_SECOND = 100;

/** @param {string} script Runs on the first core, and must call `announce`. */
export async function serve(script) {
  const child = spawn("taskset", ["-c", "0", process.execPath, script], {
    stdio: ["ignore", process.stderr, process.stderr, "ipc"],
  });
  child.on("exit", () => assert.fail("the server stopped"));
  process.on("exit", () => child.kill("SIGKILL"));
  const [port] = await once(child, "message");
  assert(child.pid);
  return { pid: child.pid, url: `http://127.0.0.1:${port}` };
}

/**
 * Tells the parent where this server listens, and ends with the parent.
 * @param {import("node:net").Server | undefined} listener
 */
export function announce(listener) {
  const address = listener?.address();
  assert(address && typeof address === "object" && process.send);
  process.on("disconnect", () => process.exit());
  process.send(address.port);
}

/** @param {number} pid The answer is the user and system time of all its threads. */
export function cpuSeconds(pid) {
  const stat = readFileSync(`/proc/${pid}/stat`, "utf8");
  const [user, system] = stat
    .slice(stat.lastIndexOf(")") + 2)
    .split(" ")
    .slice(11);
  return (Number(user) + Number(system)) / TICKS_A_SECOND;
}

/** @type {(pid: number, file: "io" | "status", name: string) => number} */
export const counter = (pid, file, name) => {
  const line = new RegExp(`^${name}:\\s*(\\d+)`, "m");
  return Number(line.exec(readFileSync(`/proc/${pid}/${file}`, "utf8"))?.[1]);
};
