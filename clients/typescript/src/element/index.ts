import { SimmuxDevice } from "./device.js";

export { SimmuxDevice, type ViewState } from "./device.js";
export type { Painted } from "./player.js";

if (!customElements.get("simmux-device")) customElements.define("simmux-device", SimmuxDevice);

declare global {
  interface HTMLElementTagNameMap {
    "simmux-device": SimmuxDevice;
  }
}
