const buildRingPath = (x: number, y: number, r: number) =>
  `M${x - r} ${y}a${r} ${r} 0 1 0 ${2 * r} 0a${r} ${r} 0 1 0 ${-2 * r} 0`;

function buildBoxPath(x: number, y: number, width: number, height: number, r: number): string {
  const [across, down, arc] = [width - 2 * r, height - 2 * r, `a${r} ${r} 0 0 1`];
  return `M${x + r} ${y}h${across}${arc} ${r} ${r}v${down}${arc} ${-r} ${r}h${-across}${arc} ${-r} ${-r}v${-down}${arc} ${r} ${-r}z`;
}

const SPEAKER = "M3 8v4h2.5l3.5 3V5L5.5 8z";

// Outlines on a grid of 20.
const PATHS = {
  activity: "M2.5 10h3l2.5-6 4 12 2.5-6h3",
  agent: `${buildBoxPath(3.5, 6.5, 13, 9.5, 3)}M10 6.5V3.5M7.5 10.5v1.5M12.5 10.5v1.5`,
  alert: `${buildRingPath(10, 10, 7.5)}M10 6.2v4.3M10 13.6v.1`,
  android: `${buildBoxPath(5.5, 2.5, 9, 15, 1.5)}M10 5v.1`,
  apps: "M10 2.5l6.5 3.7v7.6L10 17.5l-6.5-3.7V6.2zM3.7 6.4L10 10l6.3-3.6M10 10v7.3",
  back: "M12.5 4.5L7 10l5.5 5.5",
  camera: `M4.5 6h1.7l1.3-2h5l1.3 2h1.7a2 2 0 0 1 2 2v6a2 2 0 0 1-2 2h-11a2 2 0 0 1-2-2V8a2 2 0 0 1 2-2z${buildRingPath(10, 10.7, 2.6)}`,
  check: "M4.5 10.5l3.5 3.5 7.5-8",
  close: "M5 5l10 10M15 5L5 15",
  cloud: "M6 15.5a3.5 3.5 0 0 1-.5-6.96 4.6 4.6 0 0 1 9 0A3.5 3.5 0 0 1 14 15.5z",
  copy: `${buildBoxPath(7, 7, 10, 10, 2)}M4 12.7A2 2 0 0 1 3 11V5a2 2 0 0 1 2-2h6a2 2 0 0 1 1.7 1`,
  dark: "M16.5 11.8A6.8 6.8 0 1 1 8.2 3.5a5.9 5.9 0 0 0 8.3 8.3z",
  home: "M3.5 9L10 3.2 16.5 9v7.5h-4.3V12H7.8v4.5H3.5z",
  inspect: "M8 16.5H5.5a2 2 0 0 1-2-2v-9a2 2 0 0 1 2-2h9a2 2 0 0 1 2 2V8M10 10l7.5 2.7-3.4 1.4-1.4 3.4z",
  keyboard: `${buildBoxPath(2, 5, 16, 10, 2)}M5.5 8.3h.1M8.5 8.3h.1M11.5 8.3h.1M14.5 8.3h.1M7 12h6`,
  light: `${buildRingPath(10, 10, 3)}M10 2.5V4M10 16v1.5M2.5 10H4M16 10h1.5M4.7 4.7l1 1M14.3 14.3l1 1M4.7 15.3l1-1M14.3 5.7l1-1`,
  lock: `${buildBoxPath(4.5, 9, 11, 8, 2)}M7 9V6.5a3 3 0 0 1 6 0V9`,
  logs: "M3.5 5h13M3.5 8.4h8M3.5 11.7h11M3.5 15h6",
  microphone: `${buildBoxPath(7.5, 2.5, 5, 9, 2.5)}M4.8 9.5a5.2 5.2 0 0 0 10.4 0M10 14.8v2.7`,
  more: `${buildRingPath(4.5, 10, 0.6)}${buildRingPath(10, 10, 0.6)}${buildRingPath(15.5, 10, 0.6)}`,
  person: `${buildRingPath(10, 6.5, 3)}M4 17c.4-3 2.7-4.5 6-4.5s5.6 1.5 6 4.5`,
  phone: `${buildBoxPath(5.5, 2.5, 9, 15, 2.5)}M9 5h2`,
  play: "M6.5 4.5v11l9-5.5z",
  popOut: "M8.5 4.5h-3a2 2 0 0 0-2 2v8a2 2 0 0 0 2 2h8a2 2 0 0 0 2-2v-3M12 3.5h4.5V8M16.3 3.7L10 10",
  power: "M10 3v6.5M6.2 5.5a6.2 6.2 0 1 0 7.6 0",
  record: `${buildRingPath(10, 10, 7)}${buildRingPath(10, 10, 2.2)}${buildRingPath(10, 10, 0.8)}`,
  refresh: "M16 11a6.1 6.1 0 1 1-1.3-4.8L16 7.7M16.3 3.7v4h-4",
  rotate: `${buildBoxPath(3, 9, 11, 8, 2)}M9 4.5h3a5 5 0 0 1 5 5v.5M11 2.3L8.8 4.5 11 6.7`,
  settings: `M3 6.5h7.5M15 6.5h2M3 13.5h2M9.5 13.5H17${buildRingPath(12.7, 6.5, 2.1)}${buildRingPath(7.3, 13.5, 2.1)}`,
  sidebar: `${buildBoxPath(2.5, 4, 15, 12, 2.5)}M7.7 4v12`,
  signOut: "M8 3.5H5.5a2 2 0 0 0-2 2v9a2 2 0 0 0 2 2H8M8.5 10H17M14 7l3 3-3 3",
  stats: "M5 16v-5M10 16V4M15 16V8",
  stop: buildBoxPath(5.5, 5.5, 9, 9, 1.5),
  switcher: `${buildBoxPath(7.5, 3.5, 9, 13, 2)}M4 6v8`,
  system: `${buildBoxPath(2.5, 4, 15, 10, 2)}M7.5 17h5`,
  trash: "M3.5 5.5h13M8 5.5v-2h4v2M5.3 5.5l.8 11h7.8l.8-11",
  upload: "M10 13V3.5M6.5 7L10 3.5 13.5 7M3.5 13v1.5a2 2 0 0 0 2 2h9a2 2 0 0 0 2-2V13",
  volumeDown: `${SPEAKER}M12.5 10h5`,
  volumeUp: `${SPEAKER}M12.5 10h5M15 7.5v5`,
  wall: [3, 11.5].flatMap((x) => [3, 11.5].map((y) => buildBoxPath(x, y, 5.5, 5.5, 1.5))).join(""),
};

export type IconName = keyof typeof PATHS;

export function Icon({ name }: { name: IconName }) {
  return (
    <svg class="icon" viewBox="0 0 20 20" aria-hidden="true">
      <path d={PATHS[name]} />
    </svg>
  );
}
