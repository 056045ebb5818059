import type { Signal } from "@preact/signals";
import type { Event } from "simmux";
import { ownCallerName } from "../state/session.js";

export const formatPercent = (fraction: number) => `${fraction * 100}%`;

/** Marks other callers' touches on the screen. Each mark fades out. */
export function Trail({ events }: { events: Signal<Event[]> }) {
  const others = events.value.filter(({ actor }) => actor !== ownCallerName.value);
  const last = others.at(-1);
  return (
    <div class="trail" aria-hidden="true">
      {others.map((event) => (
        <Mark key={event.sequence} event={event} />
      ))}
      {last && (
        <p key={`caption ${last.sequence}`} data-failed={last.failure > 0}>
          <strong>{last.action}</strong> {last.summary}
        </p>
      )}
    </div>
  );
}

function Mark({ event: { area, points, failure } }: { event: Event }) {
  const [from, to] = [points[0], points.at(-1)];
  return (
    <svg data-failed={failure > 0} aria-hidden="true">
      {area && (
        <rect
          x={formatPercent(area.x)}
          y={formatPercent(area.y)}
          width={formatPercent(area.width)}
          height={formatPercent(area.height)}
          rx="8"
        />
      )}
      {from && to && from !== to && (
        <line x1={formatPercent(from.x)} y1={formatPercent(from.y)} x2={formatPercent(to.x)} y2={formatPercent(to.y)} />
      )}
      {to && <circle cx={formatPercent(to.x)} cy={formatPercent(to.y)} r="13" />}
    </svg>
  );
}
