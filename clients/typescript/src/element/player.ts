import type { Format, Frame } from "../gen/simmux/v1/screen_pb.js";

// Waiting here delays acknowledgements, so a slow decoder receives fewer frames instead of lagging.
const MAX_DECODE_QUEUE = 2;
const MAX_HALVINGS = 4;

/** The `detail` of a `paint` event. Times use `performance.now()`, except `timeUs`. */
export interface Painted {
  bytes: number;
  receivedAt: number;
  paintedAt: number;
  /** The frame's time on the daemon's clock. */
  timeUs: bigint;
}

export class DecodeFailure extends Error {}

/** A span with one decoder configuration. A rotation also applies to frames that are being decoded. */
interface FormatSegment {
  format: Format;
}

interface Pending extends Omit<Painted, "paintedAt"> {
  segment: FormatSegment;
  show: boolean;
}

export interface PlayerHost {
  /** The longer edge of the canvas on the display, in the display's pixels. */
  getDisplayedEdge(): number;
  paint(painted: Painted): void;
  reshape(aspectRatio: number): void;
  failure(failure: DecodeFailure): void;
}

/** Decodes H.264 or JPEG frames onto a canvas, upright, each as soon as it is ready. */
export class Player {
  readonly #canvas: HTMLCanvasElement;
  readonly #host: PlayerHost;
  readonly #pending = new Map<number, Pending>();
  #decoder: VideoDecoder | undefined;
  #configuredFor: FormatSegment | undefined;
  #segment: FormatSegment | undefined;
  #shown: { image: VideoFrame | ImageBitmap; segment: FormatSegment } | undefined;
  #frameCount = 0;
  #closed = false;
  #wake = () => {};

  constructor(canvas: HTMLCanvasElement, host: PlayerHost) {
    this.#canvas = canvas;
    this.#host = host;
  }

  setFormat(format: Format): void {
    const previous = this.#segment?.format;
    if (
      this.#segment &&
      previous?.codec === format.codec &&
      previous.width === format.width &&
      previous.height === format.height
    ) {
      this.#segment.format = format;
      this.draw();
    } else {
      this.#segment = { format };
    }
  }

  /** Resolve when the player can accept another frame. */
  async play(frame: Frame): Promise<void> {
    const segment = this.#segment;
    if (!segment || this.#closed || frame.data.length === 0) return;
    const { timeUs, catchUp } = frame;
    const pending = { segment, timeUs, show: !catchUp, bytes: frame.data.length, receivedAt: performance.now() };
    try {
      if (segment.format.codec !== "jpeg") await this.#decode(frame, pending);
      else this.#present(await createImageBitmap(new Blob([frame.data as BufferSource])), pending);
    } catch (error) {
      this.#fail(error);
    }
  }

  /** The canvas keeps the last image. */
  close(): void {
    this.#closed = true;
    if (this.#decoder && this.#decoder.state !== "closed") this.#decoder.close();
    this.#shown?.image.close();
    this.#shown = undefined;
    this.#wake();
  }

  async #decode(frame: Frame, pending: Pending): Promise<void> {
    this.#decoder ??= this.#createDecoder();
    if (this.#configuredFor !== pending.segment) {
      this.#decoder.configure({ codec: pending.segment.format.codec, optimizeForLatency: true });
      this.#configuredFor = pending.segment;
    }
    const timestamp = ++this.#frameCount;
    this.#pending.set(timestamp, pending);
    this.#decoder.decode(
      new EncodedVideoChunk({ type: frame.keyframe ? "key" : "delta", timestamp, data: frame.data }),
    );
    while (!this.#closed && this.#decoder.decodeQueueSize > MAX_DECODE_QUEUE) {
      await new Promise<void>((wake) => {
        this.#wake = wake;
      });
    }
  }

  #createDecoder(): VideoDecoder {
    const decoder = new VideoDecoder({
      output: (image) => {
        const pending = this.#pending.get(image.timestamp);
        for (const timestamp of this.#pending.keys()) {
          if (timestamp > image.timestamp) break;
          this.#pending.delete(timestamp);
        }
        this.#present(image, pending);
      },
      error: (error) => this.#fail(error),
    });
    decoder.addEventListener("dequeue", () => this.#wake());
    return decoder;
  }

  #fail(error: unknown): void {
    if (this.#closed) return;
    this.close();
    this.#host.failure(new DecodeFailure(error instanceof Error ? error.message : String(error)));
  }

  #present(image: VideoFrame | ImageBitmap, pending: Pending | undefined): void {
    if (this.#closed || !pending?.show) {
      image.close();
      return;
    }
    this.#shown?.image.close();
    this.#shown = { image, segment: pending.segment };
    this.draw();
    const { bytes, receivedAt, timeUs } = pending;
    this.#host.paint({ bytes, receivedAt, timeUs, paintedAt: performance.now() });
  }

  draw(): void {
    const context = this.#shown && this.#canvas.getContext("2d", { alpha: false });
    if (!this.#shown || !context) return;
    const { width, height, rotationDegrees } = this.#shown.segment.format;
    // Browsers downscale a canvas by skipping pixels, which ruins text below half size, so halve it here.
    const halvings = Math.floor(Math.log2(Math.max(width, height) / this.#host.getDisplayedEdge()));
    const scale = 2 ** -Math.min(MAX_HALVINGS, Math.max(0, halvings));
    const [scaledWidth, scaledHeight] = [Math.round(width * scale), Math.round(height * scale)];
    const [canvasWidth, canvasHeight] =
      rotationDegrees % 180 ? [scaledHeight, scaledWidth] : [scaledWidth, scaledHeight];
    if (this.#canvas.width !== canvasWidth || this.#canvas.height !== canvasHeight) {
      this.#canvas.width = canvasWidth;
      this.#canvas.height = canvasHeight;
      this.#host.reshape(rotationDegrees % 180 ? height / width : width / height);
    }
    context.imageSmoothingQuality = halvings > 1 ? "medium" : "low";
    context.setTransform(new DOMMatrix().translate(canvasWidth / 2, canvasHeight / 2).rotate(rotationDegrees));
    context.drawImage(this.#shown.image, -scaledWidth / 2, -scaledHeight / 2, scaledWidth, scaledHeight);
  }
}
