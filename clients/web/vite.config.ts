// Builds the page into dist/, which the server embeds.
import { defineConfig } from "vite";

export default defineConfig({
  // Relative addresses keep the page working under a reverse proxy's path prefix.
  base: "./",
  build: {
    // The Content-Security-Policy allows no fonts in data: URLs.
    assetsInlineLimit: 0,
    modulePreload: { polyfill: false },
    license: { fileName: "licenses.txt" },
  },
  server: {
    proxy: { "/snakepit.v1.": { target: process.env.SNAKEPIT_SERVER ?? "http://127.0.0.1:50051" } },
  },
});
