// Lists devices, watches one, taps it, reads its screen and handles an error. Start `simmux serve --demo` first.
import { DeviceState, Reason, SimmuxError, tap } from "simmux";
import { connect } from "simmux/node";

const client = connect({ actor: "tour" });

const { devices } = await client.devices.listDevices({});
const device = devices.find(({ state }) => state === DeviceState.RUNNING)?.name;
if (!device) throw new Error("No device is running.");
console.log(`device: ${device}`);

const attachment = client.attach(device);
let tapped = false;
for await (const event of attachment) {
  if (event.case === "format") console.log(`format: ${event.value.codec} ${event.value.width}x${event.value.height}`);
  if (event.case === "inputError") throw SimmuxError.fromProto(event.value);
  if (event.case === "frame" && event.value.keyframe && !tapped) {
    console.log(`keyframe: ${event.value.data.length} bytes`);
    attachment.send(...tap(0.5, 0.5));
    attachment.finish(); // The loop ends once the device has accepted the tap.
    tapped = true;
  }
}
console.log("tapped");

const { text } = await client.automation.snapshot({ device });
console.log(text);

try {
  await client.automation.tap({ device, target: "id:no-such-button" });
} catch (error) {
  if (!(error instanceof SimmuxError) || error.reason !== Reason.TARGET_NOT_FOUND) throw error;
  console.log(`rejected: ${Reason[error.reason]}: ${error.message}`);
}

client.close();
