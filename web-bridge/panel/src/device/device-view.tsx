import { useEffect, useMemo, useState } from "preact/hooks";
import { Capability, type Device } from "simmux";
import type { SimmuxDevice, ViewState } from "simmux/element";
import { canUse, isRunning } from "../state/fleet.js";
import { jobs } from "../state/jobs.js";
import { stats } from "../state/preferences.js";
import { Drawer, openTool, ToolButtons } from "../tools/drawer.js";
import { Inspection } from "../tools/inspection.js";
import { InspectorOverlay } from "../tools/inspector.js";
import { Progress } from "../ui/controls.js";
import { Header } from "../ui/header.js";
import { useEvent } from "../ui/hooks.js";
import { useEvents } from "./events.js";
import { Holder } from "./holder.js";
import { DropZone } from "./install.js";
import { Off } from "./off.js";
import { Rental } from "./rental.js";
import { Screen } from "./screen.js";
import { Stats } from "./stats.js";
import { Toolbar } from "./toolbar.js";
import { Trail } from "./trail.js";

export function DeviceView({ device }: { device: Device }) {
  if (isRunning(device)) return <Running device={device} />;
  return (
    <>
      <Header title={device.displayName} subtitle={describeDevice(device)} />
      <Off device={device} />
    </>
  );
}

function describeDevice({ osVersion, host }: Device): string {
  return [osVersion, host].filter(Boolean).join(" · ");
}

function Running({ device }: { device: Device }) {
  const [screen, setScreen] = useState<SimmuxDevice | null>(null);
  const events = useEvents(device.name);
  const inspection = useMemo(() => new Inspection(device.name), [device.name]);
  const inspecting = openTool(device) === "inspect";
  useEffect(
    () => (inspecting && screen ? inspection.startAutoRefresh(screen, events.fresh) : undefined),
    [inspecting, screen],
  );
  const job = jobs.value.get(`install ${device.name}`) ?? jobs.value.get(`power ${device.name}`);
  const subtitle = (
    <>
      <State screen={screen} />
      <span>{describeDevice(device)}</span>
    </>
  );
  return (
    <div class="device-view">
      <Header title={device.displayName} subtitle={subtitle}>
        <ToolButtons device={device} />
      </Header>
      <section class="stage" aria-label={device.displayName}>
        <div class="badges">
          <Holder device={device} />
          {device.startTime && <Rental device={device} />}
          {stats.value === "on" && screen && <Stats screen={screen} />}
          {job && <Progress step={job} />}
        </div>
        <div class="stand">
          <Screen name={device.name} details={device} onElement={setScreen}>
            <Trail events={events.fresh} />
            {inspecting && <InspectorOverlay inspection={inspection} />}
          </Screen>
        </div>
        {screen && <Toolbar device={device} screen={screen} />}
        {canUse(device, Capability.INSTALL) && <DropZone device={device} />}
      </section>
      <Drawer device={device} events={events} inspection={inspection} />
    </div>
  );
}

const MEANINGS: Record<ViewState, string> = {
  connecting: "Waiting for the first frame",
  live: "Frames are arriving",
  still: "The screen is not changing, and the image is current",
  stalled: "The image is out of date",
  ended: "The video has ended",
  paused: "Out of sight, so nothing is streamed",
};

function State({ screen }: { screen: SimmuxDevice | null }) {
  const [, setChanges] = useState(0);
  useEvent(screen, "statechange", () => setChanges((changes) => changes + 1));
  const state = screen?.state ?? "connecting";
  return (
    <span class="state" title={screen?.cause?.message ?? MEANINGS[state]}>
      <i class="dot" data-state={state} />
      {state}
    </span>
  );
}
