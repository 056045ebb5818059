package simmux

import (
	"context"
	"errors"
	"strings"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	pb "simmux.dev/simmux/v1"
)

// Error is a failure with a reason that programs branch on, and a remedy for the user.
//
// It wraps the gRPC status, if there was one. When the caller's context ended the call, it also wraps that context's
// error, so errors.Is(err, context.Canceled) works.
type Error struct {
	Reason   pb.Reason
	Message  string
	Remedy   string
	Metadata map[string]string

	cause error
}

func (e *Error) Error() string { return strings.TrimSpace(e.Message + "\n" + e.Remedy) }
func (e *Error) Unwrap() error { return e.cause }

// ErrorFromProto converts an error that came inside a message, such as an attachment's input error.
func ErrorFromProto(sent *pb.Error) *Error {
	return &Error{Reason: sent.GetReason(), Message: sent.GetMessage(), Remedy: sent.GetRemedy(), Metadata: sent.GetMetadata()}
}

// ReasonOf returns the reason of the [*Error] that err is or wraps, and REASON_UNSPECIFIED for any other error.
func ReasonOf(err error) pb.Reason {
	if found, ok := errors.AsType[*Error](err); ok {
		return found.Reason
	}
	return pb.Reason_REASON_UNSPECIFIED
}

func newError(reason pb.Reason, message, remedy string) *Error {
	return &Error{Reason: reason, Message: message, Remedy: remedy}
}

func convertError(ctx context.Context, err error) error {
	if err == nil {
		return nil
	}
	found := convertStatus(status.Convert(err))
	found.cause = errors.Join(err, ctx.Err())
	return found
}

// convertStatus returns the daemon's error from the status details, or maps the status code to a reason.
func convertStatus(callStatus *status.Status) *Error {
	for _, detail := range callStatus.Details() {
		if sent, ok := detail.(*pb.Error); ok {
			return ErrorFromProto(sent)
		}
	}
	reason, remedy := pb.Reason_REASON_INTERNAL, ""
	switch callStatus.Code() {
	case codes.Unavailable:
		reason = pb.Reason_REASON_DAEMON_UNAVAILABLE
		remedy = "Check that the daemon runs (`simmux status`) and that its address is right."
	// The daemon's errors all have details, so Internal and Unknown mean a broken or corrupt connection.
	case codes.Canceled, codes.Internal, codes.Unknown:
		reason = pb.Reason_REASON_DAEMON_UNAVAILABLE
	case codes.DeadlineExceeded:
		reason = pb.Reason_REASON_TIMED_OUT
	case codes.ResourceExhausted:
		reason = pb.Reason_REASON_LIMIT_EXCEEDED
	case codes.Unauthenticated:
		reason = pb.Reason_REASON_UNAUTHENTICATED
	case codes.Unimplemented:
		reason = pb.Reason_REASON_VERSION_MISMATCH
		remedy = "The daemon is of another version. Upgrade it, or `simmux stop` and try again."
	}
	return newError(reason, callStatus.Message(), remedy)
}
