import type { ComponentChildren } from "preact";
import { Icon, type IconName } from "./icons.js";

/** The placeholder for an empty area. */
export function Notice(props: { icon: IconName; title: string; detail?: string; children?: ComponentChildren }) {
  return (
    <div class="notice">
      <span class="emblem">
        <Icon name={props.icon} />
      </span>
      <h2>{props.title}</h2>
      {props.detail && <p>{props.detail}</p>}
      {props.children}
    </div>
  );
}
