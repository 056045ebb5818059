# Finds Node, Xcode and the Android SDK, adds them to PATH, and reports them. It writes no files.
# A shell started by sshd or launchd has read no profile, so this searches the installers' default locations. Inputs:
# simmux_home, configured_node, configured_sdk (each may be empty), preferred_node_rank and marker.

report_value() { printf '\n%s%s=%s\n' "$marker" "$1" "$2"; }
has_command() { command -v "$1" >/dev/null 2>&1; }
expand_home() { case $1 in "~/"*) printf %s "$HOME/${1#"~/"}" ;; *) printf %s "$1" ;; esac; }

unset SIMMUX_TOKEN
# A version manager's shim selects Node by the working directory, and commands run in the home directory.
cd
PATH="$PATH:$HOME/.local/bin:/opt/homebrew/bin:/usr/local/bin:/opt/local/bin:/home/linuxbrew/.linuxbrew/bin"
has_command uname || PATH="$PATH:/usr/bin:/bin"
system=$(uname -s) arch=$(uname -m)
if [ "$system" = Darwin ]; then PATH="$PATH:/usr/bin:/bin:/usr/sbin:/sbin"; fi
# Under Rosetta, uname reports x86_64.
if [ "$(sysctl -n hw.optional.arm64 2>/dev/null)" = 1 ]; then arch=arm64; fi
report_value system "$system"
report_value arch "$arch"
# Without a locale, simctl's pbcopy and pbpaste corrupt non-ASCII text.
if [ "$system" = Darwin ]; then export LC_CTYPE=UTF-8; fi
report_value home "${simmux_home:-$HOME/.simmux}"

# Select the first Node that reaches preferred_node_rank, or else the newest.
node='' node_version='' node_rank=0 intel_node=''
select_node() {
  for candidate in "$@"; do
    [ "$node_rank" -lt "$preferred_node_rank" ] || return 0
    [ -x "$candidate" ] || continue
    version=$("$candidate" --version 2>/dev/null </dev/null)
    case $version in v[0-9]*.[0-9]*.*) version=${version#v} ;; *) continue ;; esac
    # A Mac migrated from an Intel Mac keeps its x64 Node, which cannot load the hub's native code.
    if [ "$system $arch" = "Darwin arm64" ] && [ "$("$candidate" -p process.arch 2>/dev/null </dev/null)" = x64 ]; then
      intel_node=$candidate
      continue
    fi
    minor=${version#*.}
    rank=$((${version%%.*} * 1000 + ${minor%%.*}))
    if [ "$rank" -gt "$node_rank" ]; then node=$candidate node_version=$version node_rank=$rank; fi
  done
}
data=${XDG_DATA_HOME:-$HOME/.local/share}
if [ -n "$configured_node" ]; then
  select_node "$(expand_home "$configured_node")"
else
  select_node "$(command -v node)" /opt/homebrew/bin/node /usr/local/bin/node \
    "${NVM_DIR:-$HOME/.nvm}"/versions/node/*/bin/node \
    "${XDG_CONFIG_HOME:-$HOME/.config}"/nvm/versions/node/*/bin/node \
    "$data"/nvm/v*/bin/node \
    "${FNM_DIR:-$data/fnm}"/node-versions/*/installation/bin/node \
    "$HOME/Library/Application Support/fnm"/node-versions/*/installation/bin/node \
    "$HOME"/.fnm/node-versions/*/installation/bin/node \
    "${VOLTA_HOME:-$HOME/.volta}"/tools/image/node/*/bin/node \
    "${MISE_DATA_DIR:-$data/mise}"/installs/node/*/bin/node \
    "${ASDF_DATA_DIR:-$HOME/.asdf}"/installs/nodejs/*/bin/node \
    /opt/homebrew/opt/node@*/bin/node /usr/local/opt/node@*/bin/node
fi
if [ -n "$node" ] && [ "$node" != "$(command -v node)" ]; then PATH="${node%/*}:$PATH"; fi
report_value configured_node "$configured_node"
report_value node "$node"
report_value node_version "$node_version"
report_value intel_node "$intel_node"
report_value npm "$(command -v npm)"

if [ -n "$configured_sdk" ]; then
  set -- "$(expand_home "$configured_sdk")"
else
  adb=$(command -v adb)
  set -- "$ANDROID_HOME" "$ANDROID_SDK_ROOT" "$HOME/Library/Android/sdk" "$HOME/Android/Sdk" \
    "${adb%/platform-tools/adb}" /opt/homebrew/share/android-commandlinetools /usr/local/share/android-commandlinetools
fi
for sdk in "$@"; do
  if [ -x "$sdk/platform-tools/adb" ]; then
    export ANDROID_HOME="$sdk"
    PATH="$sdk/platform-tools:$sdk/emulator:$sdk/cmdline-tools/latest/bin:$PATH"
    report_value android_home "$sdk"
    break
  fi
done
report_value configured_sdk "$configured_sdk"
report_value adb "$(command -v adb)"
report_value emulator "$(command -v emulator)"

# avdmanager needs Java. The `java` of macOS is a stub that only prints an error.
if [ -z "$JAVA_HOME" ]; then
  for java in "/Applications/Android Studio.app/Contents/jbr/Contents/Home" \
    "$HOME/Applications/Android Studio.app/Contents/jbr/Contents/Home" \
    "$HOME/.local/opt/android-studio/jbr" /opt/android-studio/jbr; do
    if [ -x "$java/bin/java" ]; then export JAVA_HOME="$java" && break; fi
  done
fi

# The Command Line Tools have no simulators, and stay selected when Xcode is installed after them.
developer=${DEVELOPER_DIR:-$(xcode-select -p 2>/dev/null </dev/null)}
case $developer in '' | */CommandLineTools)
  for xcode in /Applications/Xcode.app /Applications/Xcode*.app "$HOME"/Applications/Xcode*.app; do
    if [ -d "$xcode/Contents/Developer" ]; then
      developer=$xcode/Contents/Developer
      export DEVELOPER_DIR="$developer"
      report_value developer_dir "$developer"
      break
    fi
  done
  ;;
esac
# This never runs simctl, whose first call after an Xcode update takes minutes.
case $developer in
  */CommandLineTools) ;;
  # If xcode-select names no directory, xcrun only opens a dialog on the Mac's screen.
  '') has_command xcode-select || report_value xcode "$(command -v xcrun)" ;;
  *)
    report_value xcode "$developer"
    # DEVELOPER_DIR may also name Xcode.app itself.
    manifest=${developer%/}
    manifest=${manifest%/Contents/Developer}/Contents/version.plist
    report_value xcode_version "$(sed -n '/CFBundleShortVersionString/{n;s/[^0-9.]//g;p;}' "$manifest" 2>/dev/null)"
    ;;
esac

export PATH
report_value path "$PATH"
report_value end ''
