# Runs the hub, and prints its state file, which contains its token, as one line.
port=$1
shift
export EXPO_DEVICE_HUB_STATE_DIR="$TMPDIR" FORCE_COLOR=0 NO_COLOR=1
state="$TMPDIR/server-$port.json"
{
  until grep -qs '}' "$state"; do sleep 0.05; done
  printf '%s\n' "$(tr -d '\n' <"$state")"
} &
exec "$@" --port "$port" >/dev/null
