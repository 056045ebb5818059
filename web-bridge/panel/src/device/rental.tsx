import { timestampMs } from "@bufbuild/protobuf/wkt";
import type { Device } from "simmux";
import { formatDuration } from "../ui/format.js";
import { useNow } from "../ui/hooks.js";
import { Icon } from "../ui/icons.js";

const ENDING_SOON_MS = 5 * 60_000;

export function Rental({ device: { startTime, expireTime } }: { device: Device }) {
  const now = useNow();
  const left = expireTime && timestampMs(expireTime) - now;
  return (
    <div class="badge" role="timer" data-warning={left !== undefined && left < ENDING_SOON_MS}>
      <Icon name="cloud" />
      <span>
        {startTime && `${formatDuration(now - timestampMs(startTime))} used`}
        {left !== undefined && ` · ${formatDuration(left)} left`}
      </span>
    </div>
  );
}
