import { Button, Capability, type Device, ImageFormat, Orientation, Scope } from "simmux";
import type { SimmuxDevice } from "simmux/element";
import { canUse, shutDown } from "../state/fleet.js";
import { stats } from "../state/preferences.js";
import { buildUrl } from "../state/route.js";
import { client, hasScope } from "../state/session.js";
import { type Command, IconButton, Menu } from "../ui/controls.js";
import type { IconName } from "../ui/icons.js";
import { runWithToast } from "../ui/toasts.js";
import { copyToClipboard, downloadFile } from "../ui/transfer.js";
import { takeOver } from "./holder.js";
import { RecordButton } from "./recording.js";

const CLOCKWISE = [
  Orientation.PORTRAIT,
  Orientation.LANDSCAPE_LEFT,
  Orientation.PORTRAIT_UPSIDE_DOWN,
  Orientation.LANDSCAPE_RIGHT,
];

export function Toolbar({ device, screen }: { device: Device; screen: SimmuxDevice }) {
  const given = (capability: Capability, icon: IconName, label: string, run: () => unknown): Command[] =>
    canUse(device, capability) ? [{ icon, label, run }] : [];
  const button = (capability: Capability, icon: IconName, label: string, value: Button) =>
    given(capability, icon, label, () => screen.send({ event: { case: "button", value } }));
  const rotateTo = (value: Orientation) => screen.send({ event: { case: "rotate", value } });
  // Not every source reports the orientation, so use the video's aspect ratio.
  const isLandscape = () => screen.canvas.width > screen.canvas.height;
  const rotateClockwise = () => {
    const now = screen.format?.orientation || (isLandscape() ? Orientation.LANDSCAPE_LEFT : Orientation.PORTRAIT);
    rotateTo(CLOCKWISE[(CLOCKWISE.indexOf(now) + 1) % 4] ?? Orientation.PORTRAIT);
  };

  const hardware = [
    ...button(Capability.BUTTON_BACK, "back", "Back", Button.BACK),
    ...button(Capability.BUTTON_HOME, "home", "Home", Button.HOME),
    ...button(Capability.BUTTON_APP_SWITCHER, "switcher", "App switcher", Button.APP_SWITCHER),
    ...given(Capability.ROTATE, "rotate", "Rotate", () =>
      rotateTo(isLandscape() ? Orientation.PORTRAIT : Orientation.LANDSCAPE_LEFT),
    ),
  ];
  const toggleStats = () => {
    stats.value = stats.value === "on" ? "off" : "on";
  };
  const more: Command[] = [
    ...given(Capability.KEYBOARD, "keyboard", "Type on the device", () => setTimeout(() => screen.focusKeyboard())),
    ...button(Capability.BUTTON_LOCK, "lock", "Lock", Button.LOCK),
    ...button(Capability.BUTTON_VOLUME, "volumeUp", "Volume up", Button.VOLUME_UP),
    ...button(Capability.BUTTON_VOLUME, "volumeDown", "Volume down", Button.VOLUME_DOWN),
    ...button(Capability.BUTTON_SIRI, "microphone", "Siri", Button.SIRI),
    ...given(Capability.ROTATE, "refresh", "Turn clockwise", rotateClockwise),
    { icon: "stats", label: "Video statistics", pressed: stats.value === "on", run: toggleStats },
    { icon: "copy", label: "Copy device name", run: () => copyToClipboard(device.name, device.name) },
    { icon: "popOut", label: "Open in its own window", run: () => popOut(device, screen) },
  ];
  if (hasScope(Scope.CONTROL) && !device.holder) {
    more.push({ icon: "person", label: "Keep agents out", run: () => takeOver(device) });
  }
  more.push(...given(Capability.POWER, "power", "Shut down…", () => shutDown(device)));

  return (
    <fieldset class="toolbar" aria-label="Device controls">
      {hardware.map((command) => (
        <IconButton key={command.label} {...command} />
      ))}
      {hardware.length > 0 && <hr />}
      <IconButton icon="camera" label="Save a screenshot" run={() => saveScreenshot(device)} />
      <RecordButton device={device} />
      <Menu label="More" commands={more} />
    </fieldset>
  );
}

function saveScreenshot({ name, displayName }: Device): Promise<void> {
  return runWithToast(async () => {
    const { data } = await client.screen.screenshot({ device: name, format: ImageFormat.PNG });
    downloadFile(new Blob([data as BufferSource], { type: "image/png" }), displayName, "png");
  });
}

function popOut({ name }: Device, { canvas, clientHeight }: SimmuxDevice): void {
  const width = Math.round((clientHeight * canvas.width) / canvas.height);
  open(`${buildUrl({ device: name })}&embed`, "_blank", `width=${width},height=${clientHeight}`);
}
