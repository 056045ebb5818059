// The baseline: a minimal WebSocket relay, with one upstream for each viewer.
import { createServer } from "node:http";
import { WebSocket, WebSocketServer } from "ws";
import { listen, serveCommands } from "./control.js";

await serveCommands({
  start({ source }) {
    const server = createServer();
    new WebSocketServer({ server }).on("connection", (viewer, request) => {
      const upstream = new WebSocket(`ws://127.0.0.1:${source}${request.url}`, { perMessageDeflate: false });
      for (const [from, to] of [
        [upstream, viewer],
        [viewer, upstream],
      ]) {
        from.on("message", (data, binary) => to.readyState === WebSocket.OPEN && to.send(data, { binary }));
        from.on("close", () => to.terminate());
        from.on("error", () => to.terminate());
      }
    });
    return listen(server);
  },
});
