import { signal } from "@preact/signals";
import { SimmuxError } from "simmux";
import { Explanation, IconButton } from "./controls.js";
import { Icon } from "./icons.js";

const MAX_TOASTS = 3;
const SUCCESS_MS = 3000;
const FAILURE_MS = 12_000;

interface Toast {
  message: string;
  remedy?: string;
  failed?: boolean;
}

const toasts = signal<Toast[]>([]);

function dismiss(toast: Toast): void {
  toasts.value = toasts.value.filter((other) => other !== toast);
}

function show(toast: Toast): void {
  toasts.value = [...toasts.value.filter(({ message }) => message !== toast.message), toast].slice(-MAX_TOASTS);
  setTimeout(() => dismiss(toast), toast.failed ? FAILURE_MS : SUCCESS_MS);
}

export function showSuccess(message: string): void {
  show({ message });
}

export function showError(failure: unknown, consequence = ""): void {
  const { message, remedy } = SimmuxError.from(failure);
  show({ message: `${consequence} ${message}`.trim(), remedy, failed: true });
}

/** Run a user's action, and show its result as a toast. */
export async function runWithToast(work: () => Promise<unknown>, success?: string): Promise<void> {
  try {
    await work();
    if (success) showSuccess(success);
  } catch (failure) {
    showError(failure);
  }
}

export function Toasts() {
  return (
    <div class="toasts" aria-live="polite">
      {toasts.value.map((toast) => (
        <div key={toast.message} class="toast" data-failed={toast.failed}>
          <Icon name={toast.failed ? "alert" : "check"} />
          <div>
            <Explanation {...toast} />
          </div>
          {toast.failed && <IconButton icon="close" label="Dismiss" run={() => dismiss(toast)} />}
        </div>
      ))}
    </div>
  );
}
