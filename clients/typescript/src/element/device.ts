import type { Attachment, Limits } from "../attachment.js";
import type { Client } from "../client.js";
import { SimmuxError } from "../errors.js";
import { Capability, type Device } from "../gen/simmux/v1/device_pb.js";
import { Reason } from "../gen/simmux/v1/errors_pb.js";
import { Scope } from "../gen/simmux/v1/options_pb.js";
import { type Format, type Status, StreamState } from "../gen/simmux/v1/screen_pb.js";
import type { Input } from "../input.js";
import { Backoff } from "../retry.js";
import { forwardKeyboard } from "./keyboard.js";
import { DecodeFailure, Player } from "./player.js";
import { PointerInput } from "./pointer.js";
import { buildShadow } from "./shadow.js";

export type ViewState = "connecting" | "live" | "still" | "stalled" | "ended" | "paused";

const STATE_OF_STREAM: Record<StreamState, ViewState> = {
  [StreamState.UNSPECIFIED]: "connecting",
  [StreamState.CONNECTING]: "connecting",
  [StreamState.LIVE]: "live",
  [StreamState.STILL]: "still",
  [StreamState.STALLED]: "stalled",
  [StreamState.GONE]: "ended",
};
const TITLES: Partial<Record<ViewState, string>> = { connecting: "Connecting", stalled: "Stalled", ended: "Ended" };
const TRANSIENT_REASONS = [Reason.DAEMON_UNAVAILABLE, Reason.HOST_UNAVAILABLE, Reason.SOURCE_STALLED, Reason.TIMED_OUT];
const DECODE_FAILURES_BEFORE_JPEG = 2;
const DECODE_FAILURE_MEMORY_MS = 30_000;
const INPUT_ERROR_MS = 5000;

/**
 * `<simmux-device>`: one device's screen, live, with pointer and keyboard input. Set `client` to start it.
 *
 * Attributes: `device`, `readonly`, `max-edge`, `max-fps`; it sets `state` itself. Children are laid over the screen.
 * Events: `statechange`, `formatchange`, `paint` and `inputerror`.
 */
export class SimmuxDevice extends HTMLElement {
  static readonly observedAttributes = ["device", "readonly", "max-edge", "max-fps"];

  /** The device's entry in the list. With it, edge swipes are system gestures and shortcuts suit the platform. */
  details: Device | undefined;
  format: Format | undefined;
  /** The cause of the `stalled` or `ended` state. */
  cause: SimmuxError | undefined;

