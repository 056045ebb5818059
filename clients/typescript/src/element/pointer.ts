import { Edge, TouchPhase } from "../gen/simmux/v1/screen_pb.js";
import type { Input } from "../input.js";

const MAX_FINGERS = 10;
// Ten fingers at this interval stay under the daemon's limit of 1,000 events a second.
const MOVE_INTERVAL_MS = 12;
const EDGE_FRACTION = 0.025;
const WHEEL_LINE_PX = 16;

interface Point {
  x: number;
  y: number;
}

export interface PointerTarget {
  send(...inputs: Input[]): void;
  enabled(): boolean;
  hasEdgeGestures(): boolean;
  /** Where to draw the fingers of a pinch; none to hide them. */
  showPinch(points: Point[]): void;
}

/** Converts pointer and wheel events on a surface to touch and scroll input. */
export class PointerInput {
  readonly #surface: HTMLElement;
  readonly #target: PointerTarget;
  /** By pointer id. A pinch with the mouse has two fingers, the second mirrored around the middle. */
  readonly #down = new Map<number, { fingers: number[]; at: Point }>();
  readonly #moved = new Set<number>();
  #scroll: (Point & { dx: number; dy: number }) | undefined;
  #flushTimer: ReturnType<typeof setTimeout> | undefined;

  constructor(surface: HTMLElement, target: PointerTarget) {
    this.#surface = surface;
    this.#target = target;
    surface.addEventListener("pointerdown", (event) => this.#pressPointer(event));
    surface.addEventListener("pointermove", (event) => this.#movePointer(event));
    surface.addEventListener("pointerup", (event) => this.#releasePointer(event.pointerId, this.#getPosition(event)));
    surface.addEventListener("lostpointercapture", (event) => this.#releasePointer(event.pointerId));
    surface.addEventListener("pointerleave", () => target.showPinch([]));
    surface.addEventListener("wheel", (event) => this.#handleWheel(event), { passive: false });
    surface.addEventListener("contextmenu", (event) => event.preventDefault());
  }

  /** Clear the touches that the daemon released when their stream ended. */
  reset(): void {
    this.#down.clear();
    this.#moved.clear();
  }

  #pressPointer(event: PointerEvent): void {
    if (event.button !== 0 || !this.#target.enabled()) return;
    const usedFingers = [...this.#down.values()].flatMap(({ fingers }) => fingers);
    const free = [...Array(MAX_FINGERS).keys()].filter((finger) => !usedFingers.includes(finger));
    const fingers = free.slice(0, event.altKey ? 2 : 1);
    const at = this.#getPosition(event);
    const isOnlyFinger = usedFingers.length + fingers.length === 1;
    this.#surface.setPointerCapture(event.pointerId);
    this.#flushMoves();
    this.#down.set(event.pointerId, { fingers, at });
    this.#sendTouch(
      TouchPhase.DOWN,
      fingers,
      at,
      isOnlyFinger && this.#target.hasEdgeGestures() ? findEdge(at) : undefined,
    );
  }

  #movePointer(event: PointerEvent): void {
    const at = this.#getPosition(event);
    const pointer = this.#down.get(event.pointerId);
    const pinching = pointer ? pointer.fingers.length === 2 : event.altKey && this.#target.enabled();
    this.#target.showPinch(pinching ? [at, mirrorPoint(at)] : []);
    if (!pointer) return;
    pointer.at = at;
    this.#moved.add(event.pointerId);
    if (!this.#flushTimer) this.#flushMoves();
  }

  #releasePointer(pointerId: number, at?: Point): void {
    const pointer = this.#down.get(pointerId);
    if (!pointer) return;
    this.#flushMoves();
    this.#down.delete(pointerId);
    this.#sendTouch(TouchPhase.UP, pointer.fingers, at ?? pointer.at);
  }

  #handleWheel(event: WheelEvent): void {
    // With Ctrl, the wheel is the browser's zoom.
    if (event.ctrlKey || !this.#target.enabled()) return;
    event.preventDefault();
    const { width, height } = this.#surface.getBoundingClientRect();
    const unit = [1, WHEEL_LINE_PX, height][event.deltaMode] ?? 1;
    const dx = clamp((this.#scroll?.dx ?? 0) + (event.deltaX * unit) / width, -1);
    const dy = clamp((this.#scroll?.dy ?? 0) + (event.deltaY * unit) / height, -1);
    this.#scroll = { ...this.#getPosition(event), dx, dy };
    if (!this.#flushTimer) this.#flushMoves();
  }

  /** Send the latest position of each moved pointer: the first at once, then every `MOVE_INTERVAL_MS`. */
  #flushMoves(): void {
    clearTimeout(this.#flushTimer);
    this.#flushTimer = undefined;
    if (this.#moved.size === 0 && !this.#scroll) return;
    for (const [pointerId, { fingers, at }] of this.#down) {
      if (this.#moved.has(pointerId)) this.#sendTouch(TouchPhase.MOVE, fingers, at);
    }
    if (this.#scroll) this.#target.send({ event: { case: "scroll", value: this.#scroll } });
    this.#moved.clear();
    this.#scroll = undefined;
    this.#flushTimer = setTimeout(() => this.#flushMoves(), MOVE_INTERVAL_MS);
  }

  #sendTouch(phase: TouchPhase, fingers: number[], at: Point, edge?: Edge): void {
    for (const [index, finger] of fingers.entries()) {
      this.#target.send({
        event: { case: "touch", value: { phase, finger, edge, ...(index ? mirrorPoint(at) : at) } },
      });
    }
  }

  #getPosition({ clientX, clientY }: MouseEvent): Point {
    const { left, top, width, height } = this.#surface.getBoundingClientRect();
    return { x: clamp((clientX - left) / width, 0), y: clamp((clientY - top) / height, 0) };
  }
}

function clamp(value: number, minimum: number): number {
  return Math.min(1, Math.max(minimum, value));
}

function mirrorPoint({ x, y }: Point): Point {
  return { x: 1 - x, y: 1 - y };
}

function findEdge({ x, y }: Point): Edge | undefined {
  if (y > 1 - EDGE_FRACTION) return Edge.BOTTOM;
  if (y < EDGE_FRACTION) return Edge.TOP;
  if (x < EDGE_FRACTION) return Edge.LEFT;
  if (x > 1 - EDGE_FRACTION) return Edge.RIGHT;
  return undefined;
}
