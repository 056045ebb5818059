import { create, type DescMessage, fromBinary, type MessageInitShape, toBinary } from "@bufbuild/protobuf";
import { Code, type Transport } from "@connectrpc/connect";
import { trailerParse, validateTrailer } from "@connectrpc/connect/protocol-grpc-web";
import { Socket } from "./socket.js";

/** Streaming calls of every kind on one WebSocket, which opens with the first call and again after it is lost. */
export class SocketTransport implements Pick<Transport, "stream"> {
  readonly #getUrl: () => Promise<URL>;
  readonly #metadata: Record<string, string>;
  #socket: Promise<Socket> | undefined;

  constructor(getUrl: () => Promise<URL>, metadata: Record<string, string>) {
    this.#getUrl = getUrl;
    this.#metadata = metadata;
  }

  readonly stream: Transport["stream"] = async (method, signal, timeoutMs, headers, requests) => {
    const metadata = new Headers([...Object.entries(this.#metadata), ...new Headers(headers)]);
    if (timeoutMs) metadata.set("grpc-timeout", `${Math.ceil(timeoutMs)}m`);
    this.#socket ??= this.#connect();
    const socket = await this.#socket;
    signal?.throwIfAborted();
    const stream = socket.open(`/${method.parent.typeName}/${method.name}`, metadata);
    const cancel = () => stream.cancel(signal?.reason);
    signal?.addEventListener("abort", cancel);
    stream.writeAll(serializeRequests(method.input, requests)).catch((error) => stream.cancel(error));

    const [header, trailer] = [new Headers(), new Headers()];
    async function* readResponses() {
      try {
        for await (const response of stream.readAll()) yield fromBinary(method.output, response);
      } finally {
        signal?.removeEventListener("abort", cancel);
      }
      signal?.throwIfAborted();
      for (const [key, value] of trailerParse(stream.trailers ?? new Uint8Array())) trailer.append(key, value);
      // A socket keeps the credential that opened it. Reconnecting may pick up a newer cookie.
      if (trailer.get("grpc-status") === `${Code.Unauthenticated}`) socket.close("The token is no longer valid.");
      validateTrailer(trailer, header);
    }
    return { stream: true, service: method.parent, method, header, trailer, message: readResponses() };
  };

  close(): void {
    this.#socket?.then(
      (socket) => socket.close("The client was closed."),
      () => {},
    );
  }

  async #connect(): Promise<Socket> {
    const clearSocket = () => {
      this.#socket = undefined;
    };
    try {
      const socket = new Socket(await this.#getUrl(), clearSocket);
      await socket.opened;
      return socket;
    } catch (error) {
      clearSocket();
      throw error;
    }
  }
}

async function* serializeRequests<I extends DescMessage>(schema: I, messages: AsyncIterable<MessageInitShape<I>>) {
  for await (const message of messages) yield toBinary(schema, create(schema, message));
}
