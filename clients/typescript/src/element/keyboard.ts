import { Platform } from "../gen/simmux/v1/device_pb.js";
import type { Input } from "../input.js";

// USB HID usages, on page 7.
const [CONTROL, SHIFT, ALT, COMMAND] = [224, 225, 226, 227];
const [ENTER, BACKSPACE] = [40, 42];
const NAMED_KEYS = new Map([
  ["Enter", ENTER],
  ["Escape", 41],
  ["Backspace", BACKSPACE],
  ["Tab", 43],
  ["Home", 74],
  ["PageUp", 75],
  ["Delete", 76],
  ["End", 77],
  ["PageDown", 78],
  ["ArrowRight", 79],
  ["ArrowLeft", 80],
  ["ArrowDown", 81],
  ["ArrowUp", 82],
]);
// Other shortcuts, such as reload, are left to the browser.
const EDITING_SHORTCUTS = ["a", "c", "x", "z"];
// In the order of their usages, from 4.
const PLAIN_CHARACTERS = "abcdefghijklmnopqrstuvwxyz1234567890";
const SPACE = 44;
// The keyCode of a key consumed by an input method. Safari reports it after the composition ends.
const COMPOSING = 229;
// A phone's keyboard reports Backspace only when the field has something to delete.
const FIELD_PLACEHOLDER = " ";

export interface KeyboardTarget {
  send(...inputs: Input[]): void;
  platform(): Platform | undefined;
  leave(): void;
}

/**
 * Forward the input of a hidden field. Characters are sent as text, so that every layout, dead key and input method
 * works. Other keys are sent as complete presses, since a delayed release would make the device repeat them. Only arrow
 * keys and repeating keys stay pressed until their release.
 */
export function forwardKeyboard(field: HTMLTextAreaElement, target: KeyboardTarget): void {
  /** Maps a physical key code to its HID usage. */
  const pressedKeys = new Map<string, number>();
  const releaseKey = (code: string) => {
    const usage = pressedKeys.get(code);
    if (usage) target.send(createKeyEvent(usage, false));
    pressedKeys.delete(code);
  };
  const releaseAll = () => [...pressedKeys.keys()].forEach(releaseKey);
  const sendText = (text: string | null | undefined) => text && target.send({ event: { case: "text", value: text } });
  const resetField = () => {
    field.value = FIELD_PLACEHOLDER;
  };
  field.addEventListener("focus", resetField);
  field.addEventListener("blur", releaseAll);
  field.addEventListener("keyup", ({ code }) => releaseKey(code));

  field.addEventListener("keydown", (event) => {
    if (event.isComposing || event.keyCode === COMPOSING) return;
    // macOS reports no release while Command is down.
    if (event.metaKey) releaseAll();
    const shortcut = (event.ctrlKey || event.metaKey) && !event.altKey;
    const isEditingShortcut = shortcut && EDITING_SHORTCUTS.includes(event.key.toLowerCase());
    const chord = getModifiers(event, isEditingShortcut ? target.platform() : undefined);
    const staysPressed = chord.length === 0 && (event.repeat || event.code.startsWith("Arrow"));
    const character = isEditingShortcut ? event.key.toLowerCase() : staysPressed ? event.key : "";
    const usage = NAMED_KEYS.get(event.key) ?? getUsage(character);
    if (usage === undefined || (event.key === "Tab" && shortcut)) return;
    event.preventDefault();
    event.stopPropagation();
    if (event.key === "Escape" && event.shiftKey) target.leave();
    else if (staysPressed) {
      pressedKeys.set(event.code, usage);
      target.send(createKeyEvent(usage, true));
    } else target.send(...createKeyPresses([...chord, usage]));
  });

  field.addEventListener("beforeinput", (event) => {
    if (event.isComposing) return;
    event.preventDefault();
    if (event.inputType === "deleteContentBackward") target.send(...createKeyPresses([BACKSPACE]));
    else if (event.inputType === "insertLineBreak") target.send(...createKeyPresses([ENTER]));
    else if (event.inputType === "insertText") sendText(event.data);
  });

  field.addEventListener("compositionend", (event) => {
    sendText(event.data);
    resetField();
  });

  field.addEventListener("paste", (event) => {
    event.preventDefault();
    sendText(event.clipboardData?.getData("text/plain").replaceAll("\r\n", "\n"));
  });
}

/** With a `platform`, both Ctrl and Command map to that platform's shortcut modifier. */
function getModifiers(event: KeyboardEvent, platform: Platform | undefined): number[] {
  const pressedKeys = new Map([
    [CONTROL, platform ? platform === Platform.ANDROID : event.ctrlKey],
    [COMMAND, platform ? platform === Platform.IOS : event.metaKey],
    [SHIFT, event.shiftKey],
    [ALT, event.altKey],
  ]);
  return [...pressedKeys.keys()].filter((usage) => pressedKeys.get(usage));
}

function getUsage(character: string): number | undefined {
  if (character === " ") return SPACE;
  return /^[a-z0-9]$/.test(character) ? 4 + PLAIN_CHARACTERS.indexOf(character) : undefined;
}

function createKeyEvent(usage: number, down: boolean): Input {
  return { event: { case: "key", value: { usage, down } } };
}

function createKeyPresses(usages: number[]): Input[] {
  return [
    ...usages.map((usage) => createKeyEvent(usage, true)),
    ...usages.toReversed().map((usage) => createKeyEvent(usage, false)),
  ];
}
