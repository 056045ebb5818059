"""Lists devices, watches one, taps it, reads its screen and handles an error. Start `simmux serve --demo` first."""

import sys

from simmux import Client, SimmuxError
from simmux.gestures import tap
from simmux.v1.automation_pb2 import SnapshotRequest, TapRequest
from simmux.v1.device_pb2 import DeviceState
from simmux.v1.errors_pb2 import Reason


def run_tour(client: Client) -> None:
    running = [each.name for each in client.devices() if each.state == DeviceState.DEVICE_STATE_RUNNING]
    device = running[0] if running else sys.exit("No device is running.")
    print(f"device: {device}")

    with client.attach(device) as attachment:
        has_tapped = False
        for event in attachment:
            if event.HasField("input_error"):
                raise SimmuxError.from_proto(event.input_error)
            if event.HasField("format"):
                print(f"format: {event.format.codec} {event.format.width}x{event.format.height}")
            if event.frame.keyframe and not has_tapped:
                print(f"keyframe: {len(event.frame.data)} bytes")
                attachment.send(*tap(0.5, 0.5))
                attachment.end()  # The loop ends when the device has accepted the tap.
                has_tapped = True
    print("tapped")

    print(client.automation_service.Snapshot(SnapshotRequest(device=device)).text)

    try:
        client.automation_service.Tap(TapRequest(device=device, target="id:no-such-button"))
    except SimmuxError as error:
        if error.reason != Reason.REASON_TARGET_NOT_FOUND:
            raise
        print(f"rejected: {Reason.Name(error.reason)}: {error}")


try:
    with Client(actor="tour (Python)") as connected:
        run_tour(connected)
except SimmuxError as error:
    sys.exit(f"{Reason.Name(error.reason)}: {error}")
