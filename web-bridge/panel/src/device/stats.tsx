import { useEffect, useState } from "preact/hooks";
import type { Painted, SimmuxDevice } from "simmux/element";
import { client } from "../state/session.js";

const INTERVAL_MS = 1000;
// The clocks drift, so the fastest frame of the last minute represents the link's base delay.
const FLOOR_INTERVALS = 60;

interface Reading {
  fps: number;
  megabits: number;
  lagMs: number | undefined;
}

/**
 * Frame rate, bitrate and lag. The daemon's clock differs from ours, so lag is the median frame's delay above the
 * fastest frame's, plus half of the minimum round-trip time.
 */
export function Stats({ screen }: { screen: SimmuxDevice }) {
  const [reading, setReading] = useState<Reading>();
  useEffect(() => {
    let frames: Painted[] = [];
    let floors: number[] = [];
    let roundTrip = Infinity;
    let since = performance.now();
    const note = (event: Event) => frames.push((event as CustomEvent<Painted>).detail);
    const timer = setInterval(() => {
      const now = performance.now();
      const sentAt = ({ timeUs }: Painted) => Number(timeUs) / 1000;
      floors = [...floors, Math.min(...frames.map((frame) => frame.receivedAt - sentAt(frame)))].slice(
        -FLOOR_INTERVALS,
      );
      const median = frames.map((frame) => frame.paintedAt - sentAt(frame)).sort((a, b) => a - b)[frames.length >> 1];
      const lagMs = (median ?? Number.NaN) - Math.min(...floors) + roundTrip / 2;
      setReading({
        fps: (frames.length * 1000) / (now - since),
        megabits: (frames.reduce((sum, { bytes }) => sum + bytes, 0) * 8) / (now - since) / 1000,
        lagMs: Number.isFinite(lagMs) ? lagMs : undefined,
      });
      [frames, since] = [[], now];
      if (document.hidden) return;
      client.auth.whoAmI({}, { timeoutMs: INTERVAL_MS * 5 }).then(
        () => {
          roundTrip = Math.min(roundTrip, performance.now() - now);
        },
        () => {},
      );
    }, INTERVAL_MS);
    screen.addEventListener("paint", note);
    return () => {
      clearInterval(timer);
      screen.removeEventListener("paint", note);
    };
  }, [screen]);

  const { format } = screen;
  return (
    <output class="badge stats" aria-label="Video statistics" aria-live="off">
      <span>{reading?.fps.toFixed(0) ?? "–"} fps</span>
      <span>{reading?.megabits.toFixed(2) ?? "–"} Mbit/s</span>
      <span>{reading?.lagMs?.toFixed(0) ?? "–"} ms lag</span>
      <span class="muted" title={format?.rendition ? "Encoded by the daemon" : "The device's own video"}>
        {format?.codec === "jpeg" ? "JPEG" : "H.264"} {format?.width}×{format?.height}
      </span>
    </output>
  );
}
