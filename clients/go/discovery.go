package simmux

import (
	"cmp"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"

	pb "simmux.dev/simmux/v1"
)

// LocalDaemon is the daemon on this machine, as its daemon.json describes it.
type LocalDaemon struct {
	PID     int    `json:"pid"`
	Address string `json:"address"`
	WebURL  string `json:"web_url"`
	Token   string `json:"token"`
}

// FindLocalDaemon reports the daemon that runs on this machine, if one does.
func FindLocalDaemon() (LocalDaemon, bool) {
	var found LocalDaemon
	content, err := os.ReadFile(filepath.Join(getHomeDirectory(), "daemon.json"))
	// A killed daemon does not delete its file, and another process may have bound its port.
	if err != nil || json.Unmarshal(content, &found) != nil || found.Address == "" || !isAlive(found.PID) {
		return LocalDaemon{}, false
	}
	return found, true
}

func getHomeDirectory() string {
	user, _ := os.UserHomeDir()
	if value := os.Getenv("SIMMUX_HOME"); value != "" {
		if value == "~" || strings.HasPrefix(filepath.ToSlash(value), "~/") {
			return filepath.Join(user, value[1:])
		}
		return value
	}
	variable, fallback := "XDG_DATA_HOME", ".local/share"
	switch runtime.GOOS {
	case "darwin":
		fallback = "Library/Application Support"
	case "windows":
		variable, fallback = "LOCALAPPDATA", "AppData/Local"
	}
	return filepath.Join(cmp.Or(os.Getenv(variable), filepath.Join(user, fallback)), "simmux")
}

// isAlive returns true when a sandbox denies the check.
func isAlive(pid int) bool {
	process, err := os.FindProcess(pid)
	if err != nil {
		return errors.Is(err, os.ErrPermission)
	}
	defer process.Release()
	return !errors.Is(process.Signal(syscall.Signal(0)), os.ErrProcessDone)
}

func getSetting(value, variable string) string {
	return strings.TrimSpace(cmp.Or(value, os.Getenv(variable)))
}

func locateDaemon(options Options) (address, token string, err error) {
	address, token = getSetting(options.Address, "SIMMUX_ADDRESS"), getSetting(options.Token, "SIMMUX_TOKEN")
	if strings.ContainsFunc(token, func(r rune) bool { return r < ' ' || r > '~' }) {
		return "", "", newError(pb.Reason_REASON_UNAUTHENTICATED,
			"The token contains invalid characters.", "Copy it again.")
	}
	if address != "" && token != "" {
		return address, token, nil
	}
	local, running := FindLocalDaemon()
	// The local daemon's token is never sent anywhere else.
	normalizedAddress := strings.Replace(strings.TrimPrefix(address, "http://"), "localhost", "127.0.0.1", 1)
	if address != "" && normalizedAddress != local.Address {
		return "", "", newError(pb.Reason_REASON_UNAUTHENTICATED, "There is no token for "+address+".",
			"Set SIMMUX_TOKEN to one from `simmux token create` on that machine.")
	}
	if !running {
		return "", "", newError(pb.Reason_REASON_DAEMON_UNAVAILABLE, "No daemon is running.", "Run `simmux serve`.")
	}
	return local.Address, cmp.Or(token, local.Token), nil
}
