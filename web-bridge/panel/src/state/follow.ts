import { Backoff, SimmuxError } from "simmux";

/** Runs `read` again whenever it ends or fails, until the returned function is called. */
export function retryStream(
  read: (signal: AbortSignal) => Promise<void>,
  onFailure: (error: SimmuxError) => void = () => {},
): () => void {
  const following = new AbortController();
  void (async () => {
    for (const backoff = new Backoff(); !following.signal.aborted; await backoff.wait()) {
      await read(following.signal).catch((failure) => following.signal.aborted || onFailure(SimmuxError.from(failure)));
    }
  })();
  return () => following.abort();
}
