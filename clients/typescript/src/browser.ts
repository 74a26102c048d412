// The package in a browser, where it speaks gRPC-Web through fetch.
import type { Interceptor } from "@connectrpc/connect";
import { createGrpcWebTransport } from "@connectrpc/connect-web";
import { Client } from "./client.js";
import { Lifetime } from "./lifetime.js";
import { newSession, type Options, parseAddress } from "./session.js";

export * from "./common.js";
export type { Client };

export interface ConnectOptions extends Options {
  /** Connect's own, for tracing and the like. They see each attempt. */
  interceptors?: Interceptor[];
  /** In place of the browser's. */
  fetch?: typeof fetch;
}

/** The address is as the server prints it, with a reverse proxy's path prefix if there is one. */
export function connect(address: string, options: ConnectOptions = {}): Client {
  const { interceptors, fetch } = options;
  const baseUrl = parseAddress(address, "allowed").href;
  const session = newSession(new Lifetime("client"), options);
  return new Client(createGrpcWebTransport({ baseUrl, interceptors, fetch }), session);
}
