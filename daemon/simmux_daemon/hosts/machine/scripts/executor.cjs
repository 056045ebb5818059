// Runs the daemon's commands on this machine, and stops them all when the daemon disconnects. In both directions, a
// message is one line of JSON followed by `size` bytes. Outgoing lines start with `marker`.
const { spawn } = require("node:child_process");
const { mkdtempSync, rm } = require("node:fs");
const { constants, tmpdir } = require("node:os");

const [marker, ownerTimeoutSeconds] = process.argv.slice(1);
process.title = "simmux executor";

// Wraps a long-running command. When descriptor 3 closes, which happens however this process exits, the watcher sends
// SIGTERM to the command's group, SIGKILL after $1 tenths of a second, and removes its TMPDIR.
const WATCHDOG_SCRIPT = `
tries=$1
shift
command -v "$1" >/dev/null 2>&1 || exit 127
(
  trap '' TERM HUP
  read -r _ <&3
  kill -s TERM 0
  while [ $((tries -= 1)) -gt 0 ] && kill -0 $$; do sleep 0.1; done
  kill -s KILL $$
  rm -rf "$TMPDIR"
  kill -s KILL 0
) </dev/null >/dev/null 2>&1 &
exec "$@" 3<&-`;
// A daemonized grandchild may keep a command's output open indefinitely.
const OUTPUT_AFTER_EXIT_MS = 1000;

const children = new Map();

function sendMessage(header, payload = Buffer.alloc(0)) {
  const line = `${marker}${JSON.stringify({ ...header, size: payload.length })}\n`;
  process.stdout.write(Buffer.concat([Buffer.from(line), payload]));
}

function startCommand({ id, argv, stopTimeout }, input) {
  const longRunning = stopTimeout !== null;
  const tempDirectory = longRunning && mkdtempSync(`${tmpdir()}/simmux-`);
  const child = longRunning
    ? spawn("/bin/sh", ["-c", WATCHDOG_SCRIPT, "sh", String(Math.ceil(stopTimeout * 10)), ...argv], {
        detached: true,
        env: { ...process.env, TMPDIR: tempDirectory },
        stdio: ["pipe", "pipe", "pipe", "pipe"],
      })
    : spawn(argv[0], argv.slice(1), { detached: true });
  child.on("error", (error) => children.delete(id) && sendMessage({ id, event: "failed", error: error.code }));
  children.set(id, child);
  if (child.pid === undefined) return;

  child.stdin.on("error", () => {}).end(input);
  child.stdio[3]?.on("error", () => {});
  let hasExited = false;
  for (const event of ["stdout", "stderr"]) {
    child[event].on("data", (chunk) => {
      // Backpressure: output resumes on the daemon's `more` request, so a slow reader uses no memory.
      if (longRunning && !hasExited) child[event].pause();
      sendMessage({ id, event }, chunk);
    });
  }
  child.on("exit", (code, signal) => {
    hasExited = true;
    const reportExit = () =>
      children.delete(id) && sendMessage({ id, event: "exit", code: code ?? -constants.signals[signal] });
    const finishCommand = () => {
      clearTimeout(timer);
      if (longRunning) rm(tempDirectory, { recursive: true, force: true, maxRetries: 3 }, reportExit);
      else reportExit();
    };
    // setImmediate lets pending output be read first.
    const timer = setTimeout(() => setImmediate(finishCommand), OUTPUT_AFTER_EXIT_MS);
    child.on("close", finishCommand);
    stopCommand(child);
  });
}

function stopCommand(child) {
  if (child.stdio?.[3]) child.stdio[3].destroy();
  else if (child.pid !== undefined && child.exitCode === null && child.signalCode === null) {
    // Kill the whole group: `xcrun simctl` is a shell script, and its child may be the process that hangs.
    try {
      process.kill(-child.pid, "SIGKILL");
    } catch {}
  }
}

function handleRequest(request, payload) {
  const child = children.get(request.id);
  if (request.op === "more") child?.[request.stream].resume();
  else if (request.op === "stop" && child) stopCommand(child);
  else if (request.op === "start") {
    try {
      startCommand(request, payload);
    } catch (error) {
      sendMessage({ id: request.id, event: "failed", error: error.code });
    }
  }
}

// Counted in ticks instead of clock time, so that system sleep does not trigger the owner timeout.
let silentSeconds = 0;
setInterval(() => ++silentSeconds > Number(ownerTimeoutSeconds) && process.exit(), 1000);

let pending = Buffer.alloc(0);
process.stdin.on("data", (chunk) => {
  silentSeconds = 0;
  pending = Buffer.concat([pending, chunk]);
  for (let end; (end = pending.indexOf("\n") + 1) > 0; ) {
    const request = JSON.parse(pending.subarray(0, end));
    if (pending.length < end + request.size) return;
    handleRequest(request, pending.subarray(end, end + request.size));
    pending = pending.subarray(end + request.size);
  }
});
process.stdin.on("end", () => process.exit());
process.stdout.on("error", () => process.exit());
for (const signal of ["SIGTERM", "SIGHUP"]) process.on(signal, () => process.exit());
process.on("exit", () => children.forEach(stopCommand));
sendMessage({ id: 0, event: "ready" });
