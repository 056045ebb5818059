import type { Signal } from "@preact/signals";
import { type Event, ReasonSchema } from "simmux";
import { ownCallerName } from "../state/session.js";
import { formatEnumName, formatTimeOfDay } from "../ui/format.js";
import { Icon } from "../ui/icons.js";
import { Notice } from "../ui/notice.js";

export function Activity({ events }: { events: Signal<Event[]> }) {
  if (events.value.length === 0) {
    return (
      <Notice icon="activity" title="Nothing yet" detail="What agents and people do here appears as it happens." />
    );
  }
  return (
    <ol class="activity scroller">
      {events.value.toReversed().map((event) => (
        <li key={event.sequence} data-agent={event.byAgent} data-failed={event.failure > 0}>
          <span class="avatar">
            <Icon name={event.byAgent ? "agent" : "person"} />
          </span>
          <div>
            <p>
              <strong>{event.action}</strong> {event.summary}
            </p>
            <small>
              {event.actor === ownCallerName.value ? "you" : event.actor}
              {event.durationMs > 0 && ` · ${event.durationMs} ms`}
              {event.failure > 0 && <em> · {formatEnumName(ReasonSchema, event.failure)}</em>}
            </small>
          </div>
          <time>{formatTimeOfDay(event.time)}</time>
        </li>
      ))}
    </ol>
  );
}
