// The package in Node, where it speaks gRPC over one HTTP/2 connection.
import type { SecureClientSessionOptions } from "node:http2";
import { createClient, type Interceptor } from "@connectrpc/connect";
import { createGrpcTransport, Http2SessionManager } from "@connectrpc/connect-node";
import { Client as CommonClient } from "./client.js";
import { Gateway } from "./gateway/gateway.js";
import { Multiplexer } from "./gateway/multiplexer.js";
import { Lifetime } from "./lifetime.js";
import { safeTransport } from "./safe-transport.js";
import { newSession, type Options, parseAddress } from "./session.js";
import { GatewayService } from "./v1.js";

export * from "./common.js";
export type { Client, Gateway };

/** Pings find a dead connection, on which a stream would otherwise be opened again in vain. */
const PINGS = { pingIntervalMs: 10_000, pingTimeoutMs: 5000 };

export interface ConnectOptions extends Options {
  /** Connect's own, for tracing and the like. They see each attempt. */
  interceptors?: Interceptor[];
  /** For an https address, such as `{ ca }` to trust your own roots in place of Node's. */
  tls?: SecureClientSessionOptions;
}

class Client extends CommonClient {
  /** A gateway with this view's settings. Once used, it keeps Node running until it is closed. */
  gateway(): Gateway {
    const lifetime = new Lifetime("gateway");
    const session = { ...this.session, lifetime };
    const stub = createClient(GatewayService, safeTransport(this.transport, session));
    const multiplexer = new Multiplexer(stub, session);
    lifetime.onClose(this.session.lifetime.onClose(() => lifetime.close()));
    // The gateway's calls need no token of their own, since the stream carries this view's.
    return new Gateway(multiplexer, { ...session, token: undefined });
  }
}

/** Connects on first use. The address is as the server prints it, and https means TLS. */
export function connect(address: string, options: ConnectOptions = {}): Client {
  const { interceptors, tls } = options;
  const { origin: baseUrl, protocol } = parseAddress(address, "refused");
  if (tls && protocol !== "https:") throw new TypeError("TLS settings need an https:// address");
  const session = newSession(new Lifetime("client"), options);
  const sessionManager = new Http2SessionManager(baseUrl, PINGS, tls);
  session.lifetime.onClose((error) => queueMicrotask(() => sessionManager.abort(error)));
  return new Client(createGrpcTransport({ baseUrl, interceptors, sessionManager }), session);
}
