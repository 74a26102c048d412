// The page's tests: the system's browsers against the real server, which serves its own bundle.
// All run in Chromium. Those tagged @main also run in Firefox over TLS, and against a cluster.
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { defineConfig } from "@playwright/test";
import type { Surroundings } from "./tests/surroundings";

function installed(...names: string[]): string {
  const folders = (process.env.PATH ?? "").split(delimiter);
  const found = names.flatMap((name) => folders.map((it) => join(it, name))).find(existsSync);
  if (!found) throw new Error(`There is no \`${names[0]}\` on PATH. Run .ci/install/web.sh.`);
  return found;
}

const chromium = {
  launchOptions: {
    executablePath: installed("chromium"),
    // A name that is not localhost gets the treatment of plain HTTP on a LAN.
    args: ["--host-resolver-rules=MAP snakepit.test 127.0.0.1", "--no-proxy-server"],
  },
};
// This channel drives an ordinary Firefox, by WebDriver BiDi. From 1.65 on, Playwright
// needs a command that Firefox ESR 153 lacks.
const firefox = {
  browserName: "firefox",
  channel: "moz-firefox",
  launchOptions: { executablePath: installed("firefox-esr", "firefox") },
} as const;

export default defineConfig<{ surroundings: Surroundings }>({
  testDir: "tests",
  workers: 1,
  forbidOnly: true,
  reporter: "list",
  // These only bound a failure. No test waits for time to pass.
  timeout: 180_000,
  expect: { timeout: 30_000 },
  projects: [
    { name: "chromium", use: chromium, grepInvert: /@cluster/ },
    { name: "firefox", use: { ...firefox, surroundings: "tls" }, grep: /@main/ },
    { name: "cluster", use: { ...chromium, surroundings: "cluster" }, grep: /@main|@cluster/ },
    { name: "bench", use: chromium, testMatch: "*.bench.ts" },
  ],
});
