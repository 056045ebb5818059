import { runWithToast } from "./toasts.js";

const DOWNLOAD_MS = 60_000;

/** Saves a file named for the device and the time. */
export function downloadFile(content: Blob, deviceName: string, extension: string): void {
  const local = new Date(Date.now() - new Date().getTimezoneOffset() * 60_000);
  const link = document.createElement("a");
  link.download = `${deviceName} ${local.toISOString().slice(0, 19).replace("T", " ").replaceAll(":", ".")}.${extension}`;
  link.href = URL.createObjectURL(content);
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), DOWNLOAD_MS);
}

export function copyToClipboard(text: string, what: string): Promise<void> {
  return runWithToast(async () => {
    if (isSecureContext) return navigator.clipboard.writeText(text);
    // Over plain HTTP, only the older command exists.
    const supply = (event: ClipboardEvent) => {
      event.preventDefault();
      event.clipboardData?.setData("text/plain", text);
    };
    document.addEventListener("copy", supply);
    const copied = document.execCommand("copy");
    document.removeEventListener("copy", supply);
    if (!copied) throw new Error("The browser did not allow copying.");
  }, `Copied ${what}`);
}
