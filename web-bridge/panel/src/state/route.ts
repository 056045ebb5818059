import { signal } from "@preact/signals";

type Destination = { device: string } | "wall";

function parseRoute() {
  const query = new URLSearchParams(location.search);
  return { device: query.get("device") ?? "", wall: query.has("wall"), embed: query.has("embed") };
}

export const route = signal(parseRoute());

addEventListener("popstate", () => {
  route.value = parseRoute();
});

export function buildUrl(destination: Destination): string {
  if (destination === "wall") return "/?wall";
  return `/?device=${encodeURIComponent(destination.device).replaceAll("%2F", "/")}${route.value.embed ? "&embed" : ""}`;
}

export function navigate(destination: Destination, { replace = false } = {}): void {
  history[replace ? "replaceState" : "pushState"](null, "", buildUrl(destination));
  route.value = parseRoute();
}

/** The attributes of a link that stays in this page, unless a modifier asks for another tab. */
export function getLinkProps(destination: Destination, then?: () => void) {
  return {
    href: buildUrl(destination),
    onClick(event: MouseEvent) {
      if (event.metaKey || event.ctrlKey || event.shiftKey) return;
      event.preventDefault();
      navigate(destination);
      then?.();
    },
  };
}
