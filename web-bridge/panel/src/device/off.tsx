import { useState } from "preact/hooks";
import { Capability, type Device, DeviceState, Scope } from "simmux";
import { getIconName } from "../fleet/sidebar.js";
import { boot, canUse, hosts, shutDown } from "../state/fleet.js";
import { jobs } from "../state/jobs.js";
import { hasScope } from "../state/session.js";
import { Problem, Progress } from "../ui/controls.js";
import { Notice } from "../ui/notice.js";
import { Rental } from "./rental.js";

/** A stopped device or a pool, with the control that starts it. */
export function Off({ device }: { device: Device }) {
  const [model, setModel] = useState("");
  const job = jobs.value.get(`power ${device.name}`);
  if (job || device.state === DeviceState.BOOTING) {
    return (
      <Notice icon={getIconName(device)} title={device.displayName}>
        <Progress step={job ?? { message: "Starting…" }} />
      </Notice>
    );
  }
  if (device.state === DeviceState.UNREACHABLE) {
    const problem = device.problem ?? hosts.value.find(({ name }) => name === device.host)?.problem;
    return (
      <Notice
        icon="alert"
        title={`${device.problem ? device.displayName : device.host} is unreachable`}
        detail={device.billed ? "The device may still be billed." : "The video resumes when it is back."}
      >
        {problem && <Problem error={problem} />}
        {device.startTime && <Rental device={device} />}
        {device.billed && hasScope(Scope.AGENT) && (
          <button type="button" class="button" onClick={() => shutDown(device)}>
            Shut down…
          </button>
        )}
      </Notice>
    );
  }
  const title = device.pool ? `Rent a device from ${device.host}` : `${device.displayName} is off`;
  const detail = device.billed ? "It is billed from when it starts until it is shut down." : undefined;
  return (
    <Notice icon={getIconName(device)} title={title} detail={detail}>
      {(device.pool ? hasScope(Scope.AGENT) : canUse(device, Capability.POWER)) && (
        <div class="line">
          {device.models.length > 0 && (
            <select aria-label="Model" value={model} onChange={({ currentTarget }) => setModel(currentTarget.value)}>
              <option value="">Default model</option>
              {device.models.map((name) => (
                <option key={name}>{name}</option>
              ))}
            </select>
          )}
          <button type="button" class="button primary" onClick={() => boot(device, model)}>
            {device.pool ? "Rent" : "Boot"}
          </button>
        </div>
      )}
    </Notice>
  );
}
