import { Screen } from "../device/screen.js";
import { running } from "../state/fleet.js";
import { getLinkProps } from "../state/route.js";
import { formatCount } from "../ui/format.js";
import { Header } from "../ui/header.js";
import { Icon } from "../ui/icons.js";
import { Notice } from "../ui/notice.js";

const MAX_COLUMNS = 6;
const THUMBNAIL = { "max-edge": 640, "max-fps": 15, readonly: true };

export function Wall() {
  return (
    <>
      <Header title="All running" subtitle={formatCount(running.value.length, "device")} />
      {running.value.length === 0 ? (
        <Notice icon="wall" title="Nothing is running" detail="Devices appear here as they boot." />
      ) : (
        <div class="wall" style={{ "--columns": Math.min(running.value.length, MAX_COLUMNS) }}>
          {running.value.map((device) => (
            <a key={device.name} {...getLinkProps({ device: device.name })}>
              <Screen name={device.name} details={device} attributes={THUMBNAIL} />
              <strong>{device.displayName}</strong>
              {device.holder ? (
                <small class="held">
                  <Icon name="agent" />
                  {device.holder}
                </small>
              ) : (
                <small>{[device.host, device.osVersion].filter(Boolean).join(" · ")}</small>
              )}
            </a>
          ))}
        </div>
      )}
    </>
  );
}
