const INITIAL_DELAY_MS = 200;
const MAX_DELAY_MS = 3000;
const RESET_AFTER_MS = 10_000;

/** Exponential backoff, which resets after an attempt that lasts `RESET_AFTER_MS`. */
export class Backoff {
  #delay = INITIAL_DELAY_MS;
  #attemptStartedAt = performance.now();

  async wait(): Promise<void> {
    if (performance.now() - this.#attemptStartedAt > RESET_AFTER_MS) this.#delay = INITIAL_DELAY_MS;
    await new Promise((resolve) => setTimeout(resolve, this.#delay));
    this.#delay = Math.min(this.#delay * 2, MAX_DELAY_MS);
    this.#attemptStartedAt = performance.now();
  }
}
