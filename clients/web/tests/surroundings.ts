// The servers behind a test: one, one with TLS, or two on a PostgreSQL.
import { execFileSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { Server } from "../../typescript/tests/server";

export type Surroundings = "plain" | "tls" | "cluster";

export interface Servers {
  /** The test calls this one, and so it owns the games that the test creates. */
  server: Server;
  /** Browsers come to this one. */
  front: Server;
}

function certified(flags: string[], folder: string): Server {
  const [certificate, key] = [join(folder, "certificate.pem"), join(folder, "key.pem")];
  const request = "req -x509 -nodes -newkey ec -pkeyopt ec_paramgen_curve:P-256 -subj /CN=snakepit";
  const names = ["-addext", "subjectAltName=IP:127.0.0.1"];
  execFileSync("openssl", [...request.split(" "), ...names, "-out", certificate, "-keyout", key], {
    stdio: "pipe",
  });
  return new Server([...flags, "--tls-cert", certificate, "--tls-key", key], {
    tls: { ca: readFileSync(certificate) },
  });
}

/** A cluster's database is on the PostgreSQL that the PG variables name, as pg_virtualenv sets them. */
export async function startServers(
  kind: Surroundings,
  flags: string[],
  folder: string,
): Promise<Servers> {
  if (kind === "cluster") {
    if (!process.env.PGPORT) throw new Error("Run the cluster's tests by `npm run test:cluster`.");
    const database = `snakepit-${randomUUID()}`;
    execFileSync("createdb", [database]);
    flags.push("--store", `postgres:///${database}`);
  }
  const server = kind === "tls" ? certified(flags, folder) : new Server(flags);
  const front = kind === "cluster" ? new Server(flags) : server;
  await Promise.all([...new Set([server, front])].map((each) => each.start()));
  return { server, front };
}
