# Installs an npm package atomically: its directory is either absent or complete. Concurrent runs are safe.
set -e
spec=$1 target=$2 entry=$3 marker=$4
tools=${target%/*} directory_name=${target##*/}
(umask 077 && mkdir -p "$tools")

# Delete staging directories of interrupted runs, and versions that no daemon has started for 30 days.
find "$tools" -maxdepth 1 -name '.staging-*' -mmin +60 -exec rm -rf {} +
for other in "$tools/${directory_name%-*}"-????????; do
  if [ -n "$(find "$other/$marker" -mtime +30 2>/dev/null)" ]; then rm -rf "$other"; fi
done

staging=$(mktemp -d "$tools/.staging-XXXXXX")
trap 'rm -rf "$staging"' EXIT
trap 'exit 143' TERM
cd "$staging"
npm install --prefix "$staging" --no-fund --no-audit --no-update-notifier --install-links --loglevel http -- "$spec" 2>&1
if [ ! -f "$entry" ]; then
  echo "The package has no $entry." >&2
  exit 1
fi
echo '{"version": 1}' >"$marker"
sync

if [ -f "$target/$marker" ] && [ -f "$target/$entry" ]; then exit 0; fi
rm -rf "$target"
# Unlike mv, this never moves into a directory that a concurrent installation has just created.
node -e 'fs.renameSync(...process.argv.slice(1))' "$staging" "$target" || [ -f "$target/$marker" ]
