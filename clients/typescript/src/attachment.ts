import type { MessageInitShape } from "@bufbuild/protobuf";
import type { Client as Stub } from "@connectrpc/connect";
import type {
  AttachRequestSchema,
  AttachResponse,
  ScreenService,
  VideoLimitsSchema,
} from "./gen/simmux/v1/screen_pb.js";
import type { Input } from "./input.js";
import { Queue } from "./queue.js";

export type Limits = MessageInitShape<typeof VideoLimitsSchema>;

/**
 * A device's video and input. Iterate it once. A frame is acknowledged when the loop requests the next event, so a loop
 * that awaits its decoder gets back-pressure. Leaving the loop ends the stream.
 */
export class Attachment implements AsyncIterable<AttachResponse["event"]> {
  readonly #screen: Stub<typeof ScreenService>;
  readonly #signal: AbortSignal | undefined;
  readonly #requests = new Queue<MessageInitShape<typeof AttachRequestSchema>>();

  constructor(screen: Stub<typeof ScreenService>, device: string, limits?: Limits, signal?: AbortSignal) {
    this.#screen = screen;
    this.#signal = signal;
    this.#requests.push({ request: { case: "start", value: { device, limits } } });
  }

  /** Send input. A failure arrives as an `inputError` event. */
  send(...inputs: Input[]): void {
    for (const value of inputs) this.#requests.push({ request: { case: "input", value } });
  }

  setLimits(value: Limits): void {
    this.#requests.push({ request: { case: "limits", value } });
  }

  /** End the stream once the device has accepted all input. Keep iterating until then. */
  finish(): void {
    this.#requests.end();
  }

  async *[Symbol.asyncIterator](): AsyncIterator<AttachResponse["event"]> {
    try {
      for await (const { event } of this.#screen.attach(this.#requests, { signal: this.#signal })) {
        yield event;
        if (event.case === "frame" && event.value.wantsAck) {
          this.#requests.push({ request: { case: "ack", value: event.value.sequence } });
        }
      }
    } finally {
      this.#requests.end();
    }
  }
}
