"""A fake developer machine in a directory: a home with fake SDKs, the demo's phones, and a real sshd."""

import getpass
import hashlib
import io
import json
import shutil
import socket
import subprocess
import tarfile
import tempfile
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil

from tests.fakes.adbd import SCRCPY_JAR
from tests.fakes.demo_hub import TOOLS, start_demo_hub
from tests.fakes.system_path import hide_device_tools
from tests.harness import require_tool, wait_until

SMALL_PHONES = (
    "--phones",
    "iphone,pixel,usb",
    "--max-dimension",
    "480",
    "--keyframe-cool-down",
    "0.1",
    "--clipboard-command",
)
SCRCPY_SHA256 = hashlib.sha256(SCRCPY_JAR).hexdigest()


def write_package(path, name, files):
    """Write an npm tarball. `files` maps paths inside the package to their text."""
    manifest = json.dumps({"name": name, "version": "0.0.1"})
    with tarfile.open(path, "w:gz") as tarball:
        for inner_path, text in {"package.json": manifest, **files}.items():
            entry = tarfile.TarInfo(f"package/{inner_path}")
            entry.size, entry.mode = len(text.encode()), 0o755
            tarball.addfile(entry, io.BytesIO(text.encode()))
    return path


class Workstation:
    def __init__(self, directory):
        self.directory = directory
        # A space and an apostrophe, as in real home directories.
        self.home = directory / "Sam's home"
        self.tmp = directory / "tmp"
        self.avdmanager = self.home / "Android/Sdk/cmdline-tools/latest/bin/avdmanager"
        self.demo = None
        self._preexisting_processes = set(psutil.process_iter())
        self.home.mkdir()
        self.tmp.mkdir()
        # The PATH of a shell that has read no profile: it has Node, and neither SDK.
        node, npm = (Path(require_tool(name)) for name in ("node", "npm"))
        self.environment = {
            "HOME": str(self.home),
            "TMPDIR": str(self.tmp),
            "PATH": hide_device_tools(f"{node.parent}:{npm.parent}:/usr/bin:/bin"),
            "npm_config_offline": "true",
            **dict.fromkeys(["ANDROID_AVD_HOME", "ANDROID_EMULATOR_HOME", "ANDROID_USER_HOME", "ANDROID_SDK_HOME"], ""),
            **dict.fromkeys(["ANDROID_HOME", "ANDROID_SDK_ROOT", "NVM_DIR", "XDG_DATA_HOME", "XDG_CONFIG_HOME"], ""),
        }
        permissions = (
            'const { spawnSync } = require("node:child_process");\n'
            'process.exit(spawnSync("serve-sim", process.argv.slice(2), { stdio: "inherit" }).status);'
        )
        files = {
            "dist/server/cli.mjs": Path(__file__).with_name("hub_cli.mjs").read_text(),
            "vendor/serve-sim/dist/serve-sim.js": permissions,
            "vendor/serve-sim/dist/simax/serve-sim-ax-settings": "",
        }
        self.hub_tarball = write_package(directory / "hub.tgz", "expo-device-hub", files)

    def install_hub(self):
        """Create the files that `simmux setup` would, without the delay of npm."""
        digest = hashlib.sha256(str(self.hub_tarball).encode()).hexdigest()[:8]
        prefix = self.home / f".simmux/tools/expo-device-hub-{digest}"
        with tarfile.open(self.hub_tarball) as tarball:
            for entry in tarball:
                path = prefix / "node_modules/expo-device-hub" / entry.name.removeprefix("package/")
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(tarball.extractfile(entry).read())
        (prefix / "simmux-install.json").write_text('{"version": 1}')

    @property
    def local_settings(self):
        """The settings of a `local` host. Its only Android device is the phone USB of the demo's own adb server."""
        (jar_path := self.directory / "scrcpy-server").write_bytes(SCRCPY_JAR)
        return {
            "hub_package": str(self.hub_tarball),
            "scrcpy_server": str(jar_path),
            "scrcpy_server_sha256": SCRCPY_SHA256,
        }

    def install_sdks(self, demo, adb):
        self.demo = demo
        state = json.dumps({"port": demo.port, "token": demo.token})
        (self.home / "demo.json").write_text(state)
        (self.directory / "demo-state").mkdir()
        (self.directory / "demo-state/server-1.json").write_text(state)
        self.environment["SIMMUX_DEMO_STATE"] = str(self.directory / "demo-state")
        self.environment["ADB_SERVER_SOCKET"] = demo.adb_server
        tools_by_directory = {
            "Android/Sdk/platform-tools": ["adb"],
            "Android/Sdk/emulator": ["emulator"],
            ".local/bin": ["xcrun", "plutil", "serve-sim"],
        }
        for tool_directory, tools in tools_by_directory.items():
            (self.home / tool_directory).mkdir(parents=True)
            for tool in tools:
                (self.home / tool_directory / tool).symlink_to(adb if tool == "adb" else TOOLS / tool)
        self.avdmanager.parent.mkdir(parents=True)
        self.avdmanager.write_text("#!/bin/sh\necho 'Available Android Virtual Devices:'\n")
        self.avdmanager.chmod(0o755)

    def list_processes(self, fragment=""):
        """Return the processes that run with this home and have `fragment` in their command line."""
        matches = []
        for process in set(psutil.process_iter()) - self._preexisting_processes:
            with suppress(psutil.Error):
                if process.environ().get("HOME") == str(self.home) and fragment in " ".join(process.cmdline()):
                    matches.append(process)
        return matches

    def list_servers(self, entry="cli.mjs"):
        matches = []
        for process in self.list_processes(entry):
            with suppress(psutil.Error, IndexError):
                if process.cmdline()[0].endswith("node"):
                    matches.append(process)
        return matches

    def count_hub_listings(self):
        log = self.home / "hub-listings"
        return len(log.read_text().splitlines()) if log.exists() else 0

    def list_temporary_directories(self):
        return [path.name for path in self.tmp.glob("simmux-*")]


