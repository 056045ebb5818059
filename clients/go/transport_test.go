package simmux

import (
	"testing"

	pb "simmux.dev/simmux/v1"
)

// Nothing is dialled here. An empty target means that the address is rejected.
func TestAddresses(t *testing.T) {
	for address, want := range map[string]string{
		"localhost":                 "localhost:7470",
		"http://127.0.0.2:80/":      "127.0.0.2:80",
		"[::1]:9":                   "[::1]:9",
		"100.127.0.1:9":             "100.127.0.1:9",
		"[fd7a:115c:a1e0::1]":       "[fd7a:115c:a1e0::1]:7470",
		"Mini.Tail.TS.net:9":        "mini.tail.ts.net:9",
		"https://mini.example":      "mini.example:443",
		"100.128.0.1:9":             "",
		"mini.ts.net.example:9":     "",
		"localhost@mini.example:9":  "",
		"localhost:65536":           "",
		"ftp://localhost":           "",
		"https://mini.example/path": "",
	} {
		target, _, err := configureTransport(address, "")
		if target != want || (want == "") != (ReasonOf(err) == pb.Reason_REASON_BAD_CONFIG) {
			t.Errorf("%s gave %q and %v, want %q", address, target, err, want)
		}
	}
}
