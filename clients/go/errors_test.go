package simmux

import (
	"context"
	"errors"
	"fmt"
	"testing"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	pb "simmux.dev/simmux/v1"
)

func TestWrappedErrorKeepsStatusAndMetadata(t *testing.T) {
	sent, _ := status.New(codes.Aborted, "").WithDetails(
		&pb.Error{Reason: pb.Reason_REASON_DEVICE_CLAIMED, Metadata: map[string]string{"holder": "ci"}})
	err := fmt.Errorf("tapping: %w", convertError(t.Context(), sent.Err()))
	var found *Error
	if !errors.As(err, &found) || found.Metadata["holder"] != "ci" || status.Code(err) != codes.Aborted {
		t.Errorf("got %#v with code %v", found, status.Code(err))
	}
	if errors.Is(err, context.Canceled) {
		t.Error("a daemon error matches context.Canceled")
	}
}

func TestCancellationWrapsContextError(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if err := convertError(ctx, status.Error(codes.Canceled, "")); !errors.Is(err, context.Canceled) {
		t.Errorf("got %#v", err)
	}
}
