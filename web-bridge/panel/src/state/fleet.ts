import { batch, computed, signal } from "@preact/signals";
import {
  type Capability,
  type Device,
  DeviceState,
  type Host,
  type HostProblem,
  Reason,
  Scope,
  type SimmuxError,
} from "simmux";
import { confirm } from "../ui/confirm.js";
import { retryStream } from "./follow.js";
import { runJob } from "./jobs.js";
import { navigate, route } from "./route.js";
import { client, hasScope, signedOut, token } from "./session.js";

/** Undefined until the first list arrives. */
export const devices = signal<Device[] | undefined>(undefined);
export const hosts = signal<Host[]>([]);
export const problems = signal<HostProblem[]>([]);
/** The error that makes the lists stale, if any. */
export const outage = signal<SimmuxError | undefined>(undefined);

export const isRunning = (device: Device) => device.state === DeviceState.RUNNING;
export const running = computed(() => devices.value?.filter(isRunning) ?? []);
export const selected = computed(() =>
  route.value.wall ? undefined : devices.value?.find(({ name }) => name === route.value.device),
);

/** Whether this token may use one of these capabilities of the device. */
export function canUse(device: Device, ...capabilities: Capability[]): boolean {
  return hasScope(Scope.AGENT) && capabilities.some((capability) => device.capabilities.includes(capability));
}

export function watchFleet(): void {
  retryStream(
    async (signal) => {
      token.value = (await client.auth.whoAmI({}, { signal })).token;
      signedOut.value = false;
      for await (const list of client.devices.watchDevices({}, { signal })) {
        batch(() => {
          devices.value = list.devices;
          problems.value = list.problems;
          outage.value = undefined;
          selectFirstDevice();
        });
      }
    },
    (error) => {
      if (error.reason === Reason.UNAUTHENTICATED) signedOut.value = true;
      else outage.value = error;
    },
  );
  retryStream(async (signal) => {
    if (signedOut.value) return;
    for await (const list of client.hosts.watchHosts({}, { signal })) hosts.value = list.hosts;
  });
}

function selectFirstDevice(): void {
  const first = running.value[0] ?? devices.value?.[0];
  if (first && !route.value.device && !route.value.wall) navigate({ device: first.name }, { replace: true });
}

export function boot({ name }: Device, model = ""): Promise<void> {
  return runJob(`power ${name}`, "Starting…", async (report) => {
    for await (const { event } of client.devices.bootDevice({ device: name, model })) {
      if (event.case === "progress") report(event.value);
      // A pool returns a device with a new name.
      else if (event.case === "device" && event.value.name !== name && route.value.device === name) {
        navigate({ device: event.value.name });
      }
    }
  });
}

export async function shutDown({ name, displayName, billed, holder }: Device): Promise<void> {
  const consequence = billed
    ? "The rented device is given back, and what is on it is lost."
    : "Its apps and data stay.";
  const detail = holder ? `${holder} is using it. ${consequence}` : consequence;
  if (!(await confirm({ title: `Shut down ${displayName}?`, detail, action: "Shut down", danger: true }))) return;
  await runJob(`power ${name}`, "Shutting down…", () => client.devices.shutdownDevice({ device: name }));
}
