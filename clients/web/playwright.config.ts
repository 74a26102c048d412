// The page's tests: the system's Chromium against the real server, which serves its own bundle.
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { defineConfig } from "@playwright/test";

const chromium = (process.env.PATH ?? "")
  .split(delimiter)
  .map((folder) => join(folder, "chromium"))
  .find(existsSync);
if (!chromium) throw new Error("There is no `chromium` on PATH. Run .ci/install/web.sh.");

export default defineConfig({
  testDir: "tests",
  workers: 1,
  forbidOnly: true,
  reporter: "list",
  // These only bound a failure. No test waits for time to pass.
  timeout: 180_000,
  expect: { timeout: 30_000 },
  use: {
    launchOptions: {
      executablePath: chromium,
      // A name that is not localhost gets the treatment of plain HTTP on a LAN.
      args: ["--host-resolver-rules=MAP snakepit.test 127.0.0.1", "--no-proxy-server"],
    },
  },
});