@contextmanager
def create_workstation(*, sdks=True, adb=TOOLS / "adb", hub=False):
    # Not under pytest's temporary directory, whose paths are too long for a socket.
    with tempfile.TemporaryDirectory(prefix="station-") as directory:
        workstation = Workstation(Path(directory))
        if hub:
            workstation.install_hub()
        try:
            if sdks:
                with start_demo_hub(*SMALL_PHONES) as demo:
                    workstation.install_sdks(demo, adb)
                    yield workstation
            else:
                yield workstation
        finally:
            for process in workstation.list_processes():
                with suppress(psutil.Error):
                    process.kill()


class Sshd:
    """Reachable with `ssh -F config station`. Neither it nor its clients read ~/.ssh."""

    def __init__(self, workstation, directory, port):
        self.workstation, self.directory, self.port = workstation, directory, port
        self.config = directory / "ssh_config"
        self.known_hosts = directory / "known_hosts"
        self.process = None

    @property
    def settings(self):
        return {"target": "station", "ssh_config": str(self.config), "hub_package": str(self.workstation.hub_tarball)}

    def list_sessions(self):
        """Return the sshd processes that serve connections."""
        return [child for child in self.process.children(recursive=True) if child.name().startswith("sshd")]

    def read_public_key(self, name):
        return (self.directory / f"{name}.pub").read_text()


@contextmanager
def start_sshd(workstation, *options, quick_handshake=True):
    """`quick_handshake` replaces the default key exchange, which takes most of a login's time."""
    server_path = shutil.which("sshd", path="/usr/sbin:/usr/local/sbin") or require_tool("sshd")
    directory = Path(tempfile.mkdtemp(dir=workstation.directory))
    for key in ("host_key", "user_key"):
        subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", directory / key], check=True)
    with socket.create_server(("127.0.0.1", 0)) as probe:
        server = Sshd(workstation, directory, probe.getsockname()[1])
    server.known_hosts.write_text(f"[127.0.0.1]:{server.port} {server.read_public_key('host_key')}")
    server.config.write_text(
        f"Host station\nHostName 127.0.0.1\nPort {server.port}\nUser {getpass.getuser()}\n"
        f"IdentityFile {directory}/user_key\nIdentitiesOnly yes\nIdentityAgent none\n"
        f"UserKnownHostsFile {server.known_hosts}\nGlobalKnownHostsFile /dev/null\n"
    )
    variables = " ".join(f'"{name}={value}"' for name, value in workstation.environment.items())
    lines = [
        *options,
        *(["KexAlgorithms curve25519-sha256"] if quick_handshake else []),
        f"ListenAddress 127.0.0.1:{server.port}",
        f"HostKey {directory}/host_key",
        f"AuthorizedKeysFile {directory}/user_key.pub",
        f"SetEnv {variables}",
        *("PidFile none", "StrictModes no", "UsePAM no", "PermitUserRC no", "AuthenticationMethods publickey"),
    ]
    (directory / "sshd_config").write_text("\n".join(lines))
    # When started by root, sshd needs the empty directory that its service unit would create.
    with suppress(OSError):
        Path("/run/sshd").mkdir(mode=0o755)
    log = directory / "sshd.log"
    with psutil.Popen([server_path, "-D", "-f", directory / "sshd_config", "-E", log]) as server.process:
        try:
            wait_until(lambda: log.exists() and "Server listening" in log.read_text())
            yield server
        finally:
            for process in [*server.list_sessions(), server.process] if server.process.is_running() else []:
                with suppress(psutil.Error):
                    process.kill()
