# agent-device's daemon detaches itself. This wrapper prints its state file as one line, exits when it exits, and stops
# it on SIGTERM.
unset AGENT_DEVICE_DAEMON_BASE_URL AGENT_DEVICE_DAEMON_AUTH_TOKEN AGENT_DEVICE_CONFIG
export AGENT_DEVICE_STATE_DIR="$TMPDIR" AGENT_DEVICE_DAEMON_SERVER_MODE=http AGENT_DEVICE_DAEMON_IDLE_TIMEOUT_MS=0
export AGENT_DEVICE_NO_UPDATE_NOTIFIER=1
state="$TMPDIR/daemon.json"
cd "$TMPDIR" || exit

read_pid() { pid=$(sed -n 's/.*"pid": *\([0-9][0-9]*\).*/\1/p' "$state" 2>/dev/null) && [ -n "$pid" ]; }
wait_until() {
  tenths=$1
  shift
  until "$@"; do
    [ $((tenths -= 1)) -gt 0 ] || return 1
    sleep 0.1
  done
}
has_exited() { ! kill -0 "$pid" 2>/dev/null; }
stop_daemon() {
  [ -n "$pid" ] || wait_until 12 read_pid || exit
  kill "$pid"
  wait_until 10 has_exited || kill -s KILL "$pid"
  exit
}
pid=
trap stop_daemon TERM

# There is no start command: any command starts the daemon, even one that fails.
"$@" devices --json >&2 &
wait $!
read_pid || exit 1
printf '%s\n' "$(tr -d '\n' <"$state")"
until has_exited; do
  sleep 1 &
  wait $!
done
exit 1
