// Each harness program reads commands as JSON lines on stdin, responds on stdout, and exits when stdin closes.
import { createInterface } from "node:readline";

/** Microseconds of the monotonic clock, which every process on the machine shares. */
export const now = () => Number(process.hrtime.bigint() / 1000n);

export const listen = (server) =>
  new Promise((resolve) => server.listen(0, "127.0.0.1", () => resolve(server.address().port)));

export async function serveCommands(commands) {
  for await (const line of createInterface({ input: process.stdin })) {
    const { command, ...options } = JSON.parse(line);
    console.log(JSON.stringify((await commands[command](options)) ?? null));
  }
  process.exit(0);
}

// An H.264 user-data SEI message, in which the source records when it sent a frame.
const MARK = Buffer.from("simmux-benchmark");
export const encodeTimestamp = (time) =>
  Buffer.concat([
    Buffer.from([0, 0, 0, 1, 6, 5, 32]),
    MARK,
    Buffer.from(`${String(time).padStart(16, "0")}\x80`, "latin1"),
  ]);

export function readTimestamp(frame) {
  const at = frame.subarray(0, 256).indexOf(MARK);
  return at < 0 ? undefined : Number(frame.toString("latin1", at + 16, at + 32));
}
