import { computed, type Signal, signal } from "@preact/signals";
import { type Element, SimmuxError, type SnapshotResponse } from "simmux";
import type { SimmuxDevice } from "simmux/element";
import { client } from "../state/session.js";

const SETTLE_MS = 500;

/** What the inspector's list and its overlay share. */
export class Inspection {
  readonly snapshot = signal<SnapshotResponse | undefined>(undefined);
  readonly error = signal<SimmuxError | undefined>(undefined);
  readonly hovered = signal("");
  readonly picked = signal("");
  /** Whether clicks select elements instead of reaching the device. */
  readonly picking = signal(true);
  readonly elements = computed(() => this.snapshot.value?.elements ?? []);
  readonly #device: string;
  #reading = false;
  #stale = false;

  constructor(device: string) {
    this.#device = device;
  }

  /** A tree read can take seconds, so read after an event and never on a timer. */
  startAutoRefresh(screen: SimmuxDevice, events: Signal<unknown>): () => void {
    const listening = new AbortController();
    let timer: ReturnType<typeof setTimeout> | undefined;
    const scheduleRefresh = () => {
      clearTimeout(timer);
      timer = setTimeout(() => this.refresh(), this.snapshot.peek() ? SETTLE_MS : 0);
    };
    screen.addEventListener("formatchange", scheduleRefresh, { signal: listening.signal });
    screen.addEventListener("keyup", scheduleRefresh, { signal: listening.signal });
    for (const type of ["pointerup", "wheel"])
      screen.canvas.addEventListener(type, scheduleRefresh, { signal: listening.signal });
    const unsubscribe = events.subscribe(scheduleRefresh);
    return () => {
      listening.abort();
      unsubscribe();
      clearTimeout(timer);
      this.snapshot.value = undefined;
    };
  }

  async refresh(): Promise<void> {
    this.#stale = true;
    if (this.#reading) return;
    this.#reading = true;
    while (this.#stale) {
      this.#stale = false;
      try {
        this.snapshot.value = await client.automation.snapshot({ device: this.#device, elements: true });
        this.error.value = undefined;
      } catch (failure) {
        this.snapshot.value = undefined;
        this.error.value = SimmuxError.from(failure);
      }
    }
    this.#reading = false;
  }

  hover(element?: Element): void {
    this.hovered.value = element?.uid ?? "";
  }

  pick({ uid }: Element): void {
    this.picked.value = uid === this.picked.value ? "" : uid;
  }
}
