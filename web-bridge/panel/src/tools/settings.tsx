import type { DescEnum } from "@bufbuild/protobuf";
import { useState } from "preact/hooks";
import {
  AppearanceSchema,
  Capability,
  ColorFilterSchema,
  type Device,
  type Settings as DeviceSettings,
  LiquidGlassSchema,
  OrientationSchema,
  TextSizeSchema,
} from "simmux";
import type { Events } from "../device/events.js";
import { canUse } from "../state/fleet.js";
import { client } from "../state/session.js";
import { EnumSelect, LineForm, Problem, Progress, Section } from "../ui/controls.js";
import { useLoaded } from "../ui/hooks.js";
import { runWithToast } from "../ui/toasts.js";
import { copyToClipboard } from "../ui/transfer.js";

type Key = Exclude<keyof DeviceSettings, `$${string}`>;
/** A setting with no enum is a switch. */
type Control = [key: Key, label: string, needs: Capability, choices?: DescEnum];

const GROUPS: Record<string, Control[]> = {
  Device: [
    ["appearance", "Appearance", Capability.APPEARANCE, AppearanceSchema],
    ["textSize", "Text size", Capability.TEXT_SIZE, TextSizeSchema],
    ["orientation", "Orientation", Capability.ROTATE, OrientationSchema],
    ["liquidGlass", "Liquid Glass", Capability.LIQUID_GLASS, LiquidGlassSchema],
    ["network", "Network", Capability.NETWORK],
  ],
  Accessibility: [
    ["reduceMotion", "Reduce motion", Capability.REDUCE_MOTION],
    ["increaseContrast", "Increase contrast", Capability.INCREASE_CONTRAST],
    ["reduceTransparency", "Reduce transparency", Capability.ACCESSIBILITY_TOGGLES],
    ["showBorders", "Show borders", Capability.ACCESSIBILITY_TOGGLES],
    ["voiceOver", "VoiceOver", Capability.ACCESSIBILITY_TOGGLES],
    ["colorFilter", "Colour filter", Capability.COLOR_FILTER, ColorFilterSchema],
  ],
};

export const SETTING_CAPABILITIES = [
  ...Object.values(GROUPS).flatMap((controls) => controls.map(([, , needs]) => needs)),
  Capability.OPEN_URL,
  Capability.LOCATION,
  Capability.CLIPBOARD,
];

export function Settings({ device, events }: { device: Device; events: Events }) {
  const { name } = device;
  const lastChange = events.all.value.findLast(({ action }) => ["settings", "rotate"].includes(action))?.sequence;
  const read = useLoaded((signal) => client.actions.getSettings({ device: name }, { signal }), [lastChange]);
  const [asked, setAsked] = useState<Partial<Record<Key, number | boolean>>>({});

  // A control shows the requested value until the device reports the actual one.
  const change = async (key: Key, value: number | boolean) => {
    setAsked((others) => ({ ...others, [key]: value }));
    await runWithToast(async () => {
      const { settings } = await client.actions.updateSettings({ device: name, settings: { [key]: value } });
      if (read.value) read.set({ ...read.value, settings });
    });
    setAsked((others) => ({ ...others, [key]: undefined }));
  };

  const row = ([key, label, , choices]: Control) => {
    const value = asked[key] ?? read.value?.settings?.[key];
    return (
      <label key={key} class="setting" for={key} aria-busy={asked[key] !== undefined}>
        {label}
        {choices ? (
          <EnumSelect
            id={key}
            label={label}
            schema={choices}
            value={Number(value ?? 0)}
            pick={(to) => change(key, to)}
          />
        ) : (
          <input id={key} type="checkbox" checked={Boolean(value)} onChange={() => change(key, !value)} />
        )}
      </label>
    );
  };

  return (
    <div class="scroller">
      {read.error ? <Problem error={read.error} /> : !read.value && <Progress step={{ message: "Reading…" }} />}
      {Object.entries(read.value ? GROUPS : {}).map(([title, controls]) => {
        const offered = controls.filter(([, , needs]) => canUse(device, needs));
        return (
          offered.length > 0 && (
            <Section key={title} title={title}>
              {offered.map(row)}
            </Section>
          )
        );
      })}
      {canUse(device, Capability.OPEN_URL) && (
        <Section title="Link">
          <LineForm label="Link" placeholder="myapp://path" action="Open" run={(url) => openUrl(name, url)} />
        </Section>
      )}
      {canUse(device, Capability.LOCATION) && (
        <Section title="Location">
          <LineForm
            label="Location"
            placeholder="48.8584, 2.2945"
            action="Set"
            run={(text) => setLocation(name, text)}
          />
        </Section>
      )}
      {canUse(device, Capability.CLIPBOARD) && <Clipboard device={name} />}
    </div>
  );
}

function openUrl(device: string, url: string): Promise<void> {
  return runWithToast(() => client.actions.openUrl({ device, url: url.trim() }), "Opened the link");
}

const DEGREES = String.raw`([+-]?\d+(?:\.\d+)?)`;
const LOCATION = new RegExp(String.raw`^\(?${DEGREES}(?:\s*,\s*|\s+)${DEGREES}\)?$`);

function setLocation(device: string, typed: string): Promise<void> {
  const text = typed.trim().replaceAll("−", "-");
  if (!text) return runWithToast(() => client.actions.setLocation({ device }), "Cleared the location");
  return runWithToast(async () => {
    const [, latitude, longitude] = LOCATION.exec(text)?.map(Number) ?? [];
    if (latitude === undefined) throw new Error("Give a latitude and a longitude in degrees, such as 48.8584, 2.2945.");
    await client.actions.setLocation({ device, location: { latitude, longitude } });
  }, "Set the location");
}

function Clipboard({ device }: { device: string }) {
  const write = (text: string) =>
    runWithToast(() => client.actions.setClipboard({ device, text }), "Set the clipboard");
  const read = () =>
    runWithToast(async () => copyToClipboard((await client.actions.getClipboard({ device })).text, "from the device"));
  return (
    <Section title="Clipboard">
      <LineForm label="Clipboard" placeholder="Text for the device" action="Set" run={write} />
      <button type="button" class="button" onClick={read}>
        Copy from the device
      </button>
    </Section>
  );
}
