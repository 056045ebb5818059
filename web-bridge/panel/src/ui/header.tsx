import type { ComponentChildren } from "preact";
import { sidebarOpen } from "../state/preferences.js";
import { IconButton } from "./controls.js";

export function Header(props: { title: string; subtitle?: ComponentChildren; children?: ComponentChildren }) {
  const toggle = () => {
    sidebarOpen.value = !sidebarOpen.value;
  };
  return (
    <header class="header">
      <IconButton icon="sidebar" label={sidebarOpen.value ? "Hide devices" : "Show devices"} run={toggle} />
      <div class="titles">
        <h1>{props.title}</h1>
        {props.subtitle && <p>{props.subtitle}</p>}
      </div>
      {props.children}
    </header>
  );
}
