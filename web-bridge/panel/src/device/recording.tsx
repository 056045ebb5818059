import { signal } from "@preact/signals";
import type { Device, Patch } from "simmux";
import { client } from "../state/session.js";
import { formatDuration } from "../ui/format.js";
import { useNow } from "../ui/hooks.js";
import { Icon } from "../ui/icons.js";
import { showError } from "../ui/toasts.js";
import { downloadFile } from "../ui/transfer.js";

// The daemon's stream is up to 250 ms behind the screen.
const TAIL_MS = 400;

interface Recording {
  /** Unset until the daemon has the first keyframe. */
  began?: number;
  stop(): void;
}

/** Keyed by device name. A recording continues while another device is shown. */
export const recordings = signal(new Map<string, Recording>());

addEventListener("beforeunload", (event) => {
  if (recordings.value.size > 0) event.preventDefault();
});

async function record({ name, displayName }: Device): Promise<void> {
  const stopping = new AbortController();
  const stop = () => setTimeout(() => stopping.abort(), TAIL_MS);
  recordings.value = new Map(recordings.value).set(name, { stop });
  const file = new GrowingFile();
  try {
    for await (const { data, patch } of client.screen.record({ device: name }, { signal: stopping.signal })) {
      if (file.size === 0) recordings.value = new Map(recordings.value).set(name, { began: Date.now(), stop });
      if (patch) file.patch(patch);
      else file.append(data);
    }
  } catch (failure) {
    if (!stopping.signal.aborted) showError(failure, file.size > 0 ? "The recording was cut short, and saved." : "");
    else if (file.size === 0) showError(new Error("No video had arrived yet, so nothing was saved."));
  }
  recordings.value = new Map([...recordings.value].filter(([other]) => other !== name));
  if (file.size > 0) downloadFile(file.blob("video/mp4"), displayName, "mp4");
}

/** Only the last chunk can be patched. Earlier ones are blobs, which the browser may keep on disk. */
class GrowingFile {
  size = 0;
  #settled: Blob[] = [];
  #last = new Uint8Array();

  append(data: Uint8Array): void {
    this.#settled.push(new Blob([this.#last]));
    this.#last = data.slice();
    this.size += data.length;
  }

  patch({ offset, data }: Patch): void {
    this.#last.set(data, Number(offset) - (this.size - this.#last.length));
  }

  blob(type: string): Blob {
    return new Blob([...this.#settled, this.#last], { type });
  }
}

/** One element in both states, so that it keeps the keyboard's focus. */
export function RecordButton({ device }: { device: Device }) {
  const recording = recordings.value.get(device.name);
  const label = recording ? "Stop recording and save" : "Record";
  return (
    <button
      type="button"
      class={recording ? "icon-button recording" : "icon-button"}
      title={label}
      aria-label={label}
      onClick={recording ? recording.stop : () => record(device)}
    >
      <Icon name={recording ? "stop" : "record"} />
      {recording && (recording.began ? <Elapsed since={recording.began} /> : "Wait")}
    </button>
  );
}

function Elapsed({ since }: { since: number }) {
  return <>{formatDuration(useNow() - since)}</>;
}
