// A Node preload that fakes serve-sim's macOS addon. It sends the envelopes in video.json to each subscriber, and
// appends its input to calls.jsonl. While the file `no-hid` exists, input injection fails. Its screen has one button,
// which counts its taps.
const fs = require("node:fs");
const path = require("node:path");

const getStatePath = (name) => path.join(process.env.FAKE_STATE, name);
const { width, height, jpeg, envelopes } = JSON.parse(fs.readFileSync(getStatePath("video.json"), "utf8"));
const AVCC = 1;
const FLAGS_OF_TAG = { 1: 1, 2: 2, 3: 0 };

class SimCapture {
  async start() {
    if (!fs.existsSync(getStatePath("booted"))) throw new Error("Device not booted (state: Shutdown)");
  }
  async stop() {}
  async snapshotJpeg() {
    return Buffer.from(jpeg, "base64");
  }
  async setPreferredScreenSize() {}
  async subscribe(codec, onFrame) {
    const frames = (codec === AVCC ? envelopes : [jpeg]).map((text) => Buffer.from(text, "base64"));
    setImmediate(async () => {
      for (const data of frames) await onFrame(data, width, height, codec === AVCC ? FLAGS_OF_TAG[data[4]] : 0);
    });
    return () => {};
  }
}

const BUTTON = { x: 12, y: 130, width: 48, height: 52 };
let tapCount = 0;

function countTap(type, x, y) {
  const [left, top] = [x * width - BUTTON.x, y * height - BUTTON.y];
  if (type === "end" && left >= 0 && left < BUTTON.width && top >= 0 && top < BUTTON.height) tapCount += 1;
}

async function axDescribe() {
  const button = { type: "Button", AXLabel: `Tapped ${tapCount}`, AXUniqueId: "counter", enabled: true, frame: BUTTON };
  const app = { type: "Application", AXLabel: "Example", enabled: true, frame: { x: 0, y: 0, width, height } };
  return JSON.stringify([{ ...app, children: [{ ...button, children: [] }] }]);
}

class SimHID {
  async isFoldable() {
    return false;
  }
  async close() {}
}
for (const name of ["touch", "multiTouch", "button", "buttonHid", "key", "scroll", "orientation"]) {
  SimHID.prototype[name] = async (...args) => {
    if (fs.existsSync(getStatePath("no-hid"))) return false;
    if (name === "touch") {
      if (!["begin", "move", "end"].includes(args[0])) return false;
      countTap(...args);
    }
    fs.appendFileSync(getStatePath("calls.jsonl"), `${JSON.stringify([name, ...args])}\n`);
    return true;
  };
}

const axFrontmost = async () => JSON.stringify({ bundleId: "com.example.app", pid: 42 });
require.extensions[".node"] = (module) => {
  module.exports = { SimCapture, SimHID, axDescribe, axFrontmost, setDeviceSet() {} };
};
