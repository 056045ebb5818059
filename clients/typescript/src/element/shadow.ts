const STYLE = `
:host {
  display: grid;
  place-items: center;
  container-type: size;
  width: 100%;
  aspect-ratio: var(--simmux-aspect, 0.46);
  font: 13px/1.4 Inter, system-ui, sans-serif;
}
:host([hidden]), [hidden] { display: none !important; }
.screen {
  --width: min(100cqw, 100cqh * var(--simmux-aspect, 0.46));
  --simmux-short-edge: min(var(--width), var(--width) / var(--simmux-aspect, 0.46));
  position: relative;
  width: var(--width);
  aspect-ratio: var(--simmux-aspect, 0.46);
  overflow: clip;
  background: #0b0c10;
  color: #f2f3f7;
  user-select: none;
  -webkit-user-select: none;
}
canvas, slot, .notice { position: absolute; inset: 0; width: 100%; height: 100%; box-sizing: border-box; }
canvas { transition: filter 0.25s; }
.interactive canvas { touch-action: none; cursor: pointer; }
slot { display: block; pointer-events: none; }
textarea {
  position: absolute; top: 50%; left: 50%; width: 1px; height: 1px; padding: 0; border: 0;
  opacity: 0; pointer-events: none; font-size: 16px;
}
.finger {
  position: absolute; width: 34px; height: 34px; translate: -50% -50%; border-radius: 50%; pointer-events: none;
  background: #ffffff73; box-shadow: 0 0 0 1px #00000059, 0 2px 8px #00000040;
}
.notice {
  display: none; flex-direction: column; align-items: center; justify-content: center; gap: 6px;
  padding: 9%; text-align: center; overflow-wrap: anywhere; user-select: text; -webkit-user-select: text;
}
.notice::before { content: ""; flex: none; width: 22px; height: 22px; margin-bottom: 8px; border-radius: 50%; }
.notice strong { font-size: 15px; font-weight: 600; }
.notice small { font-size: 12px; opacity: 0.7; }
:host([state="connecting"]) .notice, :host([state="stalled"]) .notice, :host([state="ended"]) .notice {
  display: flex;
}
:host([state="connecting"]) .notice { background: #0b0c10b3; animation: appear 0.2s 0.3s backwards; }
:host([state="connecting"]) .notice::before, :host([state="stalled"]) .notice::before {
  border: 2.5px solid #ffffff30; border-top-color: currentColor; animation: spin 0.9s linear infinite;
}
:host([state="stalled"]) canvas { filter: saturate(0.4) brightness(0.3) blur(2px); }
:host([state="stalled"]) :is(strong, .notice) { color: #ffc861; }
:host([state="stalled"]) :is(span, small) { color: #f2f3f7; }
:host([state="ended"]) canvas { filter: grayscale(1) brightness(0.14) blur(3px); }
:host([state="ended"]) .notice::before { width: 18px; height: 18px; border-radius: 4px; background: #8d91a0; }
.input-error {
  position: absolute; inset: auto 6% 7%; padding: 9px 12px; border-radius: 10px; pointer-events: none;
  background: #1b1c22f0; overflow-wrap: anywhere; animation: appear 0.15s;
}
@keyframes spin { to { rotate: 1turn; } }
@keyframes appear { from { opacity: 0; } }
@media (prefers-reduced-motion) { *, ::before { animation: none !important; transition: none !important; } }
`;

let sheet: CSSStyleSheet | undefined;

/** Build the shadow DOM from nodes and an adopted style sheet, which any content security policy allows. */
export function buildShadow(host: HTMLElement) {
  if (!sheet) {
    sheet = new CSSStyleSheet();
    sheet.replaceSync(STYLE);
  }
  const root = host.attachShadow({ mode: "open" });
  root.adoptedStyleSheets = [sheet];

  const screen = appendElement(root, "div", { class: "screen", part: "screen", role: "group" });
  const canvas = appendElement(screen, "canvas", {
    width: "0",
    height: "0",
    role: "img",
    "aria-label": "The device's screen",
  });
  appendElement(screen, "slot");
  const fingers = [0, 1].map(() => appendElement(screen, "div", { class: "finger", hidden: "" }));
  const notice = appendElement(screen, "div", { class: "notice", role: "status" });
  return {
    screen,
    canvas,
    fingers,
    title: appendElement(notice, "strong"),
    cause: appendElement(notice, "span"),
    remedy: appendElement(notice, "small"),
    inputError: appendElement(screen, "div", { class: "input-error", role: "alert", hidden: "" }),
    field: appendElement(screen, "textarea", {
      tabindex: "-1",
      "aria-label": "Typing on the device. Shift+Escape leaves.",
      autocapitalize: "off",
      autocomplete: "off",
      autocorrect: "off",
      spellcheck: "false",
    }),
  };
}

function appendElement<K extends keyof HTMLElementTagNameMap>(
  parent: Node,
  tag: K,
  attributes: Record<string, string> = {},
) {
  const child = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) child.setAttribute(name, value);
  return parent.appendChild(child);
}
