import { useEffect, useState } from "preact/hooks";
import { SimmuxError } from "simmux";

/** Return the current time, and re-render every second. */
export function useNow(): number {
  const [, setTick] = useState(0);
  useEffect(() => {
    const timer = setInterval(() => setTick((tick) => tick + 1), 1000);
    return () => clearInterval(timer);
  }, []);
  return Date.now();
}

/** Loads a value, and again when `inputs` change or on `reload`. The old value stays in the meantime. */
export function useLoaded<T>(load: (signal: AbortSignal) => Promise<T>, inputs: unknown[]) {
  const [state, setState] = useState<{ value?: T; error?: SimmuxError }>({});
  const [round, setRound] = useState(0);
  useEffect(() => {
    const loading = new AbortController();
    load(loading.signal).then(
      (value) => loading.signal.aborted || setState({ value }),
      (failure) => loading.signal.aborted || setState({ error: SimmuxError.from(failure) }),
    );
    return () => loading.abort();
  }, [round, ...inputs]);
  return { ...state, reload: () => setRound((last) => last + 1), set: (value: T) => setState({ value }) };
}

export function useEvent(target: EventTarget | null, type: string, listener: (event: Event) => void): void {
  useEffect(() => {
    target?.addEventListener(type, listener);
    return () => target?.removeEventListener(type, listener);
  }, [target, type]);
}
