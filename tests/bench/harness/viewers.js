// Viewers of every kind in one program, so that the same reader times each relay. Each has its own connection.
import { writeFileSync } from "node:fs";
import { request as post } from "node:http";
import { connect } from "node:http2";
import { WebSocket } from "ws";
import { now, serveCommands, readTimestamp } from "./control.js";

const WINDOW_BYTES = 8 << 20;
const SERVICE = "/simmux.v1.ScreenService";
const groups = new Map();

const encodeVarint = (value) =>
  value < 128 ? [value] : [(value % 128) + 128, ...encodeVarint(Math.floor(value / 128))];
const encodeField = (field, bytes) => Buffer.from([field * 8 + 2, ...encodeVarint(bytes.length), ...bytes]);
const encodeGrpcFrame = (message) => Buffer.from([0, 0, 0, 0, message.length, ...message]);
const encodeWatchRequest = (name) => encodeField(1, Buffer.from(`${name}/phone`));

/** Returns a protobuf message's integers and byte strings, by field number. */
function decodeFields(message) {
  let at = 0;
  const readVarint = () => {
    let value = 0;
    for (let scale = 1; ; scale *= 128) {
      value += (message[at] & 127) * scale;
      if (message[at++] < 128) return value;
    }
  };
  const values = {};
  while (at < message.length) {
    const [tag, value] = [readVarint(), readVarint()];
    values[tag >> 3] = tag & 7 ? message.subarray(at, at + value) : value;
    if (tag & 7) at += value;
  }
  return values;
}

class Viewer {
  // For each frame: its arrival time, lag, sequence number, and height if the daemon re-encoded it.
  frames = [];
  gop = [];
  renditionHeight = 0;
  openedAt = now();

  recordFrame(data, keyframe, sent, sequence, shown = true) {
    const time = now();
    this.firstFrame ??= time - this.openedAt;
    if (shown) this.frames.push([time, time - sent, sequence, this.renditionHeight]);
    if (keyframe) this.gop = [];
    if (this.keep) this.gop.push(data);
  }

  handleResponse(message) {
    const { 1: format, 2: frame } = decodeFields(message);
    if (format) this.renditionHeight = decodeFields(format)[6] ? decodeFields(format)[3] : 0;
    if (!frame) return;
    const { 1: data, 2: keyframe, 3: sequence, 4: received, 5: catchUp, 8: wantsAck } = decodeFields(frame);
    this.recordFrame(data, keyframe, readTimestamp(data) ?? received, sequence, !catchUp);
    if (wantsAck && !this.frozen) this.request?.(Buffer.from([16, ...encodeVarint(sequence)]));
  }

  openSocket(url, headers, onMessage) {
    const socket = new WebSocket(url, { headers, perMessageDeflate: false });
    socket.on("message", onMessage).on("error", (error) => this.fail(error));
    this.close = () => socket.terminate();
    return socket;
  }

  fail(error) {
    this.error ??= String(error);
  }

  baseline({ port, name }) {
    this.openSocket(`ws://127.0.0.1:${port}/${name}/ws?frame-meta=1`, {}, (message, binary) => {
      if (binary) this.recordFrame(message.subarray(16), message[5] & 1, readTimestamp(message), 0);
    });
  }

  browser({ port, name, token }) {
    const socket = this.openSocket(`ws://127.0.0.1:${port}/ws`, { authorization: `Bearer ${token}` }, (message) => {
      if (message[0] === 2) this.handleResponse(message.subarray(5));
      if (message[0] === 3) this.fail(message.subarray(5));
    });
    const send = (kind, payload) => socket.send(Buffer.concat([Buffer.from([kind, 0, 0, 0, 1]), payload]));
    this.request = (message) => send(2, message);
    socket.on("open", () => {
      send(1, Buffer.from(`${SERVICE}/Attach`));
      this.request(encodeField(1, encodeWatchRequest(name)));
    });
  }

  readMessages(body) {
    let unread = Buffer.alloc(0);
    body.on("data", (chunk) => {
      unread = unread.length ? Buffer.concat([unread, chunk]) : chunk;
      while (unread.length >= 5 && unread.length >= 5 + unread.readUInt32BE(1)) {
        const end = 5 + unread.readUInt32BE(1);
        this.handleResponse(unread.subarray(5, end));
        unread = unread.subarray(end);
      }
    });
  }

  web({ port, name, token }) {
    const headers = { "content-type": "application/grpc-web+proto", authorization: `Bearer ${token}` };
    const call = post({ host: "127.0.0.1", port, path: `${SERVICE}/Watch`, method: "POST", headers, agent: false });
    call.on("response", (body) => this.readMessages(body)).on("error", (error) => this.fail(error));
    call.end(encodeGrpcFrame(encodeWatchRequest(name)));
    this.close = () => call.destroy();
  }

  openGrpcCall(method, { port, token }) {
    const session = connect(`http://127.0.0.1:${port}`, { settings: { initialWindowSize: WINDOW_BYTES } });
    session.on("connect", () => session.setLocalWindowSize(WINDOW_BYTES)).on("error", (error) => this.fail(error));
    const call = session.request({
      ":method": "POST",
      ":path": `${SERVICE}/${method}`,
      "content-type": "application/grpc",
      te: "trailers",
      authorization: `Bearer ${token}`,
    });
    call.on("error", (error) => this.fail(error)).on("trailers", (trailers) => this.fail(trailers["grpc-message"]));
    this.readMessages(call);
    this.close = () => session.destroy();
    return [call, (message) => call.write(encodeGrpcFrame(message))];
  }

  attach(options) {
    [, this.request] = this.openGrpcCall("Attach", options);
    this.request(encodeField(1, encodeWatchRequest(options.name)));
  }

  watch(options) {
    const [call, request] = this.openGrpcCall("Watch", options);
    request(encodeWatchRequest(options.name));
    call.end();
  }
}

await serveCommands({
  open({ group, kind, names, keep, frozen, ...options }) {
    const viewers = names.map((name) => {
      const viewer = Object.assign(new Viewer(), { keep, frozen });
      viewer[kind]({ name, ...options });
      return viewer;
    });
    groups.set(group, viewers);
  },
  // The frames of each viewer since the last report.
  report: ({ group }) =>
    groups.get(group).map(({ frames, firstFrame, error }) => ({ frames: frames.splice(0), firstFrame, error })),
  save: ({ group, path }) => writeFileSync(path, Buffer.concat(groups.get(group)[0].gop)),
  close({ group }) {
    for (const viewer of groups.get(group)) {
      viewer.request = undefined;
      viewer.close();
    }
    groups.delete(group);
  },
});
