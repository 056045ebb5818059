"""A machine that has only the Android SDK: the real adb, and a fake emulator. Usable only in the test namespace."""

import os
import threading
from contextlib import contextmanager
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from pathlib import Path

from tests.fakes.adbd import SCRCPY_JAR, FakeEmulator, RealAdbServer
from tests.fakes.demo_hub import PIXEL, SPARE_PIXEL, TOOLS
from tests.fakes.workstation import SCRCPY_SHA256
from tests.harness import Daemon, require_tool, wait_until
from tests.hosts.harness import format_host_table

# The fake emulator has no such AVD, so it exits at once.
BROKEN_AVD = "Broken"


def write_avd(root, name, config="image.sysdir.1=system-images/android-36/google_apis/x86_64/\n"):
    (root / f"{name}.avd").mkdir(parents=True)
    (root / f"{name}.avd/config.ini").write_text(config)
    (root / f"{name}.ini").write_text(f"avd.ini.encoding=UTF-8\npath={root}/{name}.avd\npath.rel=avd/{name}.avd\n")


@contextmanager
def serve_directory(directory):
    """Yield the URL of a loopback HTTP server, and the list of its requested paths."""
    requested_paths = []

    class Handler(SimpleHTTPRequestHandler):
        def log_request(self, *_):
            requested_paths.append(self.path)

    with HTTPServer(("127.0.0.1", 0), partial(Handler, directory=directory)) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}", requested_paths
        finally:
            server.shutdown()


class AndroidMachine:
    def __init__(self, hub, home):
        self.hub, self.home = hub, home
        # The daemon starts this server.
        self.adb_server = RealAdbServer(home)
        self.token_file = home / ".emulator_console_auth_token"
        self.token_file.write_text("console-token")
        self.emulator = FakeEmulator(hub, 5554, self.token_file)
        self.jar_path = home / "scrcpy-server"
        self.jar_path.write_bytes(SCRCPY_JAR)
        tools = {
            "Android/Sdk/platform-tools/adb": require_tool("adb"),
            "Android/Sdk/emulator/emulator": TOOLS / "emulator",
            "bin/uname": require_tool("uname"),
        }
        for path, target in tools.items():
            (home / path).parent.mkdir(parents=True)
            (home / path).symlink_to(target)
        for name in (PIXEL, SPARE_PIXEL, BROKEN_AVD):
            write_avd(home / ".android/avd", name)
        self.environment = {
            **{name: "" for name in os.environ if name.startswith(("ANDROID_", "JAVA_"))},
            **self.adb_server.environment,
            "PATH": str(home / "bin"),
            "ADB_USB": "0",
            "ADB_MDNS": "0",
            "SIMMUX_DEMO_URL": hub.url,
            "SIMMUX_DEMO_TOKEN": hub.token,
        }

    def create_daemon(self, directory_name=".simmux", **settings):
        # Discovery also searches for Node outside PATH, unless the setting names one.
        settings = {"node": "~/absent", "scrcpy_server_sha256": SCRCPY_SHA256, **settings}
        config = format_host_table("local", "local", **settings)
        return Daemon(Path(self.home, directory_name), config, env=self.environment)

    def register_emulator_after_boot(self, phone_id):
        """A real emulator opens its ports and registers with the adb server by itself."""

        def register():
            wait_until(lambda: self.hub.get_state(phone_id)["booted"], timeout=120, interval=0.1)
            self.adb_server.plug(FakeEmulator(self.hub, 5556, self.token_file, phone_id))

        threading.Thread(target=register, daemon=True).start()
