import { useEffect, useState } from "preact/hooks";
import type { Device } from "simmux";
import { jobs, runJob } from "../state/jobs.js";
import { client } from "../state/session.js";
import { Notice } from "../ui/notice.js";
import { showError, showSuccess } from "../ui/toasts.js";

// Small, since input and acknowledgements share the socket.
const CHUNK_BYTES = 128 * 1024;

async function* readChunks(device: string, file: File) {
  yield { device, totalBytes: BigInt(file.size) };
  for (let start = 0; start < file.size; start += CHUNK_BYTES) {
    yield { chunk: new Uint8Array(await file.slice(start, start + CHUNK_BYTES).arrayBuffer()) };
  }
}

/** Uploads a build, installs it and opens it. */
export async function install({ name: device }: Device, file: File): Promise<void> {
  if (jobs.value.has(`install ${device}`))
    return showError(new Error("Another build is being installed. Wait for it."));
  const message = `Uploading ${file.name}`;
  await runJob(`install ${device}`, message, async (report) => {
    for await (const { event } of client.actions.installApp(readChunks(device, file))) {
      if (event.case === "receivedBytes") report({ message, fraction: Number(event.value) / file.size });
      else if (event.case === "progress") report(event.value);
      else if (event.case === "app") {
        showSuccess(`Installed ${event.value.displayName || event.value.id}`);
        await client.actions.launchApp({ device, appId: event.value.id });
      }
    }
  });
}

/** Covers the device while a file is dragged anywhere over the page. */
export function DropZone({ device }: { device: Device }) {
  const [depth, setDepth] = useState(0);
  useEffect(() => {
    const listening = new AbortController();
    const on = (type: "dragenter" | "dragover" | "dragleave" | "drop", handle: (files: DataTransfer) => void) => {
      const listener = (event: DragEvent) => {
        if (!event.dataTransfer?.types.includes("Files")) return;
        event.preventDefault();
        handle(event.dataTransfer);
      };
      addEventListener(type, listener, { signal: listening.signal });
    };
    on("dragenter", () => setDepth((outer) => outer + 1));
    on("dragleave", () => setDepth((inner) => Math.max(0, inner - 1)));
    on("dragover", () => {});
    on("drop", ({ files, items }) => {
      setDepth(0);
      if (items[0]?.webkitGetAsEntry()?.isDirectory)
        showError(new Error("That is a directory. Zip the .app, and drop the zip."));
      else if (files.length > 1) showError(new Error("Drop one build at a time."));
      else if (files[0]) void install(device, files[0]);
    });
    return () => listening.abort();
  }, [device.name]);
  if (depth === 0) return null;
  return (
    <div class="drop-zone">
      <Notice icon="upload" title={`Install on ${device.displayName}`} detail="An .apk, an .ipa, or a zipped .app" />
    </div>
  );
}
