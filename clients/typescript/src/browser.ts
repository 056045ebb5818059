import { createGrpcWebTransport } from "@connectrpc/connect-web";
import { Client } from "./client.js";
import { createUnavailableError } from "./errors.js";
import { TicketUse } from "./gen/simmux/v1/auth_pb.js";
import { buildActorMetadata, createAuthInterceptor } from "./metadata.js";
import { SocketTransport } from "./socket-transport.js";

const TICKET_TIMEOUT_MS = 10_000;

export interface ConnectOptions {
  /** The daemon's `web_url`. By default, this page's origin. */
  url?: string;
  /** A token's secret. The panel's own origin may rely on its cookie instead. */
  token?: string;
  /** Identifies this client in claims and the event log. */
  actor?: string;
}

/** Connect from a web page: unary calls use gRPC-Web, and streams share one WebSocket. */
export function connect({ url = location.origin, token, actor }: ConnectOptions = {}): Client {
  const { unary } = createGrpcWebTransport({
    baseUrl: url,
    interceptors: [createAuthInterceptor(token, actor)],
    fetch: fetchOrExplain,
  });

  // A browser hides why a WebSocket handshake failed. Requesting a ticket first exposes the reason.
  const socket = new SocketTransport(async () => {
    const { ticket } = await client.auth.createTicket({ use: TicketUse.WEBSOCKET }, { timeoutMs: TICKET_TIMEOUT_MS });
    return new URL(`/ws?${new URLSearchParams({ ticket })}`, url.replace(/^http/, "ws"));
  }, buildActorMetadata(actor));

  const client: Client = new Client({ unary, stream: socket.stream }, () => socket.close());
  return client;
}

const fetchOrExplain: typeof fetch = async (url, init) => {
  try {
    return await fetch(url, init);
  } catch (error) {
    if (init?.signal?.aborted) throw error;
    const isCrossOrigin = new URL(String(url)).origin !== globalThis.location?.origin;
    const remedy = "Check that the daemon runs, and that allowed_origins in its config.toml lists this page's origin.";
    throw createUnavailableError("The daemon cannot be reached.", isCrossOrigin ? remedy : undefined);
  }
};
