// Emulates a link with a rate, a delay and an unbounded queue, as a TCP proxy on loopback.
import { connect, createServer } from "node:net";
import { listen, now, serveCommands } from "./control.js";

const SEGMENT_BYTES = 4096;
const links = new Map();

function relayData(from, to, link, isRateLimited) {
  const queue = [];
  let [freeAt, timer] = [0, undefined];
  function deliverDueSegments() {
    const due = [];
    while (queue.length && queue[0].at <= now()) due.push(queue.shift().data);
    if (due.length) to.write(Buffer.concat(due));
    timer = queue.length ? setTimeout(deliverDueSegments, (queue[0].at - now()) / 1000) : undefined;
  }
  from.on("data", (chunk) => {
    for (let at = 0; at < chunk.length; at += SEGMENT_BYTES) {
      const data = chunk.subarray(at, at + SEGMENT_BYTES);
      freeAt = Math.max(freeAt, now()) + (isRateLimited ? (data.length * 8e6) / link.rate : 0);
      queue.push({ data, at: freeAt + link.round_trip * 5e5 });
    }
    if (!timer) deliverDueSegments();
  });
  from.on("error", () => {});
  from.on("close", () => {
    clearTimeout(timer);
    to.destroy();
  });
}

await serveCommands({
  async open({ target, ...link }) {
    const server = createServer({ noDelay: true }, (viewer) => {
      const relay = connect({ port: target, host: "127.0.0.1", noDelay: true });
      relayData(viewer, relay, link, false);
      relayData(relay, viewer, link, true);
    });
    const port = await listen(server);
    links.set(port, link);
    return port;
  },
  set({ port, rate }) {
    links.get(port).rate = rate;
  },
});
