import { readFileSync } from "node:fs";
import { BlockList, isIP } from "node:net";
import { createGrpcTransport, Http2SessionManager } from "@connectrpc/connect-node";
import { Client } from "./client.js";
import { findLocalDaemon, localDaemon } from "./discovery.js";
import { SimmuxError } from "./errors.js";
import { Reason } from "./gen/simmux/v1/errors_pb.js";
import { createAuthInterceptor } from "./metadata.js";

export { type LocalDaemon, localDaemon } from "./discovery.js";

const DEFAULT_PORT = "7470";
const MAX_RESPONSE_BYTES = 64 * 1024 * 1024;
const KEEPALIVE = { pingIntervalMs: 10_000, pingTimeoutMs: 20_000 };

export interface NodeOptions {
  /** `HOST:PORT` on loopback or a tailnet, or `https://HOST:PORT`. By default SIMMUX_ADDRESS, or the local daemon. */
  address?: string;
  /** By default SIMMUX_TOKEN, or the local daemon's. */
  token?: string;
  /** Identifies this client in claims and the event log. */
  actor?: string;
  /** A PEM file to trust instead of the usual authorities. By default SIMMUX_CA_FILE. */
  caFile?: string;
}

/** Connect by gRPC. */
export function connect(options: NodeOptions = {}): Client {
  const { address, token } = findCredentials(options);
  const baseUrl = parseOrigin(address);
  const sessionManager = new Http2SessionManager(baseUrl, KEEPALIVE, { ca: readCaFile(options) });
  const interceptors = [createAuthInterceptor(token, options.actor)];
  const transport = createGrpcTransport({ baseUrl, sessionManager, interceptors, readMaxBytes: MAX_RESPONSE_BYTES });
  return new Client(transport, () => sessionManager.abort());
}

function findCredentials(options: NodeOptions): { address: string; token: string } {
  const address = (options.address || process.env.SIMMUX_ADDRESS || "").trim();
  const token = (options.token || process.env.SIMMUX_TOKEN || "").trim();
  if (/[^ -~]/.test(token)) {
    throw new SimmuxError(Reason.UNAUTHENTICATED, "The token contains invalid characters.", "Copy it again.");
  }
  if (address && token) return { address, token };
  // The local daemon's token is never sent anywhere else.
  if (address && findLocalDaemon()?.address !== address.replace(/^http:\/\//, "").replace("localhost", "127.0.0.1")) {
    const remedy = "Set SIMMUX_TOKEN to one from `simmux token create` on that machine.";
    throw new SimmuxError(Reason.UNAUTHENTICATED, `There is no token for ${address}.`, remedy);
  }
  const local = localDaemon();
  return { address: local.address, token: token || local.token };
}

function parseOrigin(address: string): string {
  const absolute = address.includes("://") ? address : `http://${address}`;
  const url = URL.canParse(absolute) ? new URL(absolute) : undefined;
  if (!url || !["http:", "https:"].includes(url.protocol) || url.pathname !== "/") {
    throw new SimmuxError(
      Reason.BAD_CONFIG,
      `${address} is not a daemon's address.`,
      "Write HOST:PORT or https://HOST:PORT.",
    );
  }
  if (url.protocol === "https:") return url.origin;
  if (!isPrivateHost(url.hostname.replace(/^\[|\]$/g, ""))) {
    throw new SimmuxError(
      Reason.BAD_CONFIG,
      `${url.hostname} is neither on loopback nor on a tailnet, so the token would be sent in plaintext.`,
      `Use https://${url.host}, or the machine's full tailnet name (NAME.TAILNET.ts.net).`,
    );
  }
  if (!/:\d+\/?$/.test(address)) url.port = DEFAULT_PORT;
  return url.origin;
}

function isPrivateHost(host: string): boolean {
  if (!isIP(host)) return host === "localhost" || host.endsWith(".ts.net");
  const networks = new BlockList();
  networks.addSubnet("127.0.0.0", 8);
  networks.addSubnet("100.64.0.0", 10);
  networks.addSubnet("::1", 128, "ipv6");
  networks.addSubnet("fd7a:115c:a1e0::", 48, "ipv6");
  return networks.check(host, isIP(host) === 6 ? "ipv6" : "ipv4");
}

function readCaFile({ caFile = process.env.SIMMUX_CA_FILE }: NodeOptions): Buffer | undefined {
  try {
    return caFile ? readFileSync(caFile) : undefined;
  } catch (error) {
    throw new SimmuxError(Reason.BAD_CONFIG, `Cannot read ${caFile}: ${(error as Error).message}`);
  }
}
