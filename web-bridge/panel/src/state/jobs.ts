import { signal } from "@preact/signals";
import { runWithToast } from "../ui/toasts.js";

export interface Step {
  message: string;
  fraction?: number;
}

/** Long operations of this tab, by a key such as `power HOST/ID`. They continue across navigation. */
export const jobs = signal(new Map<string, Step>());

export async function runJob(
  key: string,
  message: string,
  work: (report: (step: Step) => void) => Promise<unknown>,
): Promise<void> {
  if (jobs.value.has(key)) return;
  const report = (step: Step) => {
    jobs.value = new Map(jobs.value).set(key, step);
  };
  report({ message });
  await runWithToast(() => work(report));
  jobs.value = new Map([...jobs.value].filter(([other]) => other !== key));
}
