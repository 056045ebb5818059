// A fake serve-emu that replays pre-encoded clips. As in the real one, each new viewer restarts the shared encoder.
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { WebSocketServer } from "ws";
import { listen, now, serveCommands, encodeTimestamp } from "./control.js";

const RESTART_MS = 150;
const devices = new Map();
const clips = new Map();

function loadClip(path) {
  if (!clips.has(path)) {
    const file = readFileSync(path);
    const frames = [];
    for (let at = 0; at < file.length; at += 4 + file.readUInt32BE(at)) {
      frames.push(file.subarray(at + 4, at + 4 + file.readUInt32BE(at)));
    }
    clips.set(path, frames);
  }
  return clips.get(path);
}

class Device {
  sockets = new Set();
  counts = { copies: 0, frames: 0, restarts: 0, position: 0 };
  touches = [];

  constructor({ clip, fps, gop, size, png }) {
    Object.assign(this, { frames: loadClip(clip), fps, gop, size, png });
  }

  restart() {
    clearTimeout(this.timer);
    this.counts.restarts++;
    this.counts.position = 0;
    this.due = now() + RESTART_MS * 1000;
    this.timer = setTimeout(() => this.sendFrame(), RESTART_MS);
  }

  sendFrame() {
    if (!this.sockets.size) return;
    const index = this.counts.position % this.gop;
    const header = Buffer.alloc(16);
    header.write("SEMU");
    header.set([1, index === 0 ? 1 : 0], 4);
    const message = Buffer.concat([header, encodeTimestamp(now()), this.frames[index]]);
    for (const socket of this.sockets) socket.send(message);
    this.counts.copies += this.sockets.size;
    this.counts.frames++;
    this.counts.position = index + 1;
    this.due += 1e6 / this.fps;
    this.timer = setTimeout(() => this.sendFrame(), Math.max(0, (this.due - now()) / 1000));
  }

  accept(socket, video) {
    socket.on("error", () => {});
    socket.on("message", (data) => {
      const time = now();
      const message = JSON.parse(data);
      if (message.type === "reset-video") this.restart();
      if (message.type === "touch") this.touches.push(time);
      if (message.ack !== false) socket.send('{"ok":true}');
    });
    if (!video) return;
    this.sockets.add(socket);
    socket.on("close", () => this.sockets.delete(socket));
    this.restart();
  }
}

function resolveRoute(request) {
  const url = new URL(request.url, "http://localhost");
  const [, name, ...path] = url.pathname.split("/");
  return { device: devices.get(name), path: path.join("/"), video: url.searchParams.get("video") !== "0" };
}

const server = createServer((request, response) => {
  const { device, path } = resolveRoute(request);
  if (path === "api/screenshot") return response.end(readFileSync(device.png));
  if (path !== "api") return response.writeHead(404).end();
  const [width, height] = device.size;
  response.setHeader("content-type", "application/json");
  response.end(
    JSON.stringify({
      serial: "emulator-5554",
      device: "phone",
      size: { width, height },
      status: "streaming",
      generation: 0,
    }),
  );
});
new WebSocketServer({ server }).on("connection", (socket, request) => {
  const { device, video } = resolveRoute(request);
  device.accept(socket, video);
});

await serveCommands({
  start: () => listen(server),
  add: ({ name, ...clip }) => void devices.set(name, new Device(clip)),
  counts: ({ name }) => ({ ...devices.get(name).counts, sockets: devices.get(name).sockets.size }),
  touches: ({ name }) => devices.get(name).touches.splice(0),
  // Simulates a still screen: the source sends nothing until the next restart.
  pause({ name }) {
    clearTimeout(devices.get(name).timer);
    return devices.get(name).counts.position;
  },
});
