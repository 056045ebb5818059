// Prints the server options and control messages of @yume-chan/scrcpy, as JSON with hexadecimal messages.
import { ScrcpyControlMessageSerializer, ScrcpyOptions3_3_3 } from "@yume-chan/scrcpy";

const options = new ScrcpyOptions3_3_3({ audio: false, tunnelForward: true, clipboardAutosync: false, maxSize: 320 });
const serializer = new ScrcpyControlMessageSerializer(options);
// The library requests an acknowledgement only with clipboard synchronization.
const syncSerializer = new ScrcpyControlMessageSerializer(new ScrcpyOptions3_3_3({}));
const position = { pointerX: 72, pointerY: 80, videoWidth: 144, videoHeight: 320, buttons: 0 };
const touch = { ...position, pointerId: 3n, actionButton: 0 };
const messages = {
  down: serializer.injectTouch({ ...touch, action: 0, pressure: 1 }),
  stale_up: serializer.injectTouch({ ...touch, action: 1, pressure: 0, videoWidth: 320, videoHeight: 144 }),
  cancel: serializer.injectTouch({ ...touch, action: 3, pressure: 0 }),
  other_down: serializer.injectTouch({ ...touch, pointerId: 4n, action: 0, pressure: 1 }),
  up: serializer.injectTouch({ ...touch, action: 1, pressure: 0 }),
  scroll: serializer.injectScroll({ ...position, scrollX: 0, scrollY: -1 }),
  key: serializer.injectKeyCode({ action: 0, keyCode: 29, repeat: 0, metaState: 0x41 }),
  text: serializer.injectText("é日"),
  paste: syncSerializer.setClipboard({ sequence: 0n, paste: true, content: "日本語" }),
  barrier: syncSerializer.setClipboard({ sequence: 7n, paste: false, content: "日本語" })[0],
  reset_video: serializer.resetVideo(),
};
const entries = Object.entries(messages).map(([name, bytes]) => [name, Buffer.from(bytes).toString("hex")]);
console.log(JSON.stringify({ options: options.serialize(), messages: Object.fromEntries(entries) }));
