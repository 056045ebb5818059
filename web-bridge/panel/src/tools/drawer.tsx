import { Capability, type Device } from "simmux";
import type { Events } from "../device/events.js";
import { canUse } from "../state/fleet.js";
import { tool } from "../state/preferences.js";
import { IconButton } from "../ui/controls.js";
import { Activity } from "./activity.js";
import { Apps } from "./apps.js";
import type { Inspection } from "./inspection.js";
import { Inspector } from "./inspector.js";
import { Logs } from "./logs.js";
import { SETTING_CAPABILITIES, Settings } from "./settings.js";

const TOOLS = [
  { name: "activity", label: "Activity", offered: () => true },
  { name: "inspect", label: "Inspect", offered: (device: Device) => device.capabilities.includes(Capability.UI_TREE) },
  { name: "settings", label: "Settings", offered: (device: Device) => canUse(device, ...SETTING_CAPABILITIES) },
  { name: "apps", label: "Apps", offered: (device: Device) => canUse(device, Capability.APPS, Capability.INSTALL) },
  { name: "logs", label: "Logs", offered: (device: Device) => canUse(device, Capability.LOGS) },
] as const;

function getCurrentTool(device: Device) {
  return TOOLS.find(({ name, offered }) => name === tool.value && offered(device));
}

export function openTool(device: Device) {
  return getCurrentTool(device)?.name;
}

function show(name: typeof tool.value): void {
  tool.value = name === tool.value ? "none" : name;
}

function close(): void {
  document.querySelector<HTMLElement>(".tool-buttons [aria-pressed=true]")?.focus();
  tool.value = "none";
}

export function ToolButtons({ device }: { device: Device }) {
  return (
    <fieldset class="tool-buttons" aria-label="Tools">
      {TOOLS.filter(({ offered }) => offered(device)).map(({ name, label }) => (
        <IconButton key={name} icon={name} label={label} pressed={name === tool.value} run={() => show(name)} />
      ))}
    </fieldset>
  );
}

export function Drawer({ device, events, inspection }: { device: Device; events: Events; inspection: Inspection }) {
  const open = getCurrentTool(device);
  if (!open) return null;
  return (
    <aside class="drawer" aria-label={open.label} data-tool={open.name}>
      <header>
        <h2>{open.label}</h2>
        <IconButton icon="close" label="Close" run={close} />
      </header>
      {open.name === "activity" && <Activity events={events.all} />}
      {open.name === "inspect" && <Inspector inspection={inspection} />}
      {open.name === "settings" && <Settings device={device} events={events} />}
      {open.name === "apps" && <Apps device={device} events={events} />}
      {open.name === "logs" && <Logs device={device} />}
    </aside>
  );
}
