package simmux

import (
	"context"
	"io"
	"sync"

	pb "simmux.dev/simmux/v1"
)

// Attachment is a device's video, with input going back.
// One goroutine calls Recv, and any may call the other methods.
type Attachment struct {
	stream pb.ScreenService_AttachClient
	cancel context.CancelFunc

	sendMutex sync.Mutex
	finished  bool
}

// Attach opens a device's video. Nil limits mean the source's own video. The caller must Close the attachment.
func (c *Client) Attach(ctx context.Context, device string, limits *pb.VideoLimits) (*Attachment, error) {
	ctx, cancel := context.WithCancel(ctx)
	stream, err := c.Screen.Attach(ctx)
	if err != nil {
		cancel()
		return nil, err
	}
	attachment := &Attachment{stream: stream, cancel: cancel}
	start := &pb.AttachRequest_Start{Start: &pb.WatchRequest{Device: device, Limits: limits}}
	// After io.EOF the daemon has already rejected the call, and Recv returns the error.
	if err := attachment.Request(&pb.AttachRequest{Request: start}); err != nil && err != io.EOF {
		cancel()
		return nil, err
	}
	return attachment, nil
}

// Recv waits for the next event, and returns io.EOF at the end of the stream. It acknowledges each frame,
// so a loop that waits for its decoder receives no more frames than it can decode.
func (a *Attachment) Recv() (*pb.AttachResponse, error) {
	response, err := a.stream.Recv()
	if frame := response.GetFrame(); frame.GetWantsAck() {
		// If the stream has ended, the next Recv returns the error.
		_ = a.Request(&pb.AttachRequest{Request: &pb.AttachRequest_Ack{Ack: frame.GetSequence()}})
	}
	return response, err
}

// Send sends input. Recv returns an input error for each event that the device rejects.
func (a *Attachment) Send(events ...*pb.InputEvent) error {
	for _, event := range events {
		if err := a.Request(&pb.AttachRequest{Request: &pb.AttachRequest_Input{Input: event}}); err != nil {
			return err
		}
	}
	return nil
}

// Request sends any other request, such as new limits.
// It returns io.EOF after Finish, or after the stream has ended; Recv then returns the error.
func (a *Attachment) Request(request *pb.AttachRequest) error {
	a.sendMutex.Lock()
	defer a.sendMutex.Unlock()
	if a.finished {
		return io.EOF
	}
	return a.stream.Send(request)
}

// Finish ends the stream once the device has received all input. Keep calling Recv until then.
func (a *Attachment) Finish() {
	a.sendMutex.Lock()
	defer a.sendMutex.Unlock()
	a.finished = true
	_ = a.stream.CloseSend() // It never fails.
}

// Close cancels the stream. The daemon releases the touches and keys that are pressed.
func (a *Attachment) Close() {
	a.cancel()
}
