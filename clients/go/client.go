// Package simmux connects to a simmux daemon, which owns iOS simulators and Android emulators.
// The API itself is generated, in package simmux.dev/simmux/v1.
package simmux

import (
	"context"
	"errors"
	"io"
	"net/url"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/backoff"
	"google.golang.org/grpc/keepalive"
	"google.golang.org/grpc/metadata"

	pb "simmux.dev/simmux/v1"
)

const (
	// For a call whose context has no deadline. It exceeds the longest timeout that a request accepts.
	unaryTimeout     = 660 * time.Second
	maxResponseBytes = 64 << 20
)

// Options select the daemon and the caller's identity. The zero value selects the daemon on this machine.
type Options struct {
	// Address is HOST:PORT on loopback or a tailnet, or https://HOST:PORT. It defaults to SIMMUX_ADDRESS.
	Address string
	// Token defaults to SIMMUX_TOKEN.
	Token string
	// Actor distinguishes callers that share a token, in claims and the event log.
	Actor string
	// CAFile is a PEM file to trust instead of the system's authorities. It defaults to SIMMUX_CA_FILE.
	CAFile string
}

// Client contains the generated stubs of one daemon. Their calls fail with an [*Error]. It is safe for concurrent use.
type Client struct {
	Actions    pb.ActionServiceClient
	Auth       pb.AuthServiceClient
	Automation pb.AutomationServiceClient
	Daemon     pb.DaemonServiceClient
	Devices    pb.DeviceServiceClient
	Hosts      pb.HostServiceClient
	Screen     pb.ScreenServiceClient

	conn *grpc.ClientConn
}

// Connect finds a daemon. The connection is opened by the first call, and again after it breaks.
func Connect(options Options) (*Client, error) {
	address, token, err := locateDaemon(options)
	if err != nil {
		return nil, err
	}
	target, dialOptions, err := configureTransport(address, getSetting(options.CAFile, "SIMMUX_CA_FILE"))
	if err != nil {
		return nil, err
	}
	caller := identity{"authorization", "Bearer " + token}
	if options.Actor != "" {
		caller = append(caller, "simmux-actor", url.PathEscape(options.Actor))
	}
	conn, err := grpc.NewClient("passthrough:///"+target, append(dialOptions,
		grpc.WithUnaryInterceptor(caller.interceptUnary),
		grpc.WithStreamInterceptor(caller.interceptStream),
		grpc.WithDefaultCallOptions(grpc.MaxCallRecvMsgSize(maxResponseBytes)),
		grpc.WithKeepaliveParams(keepalive.ClientParameters{Time: 10 * time.Second, Timeout: 20 * time.Second}),
		// gRPC's own back-off would leave a restarted daemon unreachable for up to two minutes.
		grpc.WithConnectParams(grpc.ConnectParams{
			Backoff:           backoff.Config{BaseDelay: 100 * time.Millisecond, Multiplier: 1.6, MaxDelay: time.Second},
			MinConnectTimeout: 20 * time.Second,
		}),
	)...)
	if err != nil {
		return nil, newAddressError(address)
	}
	return &Client{
		Actions:    pb.NewActionServiceClient(conn),
		Auth:       pb.NewAuthServiceClient(conn),
		Automation: pb.NewAutomationServiceClient(conn),
		Daemon:     pb.NewDaemonServiceClient(conn),
		Devices:    pb.NewDeviceServiceClient(conn),
		Hosts:      pb.NewHostServiceClient(conn),
		Screen:     pb.NewScreenServiceClient(conn),
		conn:       conn,
	}, nil
}

// Close closes the connection, and ends its calls.
func (c *Client) Close() error {
	return c.conn.Close()
}

// identity is the metadata of every call, as alternating keys and values.
type identity []string

func (id identity) interceptUnary(ctx context.Context, method string, request, response any,
	conn *grpc.ClientConn, invoke grpc.UnaryInvoker, options ...grpc.CallOption,
) error {
	if _, set := ctx.Deadline(); !set {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, unaryTimeout)
		defer cancel()
	}
	return convertError(ctx, invoke(metadata.AppendToOutgoingContext(ctx, id...), method, request, response, conn, options...))
}

func (id identity) interceptStream(ctx context.Context, desc *grpc.StreamDesc,
	conn *grpc.ClientConn, method string, open grpc.Streamer, options ...grpc.CallOption,
) (grpc.ClientStream, error) {
	stream, err := open(metadata.AppendToOutgoingContext(ctx, id...), desc, conn, method, options...)
	if err != nil {
		return nil, convertError(ctx, err)
	}
	return typedStream{stream, ctx}, nil
}

type typedStream struct {
	grpc.ClientStream
	// The caller's. The stream's own context is cancelled however the stream ends.
	ctx context.Context
}

func (s typedStream) SendMsg(message any) error {
	return s.convertError(s.ClientStream.SendMsg(message))
}
func (s typedStream) RecvMsg(message any) error {
	return s.convertError(s.ClientStream.RecvMsg(message))
}

func (s typedStream) convertError(err error) error {
	if errors.Is(err, io.EOF) {
		return err
	}
	return convertError(s.ctx, err)
}
