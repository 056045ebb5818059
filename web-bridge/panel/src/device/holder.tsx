import { type Device, Scope } from "simmux";
import { client, hasScope, ownCallerName } from "../state/session.js";
import { Icon } from "../ui/icons.js";
import { runWithToast } from "../ui/toasts.js";

export const takeOver = ({ name }: Device) => runWithToast(() => client.automation.takeOver({ device: name }));
const handBack = ({ name }: Device) => runWithToast(() => client.automation.handBack({ device: name }));

export function Holder({ device }: { device: Device }) {
  if (!device.holder) return null;
  const mine = device.holder === ownCallerName.value;
  return (
    <div class="badge holder" data-mine={mine} role="status">
      <Icon name={mine ? "person" : "agent"} />
      <span>{mine ? "You have control. Agents wait." : `${device.holder} is driving`}</span>
      {hasScope(Scope.CONTROL) && (
        <button type="button" onClick={() => (mine ? handBack : takeOver)(device)}>
          {mine ? "Hand back" : "Take over"}
        </button>
      )}
    </div>
  );
}
