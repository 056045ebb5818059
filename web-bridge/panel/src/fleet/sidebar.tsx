import { useLayoutEffect, useState } from "preact/hooks";
import { Capability, type Device, DeviceState, type Host, Platform, ScopeSchema } from "simmux";
import { recordings } from "../device/recording.js";
import { boot, canUse, devices, hosts, isRunning, problems, running, selected } from "../state/fleet.js";
import { jobs } from "../state/jobs.js";
import { sidebarCovers, THEMES, theme, updateSidebar } from "../state/preferences.js";
import { getLinkProps, route } from "../state/route.js";
import { signOut, token } from "../state/session.js";
import { IconButton, Problem } from "../ui/controls.js";
import { formatEnumName } from "../ui/format.js";
import { Icon, type IconName } from "../ui/icons.js";
import { runWithToast } from "../ui/toasts.js";
import { HostHeading } from "./host.js";

const DEVICES_BEFORE_FILTER = 12;

export function Sidebar() {
  const [filter, setFilter] = useState("");
  const all = devices.value ?? [];
  const query = filter.trim().toLowerCase();
  const shown = all.filter((each) =>
    `${each.displayName} ${each.osVersion} ${each.host}`.toLowerCase().includes(query),
  );
  // While the list covers the page, it also takes the keyboard focus.
  const covers = sidebarCovers();
  useLayoutEffect(() => {
    if (!covers) return;
    document.querySelector<HTMLElement>(".sidebar a")?.focus();
    return () => queueMicrotask(() => document.querySelector<HTMLElement>(".header > button")?.focus());
  }, [covers]);
  return (
    <>
      <button type="button" class="scrim" aria-label="Close the list" tabIndex={-1} onClick={updateSidebar} />
      <nav class="sidebar" aria-label="Devices" onKeyDown={({ key }) => key === "Escape" && updateSidebar()}>
        <div class="brand">
          <img src="/icon.svg" alt="" />
          simmux
        </div>
        <div class="scroller">
          {(all.length > DEVICES_BEFORE_FILTER || filter) && (
            <input
              type="search"
              placeholder="Filter devices"
              aria-label="Filter devices"
              onInput={({ currentTarget }) => setFilter(currentTarget.value)}
            />
          )}
          <div class="row" data-current={route.value.wall}>
            <a {...getLinkProps("wall", updateSidebar)} aria-current={route.value.wall ? "page" : undefined}>
              <Icon name="wall" />
              <strong>All running</strong>
              <span class="tally">{running.value.length}</span>
            </a>
          </div>
          {problems.value.map(({ host, error }) => !host && error && <Problem key="config" error={error} />)}
          {hosts.value.map((host) => (
            <HostSection key={host.name} host={host} devices={shown.filter((device) => device.host === host.name)} />
          ))}
        </div>
        <Account />
      </nav>
    </>
  );
}

function HostSection({ host, devices }: { host: Host; devices: Device[] }) {
  return (
    <section class="host" aria-label={host.name}>
      <HostHeading host={host} />
      {devices
        .toSorted((a, b) => Number(isRunning(b)) - Number(isRunning(a)))
        .map((device) => (
          <DeviceRow key={device.name} device={device} />
        ))}
    </section>
  );
}

export function getIconName(device: Device): IconName {
  if (device.pool) return "cloud";
  return device.platform === Platform.ANDROID ? "android" : "phone";
}

function DeviceRow({ device }: { device: Device }) {
  const job = jobs.value.get(`power ${device.name}`);
  const current = device.name === selected.value?.name;
  const busy = Boolean(job) || device.state === DeviceState.BOOTING;
  const unreachable = device.state === DeviceState.UNREACHABLE;
  const bootable = device.state === DeviceState.OFF && !device.billed && !job && canUse(device, Capability.POWER);
  const condition = device.problem?.metadata.state ?? (unreachable && "unreachable");
  const facts = [device.osVersion, device.billed && "billed", condition].filter(Boolean).join(" · ");
  return (
    <div class="row" data-current={current} data-off={!isRunning(device)}>
      <a {...getLinkProps({ device: device.name }, updateSidebar)} aria-current={current ? "page" : undefined}>
        <Icon name={getIconName(device)} />
        <div>
          <strong>{device.displayName}</strong>
          <small>{job?.message ?? facts}</small>
        </div>
        {device.holder && (
          <span class="held" title={`Held by ${device.holder}`}>
            <Icon name="agent" />
          </span>
        )}
        {recordings.value.has(device.name) && (
          <span class="recording-mark" title="Being recorded">
            <Icon name="record" />
          </span>
        )}
        {busy ? <i class="spinner" /> : isRunning(device) && <i class="dot" data-state="live" title="Running" />}
      </a>
      {bootable && <IconButton icon="play" label={`Boot ${device.displayName}`} run={() => boot(device)} />}
    </div>
  );
}

function Account() {
  const nextTheme = () => {
    theme.value = THEMES[THEMES.indexOf(theme.value) + 1] ?? THEMES[0];
  };
  return (
    <footer>
      <p>
        {token.value?.name}{" "}
        <span class="muted">· {formatEnumName(ScopeSchema, token.value?.scope ?? 0).toLowerCase()}</span>
      </p>
      <IconButton icon={theme.value} label={`Theme: ${theme.value}`} run={nextTheme} />
      <IconButton icon="signOut" label="Sign out" run={() => runWithToast(signOut)} />
    </footer>
  );
}