  readonly #parts = buildShadow(this);
  readonly #pointer: PointerInput;
  readonly #viewport = new IntersectionObserver((entries) => {
    this.#inViewport = entries.at(-1)?.isIntersecting ?? false;
    this.#updateSession();
  });
  readonly #size = new ResizeObserver(([entry]) => {
    this.#displayedEdge = Math.max(entry?.contentRect.width ?? 0, entry?.contentRect.height ?? 0) || Infinity;
    requestAnimationFrame(() => this.#player?.draw());
  });
  #displayedEdge = Infinity;
  #player: Player | undefined;
  #client: Client | undefined;
  #session: AbortController | undefined;
  #attachment: Attachment | undefined;
  /** Input sent before the first response would arrive late or be lost silently. */
  #hasResponse = false;
  #inViewport = false;
  #canControl = false;
  #jpeg = typeof VideoDecoder === "undefined";
  #decodeFailures: number[] = [];
  #inputErrorTimer: ReturnType<typeof setTimeout> | undefined;

  constructor() {
    super();
    const { screen, canvas, field } = this.#parts;
    const send = (...inputs: Input[]) => this.send(...inputs);
    this.#pointer = new PointerInput(canvas, {
      send,
      enabled: () => this.#interactive,
      hasEdgeGestures: () => this.details?.capabilities.includes(Capability.EDGE_GESTURES) ?? false,
      showPinch: (points) => this.#showPinch(points),
    });
    forwardKeyboard(field, { send, platform: () => this.details?.platform, leave: () => screen.focus() });
    // Only a mouse takes the focus, because a touch would raise the on-screen keyboard.
    canvas.addEventListener("mousedown", (event) => event.preventDefault());
    canvas.addEventListener("pointerdown", (event) => event.pointerType === "mouse" && this.focusKeyboard());
    screen.addEventListener("keydown", (event) => {
      if (event.target !== screen || event.key !== "Enter") return;
      event.preventDefault();
      this.focusKeyboard();
    });
  }

  get client(): Client | undefined {
    return this.#client;
  }

  set client(client: Client | undefined) {
    if (client === this.#client) return;
    this.#client = client;
    this.#restart();
  }

  get state(): ViewState {
    return (this.getAttribute("state") ?? "connecting") as ViewState;
  }

  /** The upright image: the video's size, halved until it is under twice the displayed size. */
  get canvas(): HTMLCanvasElement {
    return this.#parts.canvas;
  }

  /** Sends input on the element's own stream. A failure is shown, and raised as `inputerror`. */
  send(...inputs: Input[]): void {
    if (this.#attachment && this.#hasResponse) this.#attachment.send(...inputs);
    else
      this.#reportInputError(new SimmuxError(Reason.INPUT_FAILED, "The device is not connected, so it got no input."));
  }

  /** Sends typing to the device, and raises the keyboard of a phone or tablet. */
  focusKeyboard(): void {
    if (this.#interactive) this.#parts.field.focus({ preventScroll: true });
  }

  connectedCallback(): void {
    this.#viewport.observe(this);
    this.#size.observe(this.canvas);
    document.addEventListener("visibilitychange", this.#updateSession);
    this.#setState("connecting");
  }

  disconnectedCallback(): void {
    this.#viewport.disconnect();
    this.#size.disconnect();
    document.removeEventListener("visibilitychange", this.#updateSession);
    this.#inViewport = false;
    this.#updateSession();
  }

  attributeChangedCallback(name: string, before: string | null, after: string | null): void {
    if (before === after) return;
    if (name === "readonly") this.#updateInteractive();
    else if (name !== "device") this.#attachment?.setLimits(this.#limits);
    else {
      this.canvas.width = 0;
      this.format = undefined;
      this.#restart();
    }
  }

  get #interactive(): boolean {
    return this.#canControl && !this.hasAttribute("readonly");
  }

  get #limits(): Limits {
    const limit = (name: string) => Math.max(0, Number.parseInt(this.getAttribute(name) ?? "", 10) || 0);
    return { maxEdge: limit("max-edge"), maxFps: limit("max-fps"), jpeg: this.#jpeg };
  }

  #restart(): void {
    this.#session?.abort();
    this.#session = undefined;
    this.#updateSession();
  }

  /** Stream only while the element is visible. */
  readonly #updateSession = (): void => {
    if (this.#client && this.#inViewport && !document.hidden) {
      if (this.#session) return;
      this.#session = new AbortController();
      void this.#stayConnected(this.#client, this.#session.signal);
    } else if (this.#session) {
      this.#session.abort();
      this.#session = undefined;
      this.#setState("paused");
    }
  };

  async #stayConnected(client: Client, signal: AbortSignal): Promise<void> {
    this.#setState("connecting");
    for (const backoff = new Backoff(); !signal.aborted; await backoff.wait()) {
      try {
        await this.#stream(client, signal);
      } catch (failure) {
        if (signal.aborted) return;
        const cause = failure instanceof DecodeFailure ? this.#recordDecodeFailure(failure) : SimmuxError.from(failure);
        this.#setState(TRANSIENT_REASONS.includes(cause.reason) ? "stalled" : "ended", cause);
      }
    }
  }

  async #stream(client: Client, session: AbortSignal): Promise<void> {
    const attempt = new AbortController();
    const fail = (failure: unknown) => attempt.abort(failure);
    const signal = AbortSignal.any([session, attempt.signal]);
    const attachment = client.attach(this.getAttribute("device") ?? "", { limits: this.#limits, signal });
    const player = new Player(this.canvas, {
      paint: (detail) => this.dispatchEvent(new CustomEvent("paint", { detail })),
      getDisplayedEdge: () => this.#displayedEdge * devicePixelRatio,
      reshape: (aspectRatio) => this.style.setProperty("--simmux-aspect", String(aspectRatio)),
      failure: fail,
    });
    const release = () => {
      player.close();
      if (this.#attachment !== attachment) return;
      this.#attachment = undefined;
      this.#pointer.reset();
    };
    signal.addEventListener("abort", release);
    this.#attachment = attachment;
    this.#player = player;
    this.#hasResponse = false;
    this.#loadScope(client, signal).catch(fail);
    try {
      for await (const event of attachment) {
        this.#hasResponse = true;
        if (event.case === "frame") await player.play(event.value);
        else if (event.case === "status") this.#showStatus(event.value);
        else if (event.case === "inputError") this.#reportInputError(SimmuxError.fromProto(event.value));
        else if (event.case === "format") {
          this.format = event.value;
          player.setFormat(event.value);
          this.dispatchEvent(new Event("formatchange"));
        }
      }
    } finally {
      signal.removeEventListener("abort", release);
      release();
    }
  }

  async #loadScope(client: Client, signal: AbortSignal): Promise<void> {
    const { token } = await client.auth.whoAmI({}, { signal });
    this.#canControl = (token?.scope ?? Scope.VIEW) > Scope.VIEW;
    this.#updateInteractive();
  }

  /** One failure may be a lost hardware decoder. A second soon after means that the browser cannot decode the video. */
  #recordDecodeFailure(failure: DecodeFailure): SimmuxError {
    const now = performance.now();
    this.#decodeFailures = [...this.#decodeFailures.filter((time) => now - time < DECODE_FAILURE_MEMORY_MS), now];
    this.#jpeg ||= this.#decodeFailures.length >= DECODE_FAILURES_BEFORE_JPEG;
    return new SimmuxError(Reason.SOURCE_STALLED, `This browser could not decode the video: ${failure.message}`);
  }

  #updateInteractive(): void {
    const { screen, field } = this.#parts;
    screen.classList.toggle("interactive", this.#interactive);
    screen.tabIndex = this.#interactive ? 0 : -1;
    screen.ariaLabel = this.#interactive ? "Device. Press Enter to type on it." : "Device";
    field.disabled = !this.#interactive;
  }

  #showStatus({ state, cause }: Status): void {
    this.#setState(STATE_OF_STREAM[state], cause && SimmuxError.fromProto(cause));
  }

  #setState(state: ViewState, cause?: SimmuxError): void {
    this.cause = cause;
    this.setAttribute("state", state);
    this.#parts.title.textContent = TITLES[state] ?? "";
    this.#parts.cause.textContent = cause?.message ?? "";
    this.#parts.remedy.textContent = cause?.remedy.replaceAll("`", "") ?? "";
    this.dispatchEvent(new Event("statechange"));
  }

  #reportInputError(error: SimmuxError): void {
    if (!this.dispatchEvent(new CustomEvent("inputerror", { detail: error, cancelable: true }))) return;
    const { inputError } = this.#parts;
    inputError.textContent = `${error.message} ${error.remedy}`;
    inputError.hidden = false;
    clearTimeout(this.#inputErrorTimer);
    this.#inputErrorTimer = setTimeout(() => inputError.toggleAttribute("hidden", true), INPUT_ERROR_MS);
  }

  #showPinch(points: { x: number; y: number }[]): void {
    for (const [index, finger] of this.#parts.fingers.entries()) {
      const point = points[index];
      finger.hidden = !point;
      if (point) Object.assign(finger.style, { left: `${point.x * 100}%`, top: `${point.y * 100}%` });
    }
  }
}
