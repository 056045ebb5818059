import { createUnavailableError, SimmuxError } from "./errors.js";
import { Reason } from "./gen/simmux/v1/errors_pb.js";
import { Queue } from "./queue.js";

// The framing is described in docs/web.md.
enum Kind {
  Open = 1,
  Message,
  End,
  Cancel,
  Credit,
  Ping,
}

const PREFIX_BYTES = 5;
const REQUEST_WINDOW_BYTES = 1024 * 1024;
const MAX_MESSAGE_BYTES = 4 * 1024 * 1024;
const MAX_UNREAD_BYTES = 64 * 1024 * 1024;
// A silent socket is pinged after one check, and closed after `MAX_SILENT_CHECKS`.
const CHECK_MS = 4000;
const MAX_SILENT_CHECKS = 4;

type Send = (kind: Kind, payload?: Uint8Array) => void;

/** One call on the socket. */
export class Stream {
  /** Set once the daemon has ended the call. */
  trailers: Uint8Array | undefined;
  readonly #send: Send;
  readonly #unregister: () => void;
  readonly #responses = new Queue<Uint8Array>();
  #unreadBytes = 0;
  #uncreditedBytes = 0;
  #isEnded = false;
  #wakeWriter = () => {};

  constructor(send: Send, unregister: () => void) {
    this.#send = send;
    this.#unregister = unregister;
  }

  /** Sends requests as the window allows, until they or the call end. */
  async writeAll(requests: AsyncIterable<Uint8Array>): Promise<void> {
    for await (const request of requests) {
      if (request.length > MAX_MESSAGE_BYTES) {
        throw new SimmuxError(Reason.LIMIT_EXCEEDED, `The request is isEnded the limit of ${MAX_MESSAGE_BYTES} bytes.`);
      }
      while (this.#uncreditedBytes >= REQUEST_WINDOW_BYTES && !this.#isEnded) {
        await new Promise<void>((wake) => {
          this.#wakeWriter = wake;
        });
      }
      if (this.#isEnded) return;
      this.#uncreditedBytes += PREFIX_BYTES + request.length;
      this.#send(Kind.Message, request);
    }
    if (!this.#isEnded) this.#send(Kind.End);
  }

  async *readAll(): AsyncIterable<Uint8Array> {
    for await (const response of this.#responses) {
      this.#unreadBytes -= response.length;
      yield response;
    }
  }

  cancel(error: unknown): void {
    if (!this.#isEnded) this.#send(Kind.Cancel);
    this.#responses.abort(error);
    this.end();
  }

  end(error?: unknown): void {
    this.#isEnded = true;
    this.#responses.end(error);
    this.#wakeWriter();
    this.#unregister();
  }

  receive(kind: Kind, payload: Uint8Array): void {
    if (kind === Kind.Message) {
      this.#unreadBytes += payload.length;
      this.#responses.push(payload);
      if (this.#unreadBytes > MAX_UNREAD_BYTES) {
        this.cancel(new SimmuxError(Reason.LIMIT_EXCEEDED, `Over ${MAX_UNREAD_BYTES} bytes of responses went unread.`));
      }
    } else if (kind === Kind.Credit) {
      this.#uncreditedBytes -= new DataView(payload.buffer, payload.byteOffset).getUint32(0);
      this.#wakeWriter();
    } else if (kind === Kind.End) {
      this.trailers = payload;
      this.end();
    }
  }
}

/** One connection to the bridge's WebSocket. */
export class Socket {
  readonly opened: Promise<void>;
  readonly #socket: WebSocket;
  readonly #streams = new Map<number, Stream>();
  readonly #watchdog = setInterval(() => this.#checkLiveness(), CHECK_MS);
  readonly #onClose: () => void;
  #rejectOpen: (error: SimmuxError) => void = () => {};
  #failure: SimmuxError | undefined;
  #silentChecks = 0;
  #lastId = 0;

  constructor(url: URL, onClose: () => void) {
    this.#onClose = onClose;
    this.#socket = new WebSocket(url);
    this.#socket.binaryType = "arraybuffer";
    this.#socket.onmessage = ({ data }) => this.#receive(data);
    this.#socket.onclose = ({ reason }) => this.close(reason || "The connection to the daemon was lost.");
    this.opened = new Promise((resolve, reject) => {
      this.#socket.onopen = () => resolve();
      this.#rejectOpen = reject;
    });
  }

  open(path: string, metadata: Headers): Stream {
    if (this.#failure) throw this.#failure;
    const id = ++this.#lastId;
    const stream = new Stream(
      (kind, payload) => this.#send(kind, id, payload),
      () => this.#streams.delete(id),
    );
    this.#streams.set(id, stream);
    const lines = [path, ...[...metadata].map(([key, value]) => `${key}: ${value}`)];
    this.#send(Kind.Open, id, new TextEncoder().encode(lines.join("\r\n")));
    return stream;
  }

  close(reason: string): void {
    if (this.#failure) return;
    this.#failure = createUnavailableError(reason);
    clearInterval(this.#watchdog);
    this.#socket.close();
    this.#onClose();
    this.#rejectOpen(this.#failure);
    for (const stream of this.#streams.values()) stream.end(this.#failure);
  }

  #send(kind: Kind, id: number, payload: Uint8Array = new Uint8Array()): void {
    if (this.#socket.readyState !== WebSocket.OPEN) return;
    const message = new Uint8Array(PREFIX_BYTES + payload.length);
    message[0] = kind;
    new DataView(message.buffer).setUint32(1, id);
    message.set(payload, PREFIX_BYTES);
    this.#socket.send(message);
  }

  #receive(message: ArrayBuffer): void {
    this.#silentChecks = 0;
    const prefix = new DataView(message);
    this.#streams.get(prefix.getUint32(1))?.receive(prefix.getUint8(0), new Uint8Array(message, PREFIX_BYTES));
  }

  #checkLiveness(): void {
    if (++this.#silentChecks > MAX_SILENT_CHECKS) this.close("The daemon stopped answering.");
    else if (this.#silentChecks > 1) this.#send(Kind.Ping, 0);
  }
}
