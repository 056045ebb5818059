// Tour lists devices, watches one, taps it, reads its screen and handles an error.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"slices"

	"simmux.dev/simmux"
	pb "simmux.dev/simmux/v1"
)

func main() {
	if err := runTour(context.Background()); err != nil {
		log.Fatalf("%v: %v", simmux.ReasonOf(err), err)
	}
}

func runTour(ctx context.Context) error {
	client, err := simmux.Connect(simmux.Options{Actor: "tour (Go)"})
	if err != nil {
		return err
	}
	defer client.Close()

	list, err := client.Devices.ListDevices(ctx, &pb.ListDevicesRequest{})
	if err != nil {
		return err
	}
	running := slices.IndexFunc(list.Devices, func(d *pb.Device) bool { return d.State == pb.DeviceState_DEVICE_STATE_RUNNING })
	if running < 0 {
		return errors.New("no device is running")
	}
	device := list.Devices[running].Name
	fmt.Println("device:", device)

	if err := watchAndTap(ctx, client, device); err != nil {
		return err
	}
	fmt.Println("tapped")

	snapshot, err := client.Automation.Snapshot(ctx, &pb.SnapshotRequest{Device: device})
	if err != nil {
		return err
	}
	fmt.Println(snapshot.Text)

	_, err = client.Automation.Tap(ctx, &pb.TapRequest{Device: device, Target: "id:no-such-button"})
	if reason := simmux.ReasonOf(err); reason == pb.Reason_REASON_TARGET_NOT_FOUND {
		fmt.Printf("rejected: %v: %v\n", reason, err)
		return nil
	}
	return err
}

func watchAndTap(ctx context.Context, client *simmux.Client, device string) error {
	attachment, err := client.Attach(ctx, device, nil)
	if err != nil {
		return err
	}
	defer attachment.Close()
	for tapped := false; ; {
		event, err := attachment.Recv()
		switch {
		case err == io.EOF:
			return nil
		case err != nil:
			return err
		case event.GetInputError() != nil:
			return simmux.ErrorFromProto(event.GetInputError())
		case event.GetFormat() != nil:
			format := event.GetFormat()
			fmt.Printf("format: %s %dx%d\n", format.Codec, format.Width, format.Height)
		case event.GetFrame().GetKeyframe() && !tapped:
			fmt.Printf("keyframe: %d bytes\n", len(event.GetFrame().Data))
			// If the stream has ended, Recv returns the error.
			_ = attachment.Send(newTouch(pb.TouchPhase_TOUCH_PHASE_DOWN), newTouch(pb.TouchPhase_TOUCH_PHASE_UP))
			attachment.Finish()
			tapped = true
		}
	}
}

func newTouch(phase pb.TouchPhase) *pb.InputEvent {
	return &pb.InputEvent{Event: &pb.InputEvent_Touch{Touch: &pb.Touch{Phase: phase, X: 0.5, Y: 0.5}}}
}
