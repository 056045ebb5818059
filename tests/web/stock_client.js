// Uses only the generated descriptors and Connect's own gRPC-Web transport. Prints what it saw as JSON.
import { Code, createClient } from "@connectrpc/connect";
import { createGrpcWebTransport } from "@connectrpc/connect-web";
import { DeviceService, ErrorSchema, Reason, ScreenService } from "simmux";

const [baseUrl] = process.argv.slice(2);
const transport = createGrpcWebTransport({ baseUrl });
const [devices, screen] = [createClient(DeviceService, transport), createClient(ScreenService, transport)];
const headers = { authorization: `Bearer ${process.env.SIMMUX_TOKEN}` };

const failure = (error) => [Code[error.code], ...error.findDetails(ErrorSchema).map(({ reason }) => Reason[reason])];

async function readFirstFrame(device) {
  const leaving = new AbortController();
  try {
    for await (const { event } of screen.watch({ device }, { headers, signal: leaving.signal })) {
      if (event.case === "frame") return event.value.keyframe;
    }
  } finally {
    leaving.abort();
  }
}

const names = (await devices.listDevices({}, { headers })).devices.map(({ name }) => name);
console.log(
  JSON.stringify({
    names,
    keyframe: await readFirstFrame(names[0]),
    unaryFailure: await devices.listDevices({}).catch(failure),
    streamFailure: await readFirstFrame("nowhere").catch(failure),
  }),
);
