import { createRequire } from "node:module";
import { announce } from "../process.js";
import { game } from "./game.js";

const require = createRequire(import.meta.url);
/** @type {typeof import("boardgame.io/server")} */
const { Server } = require("boardgame.io/server");

const server = Server({ games: [game], origins: false });
// @ts-expect-error: the port goes to Node's `listen`, and only so can it be kept to loopback.
const { appServer } = await server.run({ port: { port: 0, host: "127.0.0.1" } });
announce(appServer);
