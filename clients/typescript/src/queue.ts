/** An unbounded queue with a single asynchronous reader. */
export class Queue<T> implements AsyncIterable<T> {
  #items: T[] = [];
  #closure: { error: unknown } | undefined;
  #wake = () => {};

  push(item: T): void {
    if (this.#closure) return;
    this.#items.push(item);
    this.#wake();
  }

  /** The reader receives the queued items, and then the end or `error`. */
  end(error?: unknown): void {
    this.#closure ??= { error };
    this.#wake();
  }

  /** Like `end`, but discard the queued items. */
  abort(error: unknown): void {
    this.#items = [];
    this.end(error);
  }

  async *[Symbol.asyncIterator](): AsyncIterator<T> {
    for (;;) {
      while (this.#items.length > 0) yield this.#items.shift() as T;
      if (this.#closure?.error) throw this.#closure.error;
      if (this.#closure) return;
      await new Promise<void>((wake) => {
        this.#wake = wake;
      });
    }
  }
}
