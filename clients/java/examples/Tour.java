import dev.simmux.Attachment;
import dev.simmux.SimmuxClient;
import dev.simmux.SimmuxException;
import dev.simmux.v1.*;
import io.grpc.StatusRuntimeException;

/** Lists devices, watches one, taps it, reads its screen and handles an error. Start `simmux serve --demo` first. */
public final class Tour {
  public static void main(String[] arguments) {
    try (SimmuxClient client = SimmuxClient.builder().actor("tour (Java)").connect()) {
      runTour(client);
    } catch (StatusRuntimeException thrown) {
      SimmuxException failure = SimmuxException.from(thrown);
      System.err.println(failure.getReason() + ": " + failure.getMessage());
      System.exit(1);
    }
  }

  private static void runTour(SimmuxClient client) {
    String device =
        client.devices().listDevices(ListDevicesRequest.getDefaultInstance()).getDevicesList().stream()
            .filter(each -> each.getState() == DeviceState.DEVICE_STATE_RUNNING)
            .findFirst()
            .orElseThrow(() -> new IllegalStateException("No device is running."))
            .getName();
    System.out.println("device: " + device);

    try (Attachment attachment = client.attach(device)) {
      boolean tapped = false;
      for (AttachResponse event : attachment) {
        if (event.hasInputError()) {
          throw new SimmuxException(event.getInputError());
        } else if (event.hasFormat()) {
          Format format = event.getFormat();
          System.out.printf("format: %s %dx%d%n", format.getCodec(), format.getWidth(), format.getHeight());
        } else if (event.getFrame().getKeyframe() && !tapped) {
          System.out.printf("keyframe: %d bytes%n", event.getFrame().getData().size());
          attachment.send(createTouch(TouchPhase.TOUCH_PHASE_DOWN), createTouch(TouchPhase.TOUCH_PHASE_UP));
          attachment.finish(); // The loop ends once the device has received the tap.
          tapped = true;
        }
      }
    }
    System.out.println("tapped");

    System.out.println(client.automation().snapshot(SnapshotRequest.newBuilder().setDevice(device).build()).getText());

    try {
      client.automation().tap(TapRequest.newBuilder().setDevice(device).setTarget("id:no-such-button").build());
    } catch (StatusRuntimeException thrown) {
      SimmuxException error = SimmuxException.from(thrown);
      if (error.getReason() != Reason.REASON_TARGET_NOT_FOUND) {
        throw error;
      }
      System.out.println("rejected: " + error.getReason() + ": " + error.getMessage());
    }
  }

  private static InputEvent createTouch(TouchPhase phase) {
    return InputEvent.newBuilder().setTouch(Touch.newBuilder().setPhase(phase).setX(0.5).setY(0.5)).build();
  }
}
