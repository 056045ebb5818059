import { type ComponentChildren, h } from "preact";
import { type Device, Platform } from "simmux";
import type { SimmuxDevice } from "simmux/element";
import { client } from "../state/session.js";

interface Props {
  name: string;
  details: Device | undefined;
  attributes?: Record<string, number | boolean>;
  onElement?(element: SimmuxDevice | null): void;
  children?: ComponentChildren;
}

export function Screen({ name, details, attributes, onElement, children }: Props) {
  const tablet = /ipad|tablet|fold/i.test(details?.displayName ?? "");
  const body = tablet ? "tablet" : details?.platform === Platform.IOS ? "iphone" : "phone";
  return h(
    "simmux-device",
    { device: name, ...attributes, details, client, "data-body": body, ref: onElement },
    children,
  );
}
