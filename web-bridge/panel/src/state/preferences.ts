import { effect, type Signal, signal } from "@preact/signals";

function createStoredSignal<T extends string>(key: string, choices: readonly [T, ...T[]]): Signal<T> {
  let storage: Storage | undefined;
  try {
    storage = localStorage;
  } catch {
    // An iframe may be denied storage. The preference is then not persisted.
  }
  const value = signal(choices.find((choice) => choice === storage?.getItem(key)) ?? choices[0]);
  effect(() => storage?.setItem(key, value.value));
  return value;
}

export const THEMES = ["system", "light", "dark"] as const;
export const theme = createStoredSignal("theme", THEMES);
export const tool = createStoredSignal("tool", ["none", "activity", "inspect", "settings", "apps", "logs"]);
export const stats = createStoredSignal("stats", ["off", "on"]);

// Below this width, which the CSS also uses, the device list covers the page.
const wideViewportQuery = matchMedia("(min-width: 900px)");
export const sidebarOpen = signal(wideViewportQuery.matches);

export const sidebarCovers = () => sidebarOpen.value && !wideViewportQuery.matches;

export function updateSidebar(): void {
  sidebarOpen.value = wideViewportQuery.matches;
}

wideViewportQuery.addEventListener("change", updateSidebar);
effect(() => {
  document.documentElement.dataset.theme = theme.value;
});
