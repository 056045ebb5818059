package simmux

import (
	"cmp"
	"fmt"
	"net"
	"net/netip"
	"net/url"
	"strconv"
	"strings"

	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/credentials/insecure"

	pb "simmux.dev/simmux/v1"
)

var (
	defaultPorts = map[string]string{"http": "7470", "https": "443"}
	tailnetV4    = netip.MustParsePrefix("100.64.0.0/10")
	tailnetV6    = netip.MustParsePrefix("fd7a:115c:a1e0::/48")
)

// configureTransport returns the HOST:PORT to dial, and its credentials.
func configureTransport(address, caFile string) (string, []grpc.DialOption, error) {
	full := address
	if !strings.Contains(full, "://") {
		full = "http://" + full
	}
	parsed, err := url.Parse(full)
	if err != nil || defaultPorts[parsed.Scheme] == "" || parsed.Hostname() == "" || strings.Trim(parsed.Path, "/") != "" {
		return "", nil, newAddressError(address)
	}
	host, port := strings.ToLower(parsed.Hostname()), cmp.Or(parsed.Port(), defaultPorts[parsed.Scheme])
	if _, err := strconv.ParseUint(port, 10, 16); err != nil {
		return "", nil, newAddressError(address)
	}
	target := net.JoinHostPort(host, port)
	if parsed.Scheme == "https" {
		trust := credentials.NewTLS(nil)
		if caFile != "" {
			if trust, err = credentials.NewClientTLSFromFile(caFile, ""); err != nil {
				return "", nil, newError(pb.Reason_REASON_BAD_CONFIG,
					fmt.Sprintf("Cannot read a certificate from %s: %v.", caFile, err), "Name a PEM file.")
			}
		}
		return target, []grpc.DialOption{grpc.WithTransportCredentials(trust)}, nil
	}
	if !isPrivate(host) {
		return "", nil, newError(pb.Reason_REASON_BAD_CONFIG,
			host+" is neither on loopback nor on a tailnet, so the token would be sent in plaintext.",
			"Use https://"+target+", or the machine's full tailnet name (NAME.TAILNET.ts.net).")
	}
	// A proxy would receive the token unencrypted.
	return target, []grpc.DialOption{grpc.WithTransportCredentials(insecure.NewCredentials()), grpc.WithNoProxy()}, nil
}

func isPrivate(host string) bool {
	ip, err := netip.ParseAddr(host)
	if err != nil {
		return host == "localhost" || strings.HasSuffix(host, ".ts.net")
	}
	return ip.IsLoopback() || tailnetV4.Contains(ip) || tailnetV6.Contains(ip)
}

func newAddressError(address string) error {
	return newError(pb.Reason_REASON_BAD_CONFIG,
		fmt.Sprintf("%q is not a daemon's address.", address), "Write HOST:PORT or https://HOST:PORT.")
}
