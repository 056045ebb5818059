// A fake of expo-device-hub's cli.mjs: its flags, state file, token check and failure modes. As with the real one, the
// devices outlive it. They are the phones of the demo process that ~/demo.json names.
// ~/hub-fault selects a fault: `crash` at start, `no list`, `no video`, or `ignore SIGTERM`.
// ~/injected represents its library inside a simulator, whose removal takes the seconds in ~/cleanup-seconds.
// ~/hub-listings gets one line per device listing, for which the real hub starts a JVM.
import { execFile } from "node:child_process";
import { randomBytes } from "node:crypto";
import { appendFileSync, existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createServer, request } from "node:http";
import { connect } from "node:net";
import { homedir, tmpdir } from "node:os";
import { json } from "node:stream/consumers";
import { inspect, parseArgs, promisify } from "node:util";

const getHomePath = (name) => `${homedir()}/${name}`;
const readSetting = (name) => existsSync(getHomePath(name)) && readFileSync(getHomePath(name), "utf8");
const declareOptions = (type, ...names) => Object.fromEntries(names.map((name) => [name, { type }]));
const { values } = parseArgs({
  options: {
    ...declareOptions("string", "port", "host", "platform", "stream-source"),
    ...declareOptions("boolean", "require-token", "hide-sidebar", "hide-boot-device"),
  },
});
if (values["stream-source"] && values.platform === "ios") {
  console.error("--stream-source is supported only for Android.");
  process.exit(1);
}
const { host = "127.0.0.1", port = "3400" } = values;
const demo = JSON.parse(readSetting("demo.json"));
const fault = readSetting("hub-fault");
const token = values["require-token"] ? randomBytes(32).toString("base64url") : undefined;
if (fault === "crash") {
  console.error(`Error: the native addon failed to load (http://${host}:${port}/?token=${token})`);
  process.exit(1);
}
process.on("SIGTERM", () => {
  if (fault === "ignore SIGTERM") return;
  server.close();
  setTimeout(() => {
    console.error("Releasing the simulators");
    rmSync(getHomePath("injected"), { force: true });
    process.exit();
  }, Number(readSetting("cleanup-seconds")) * 1000);
});

// The default Android source encodes with the host's ffmpeg, and a stock machine has none.
const hasEncoder = values["stream-source"] === "scrcpy";

async function listAndroidErrors() {
  if (values.platform === "ios") return [];
  try {
    await promisify(execFile)(`${process.env.ANDROID_HOME}/cmdline-tools/latest/bin/avdmanager`, ["list", "avd"]);
    return [];
  } catch (error) {
    return [{ id: "0", message: "[android-utils] Failed to run `avdmanager list avd`:", error: inspect(error) }];
  }
}

async function sendListing(demoResponse, response) {
  const [listing, errors] = await Promise.all([json(demoResponse), listAndroidErrors()]);
  response.end(JSON.stringify(errors.length ? { ...listing, emulators: [], errors } : listing));
}

const countListing = () => appendFileSync(getHomePath("hub-listings"), "listed\n");

// The demo rejects unauthorized requests, so a request without the hub's token is forwarded without the demo's.
function buildHeaders({ headers }) {
  const isAuthorized = !token || headers.authorization === `Bearer ${token}`;
  return { ...headers, authorization: `Bearer ${isAuthorized ? demo.token : "none"}` };
}

const server = createServer((incoming, response) => {
  const isListing = incoming.url === "/api/devices";
  if (isListing) countListing();
  if (isListing && fault === "no list") return response.writeHead(500).end();
  if (incoming.url.includes("/stream.")) {
    if (fault === "no video") return response.destroy();
    writeFileSync(getHomePath("injected"), "");
  }
  if (!hasEncoder && incoming.url.startsWith("/vendor/serve-emu/")) {
    return response.writeHead(503).end(JSON.stringify({ ok: false, error: "ffmpeg with libx264 was not found" }));
  }
  const target = { host: "127.0.0.1", port: demo.port, agent: false };
  const headers = buildHeaders(incoming);
  const upstream = request({ ...target, method: incoming.method, path: incoming.url, headers });
  upstream.on("response", (demoResponse) => {
    if (isListing && demoResponse.statusCode === 200) {
      return sendListing(demoResponse, response).catch(() => response.destroy());
    }
    response.writeHead(demoResponse.statusCode, demoResponse.headers).flushHeaders();
    demoResponse.on("error", () => response.destroy()).pipe(response);
  });
  incoming.pipe(upstream.on("error", () => response.destroy()));
  response.on("close", () => upstream.destroy());
});
server.on("upgrade", (incoming, socket, head) => {
  if (incoming.url === "/api/devices/ws") {
    const poll = setInterval(countListing, 500);
    socket.on("close", () => clearInterval(poll));
  }
  if (fault === "no video" && incoming.url.includes("frame-meta")) return socket.destroy();
  const upstream = connect({ host: "127.0.0.1", port: demo.port, noDelay: true });
  const headers = Object.entries(buildHeaders(incoming)).map(([name, value]) => `${name}: ${value}\r\n`);
  upstream.write(`GET ${incoming.url} HTTP/1.1\r\n${headers.join("")}\r\n`);
  upstream.write(head);
  socket.on("error", () => upstream.destroy()).pipe(upstream).on("error", () => socket.destroy()).pipe(socket);
});
server.on("error", () => {
  console.error(`Port ${port} is already in use`);
  process.exit(1);
});
server.listen(Number(port), host, () => {
  const stateDirectory = process.env.EXPO_DEVICE_HUB_STATE_DIR ?? `${tmpdir()}/expo-device-hub`;
  const state = { pid: process.pid, port: Number(port), url: `http://${host}:${port}`, token };
  mkdirSync(stateDirectory, { recursive: true });
  writeFileSync(`${stateDirectory}/server-${port}.json`, JSON.stringify(state, null, 2), { mode: 0o600 });
  console.log(`Device hub: ${state.url}/?token=${token}`);
});
