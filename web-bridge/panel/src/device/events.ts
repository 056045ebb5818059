import { type Signal, useSignal } from "@preact/signals";
import { useEffect } from "preact/hooks";
import type { Event } from "simmux";
import { retryStream } from "../state/follow.js";
import { client } from "../state/session.js";

const MAX_EVENTS = 500;
const MAX_FRESH_EVENTS = 4;

export interface Events {
  /** Oldest first. */
  all: Signal<Event[]>;
  /** The latest events that occurred while this page was open. */
  fresh: Signal<Event[]>;
}

export function useEvents(device: string): Events {
  const all = useSignal<Event[]>([]);
  const fresh = useSignal<Event[]>([]);
  useEffect(
    () =>
      retryStream(async (signal) => {
        let history = true;
        for await (const { events } of client.actions.watchEvents({ device }, { signal })) {
          all.value = [...(history ? [] : all.value), ...events].slice(-MAX_EVENTS);
          fresh.value = history ? [] : [...fresh.value, ...events].slice(-MAX_FRESH_EVENTS);
          history = false;
        }
      }),
    [device],
  );
  return { all, fresh };
}
