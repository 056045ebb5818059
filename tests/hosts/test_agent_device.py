"""The real agent-device, installed from a local tarball and supervised over SSH."""

import json
import tarfile

import pytest

from simmux import gestures
from simmux.errors import SimmuxError
from simmux.v1 import automation_pb2, host_pb2, screen_pb2
from simmux.v1.device_pb2 import Capability
from simmux.v1.errors_pb2 import Reason
from tests.fakes.agent_device_real import ADB, PACKAGE, require_node
from tests.fakes.demo_hub import PIXEL
from tests.fakes.workstation import create_workstation, start_sshd
from tests.harness import Daemon, install_npm_packages, wait_until
from tests.hosts.conformance import find_listed_device, read_next_image
from tests.hosts.harness import (
    add_host,
    format_host_table,
    set_up_host,
    start_daemon_without_devices,
    wait_for_host_state,
)

# Except to agent-device, the phone appears to have no helper keyboard and no clipboard command.
STOCK_ADB = f"""#!/bin/sh
case "$AGENT_DEVICE_STATE_DIR:$*" in
:*"ime list"*) echo com.android.inputmethod.latin/.LatinIME ;;
:*"cmd clipboard"*) echo "No shell command implementation." ;;
*) exec '{ADB}/adb' "$@" ;;
esac
"""
TEXT = screen_pb2.InputEvent(text="Grüße 日本")


def test_setup_installs_and_supervises_agent_device_without_disconnecting_viewers(tmp_path):
    with tarfile.open(tmp_path / "agent-device.tgz", "w:gz", compresslevel=1) as tarball:
        tarball.add(install_npm_packages(PACKAGE) / "agent-device", "package")
    extra_settings = {"node": str(require_node()), "agent_device_package": str(tmp_path / "agent-device.tgz")}
    (tmp_path / "adb").write_text(STOCK_ADB)
    (tmp_path / "adb").chmod(0o755)
    with create_workstation(adb=tmp_path / "adb", hub=True) as workstation, start_sshd(workstation) as server:

        def list_daemon_pids():
            return [json.loads(path.read_text())["pid"] for path in workstation.tmp.glob("simmux-*/daemon.json")]

        config = format_host_table("mac", "ssh", **server.settings, **extra_settings)
        with Daemon(tmp_path / "home", config) as daemon, daemon.create_client() as client:

            def get_snapshot_text():
                return client.automation_service.Snapshot(automation_pb2.SnapshotRequest(device=PIXEL)).text

            def supports_unicode_text():
                return Capability.CAPABILITY_UNICODE_TEXT in find_listed_device(client, f"mac/{PIXEL}").capabilities

            wait_for_host_state(daemon, "mac", host_pb2.HOST_STATE_READY)
            assert not supports_unicode_text()
            with client.attach(PIXEL) as viewer:
                read_next_image(viewer)
                assert "Sign in" in get_snapshot_text()
                with pytest.raises(SimmuxError, match="simmux setup --agent-device"):
                    client.send_input(PIXEL, TEXT)
                assert not list(workstation.home.glob(".simmux/tools/agent-device*"))

                result = daemon.run_cli("setup", "mac", "--agent-device", "--yes")
                assert result.returncode == 0, result.stderr
                assert not list_daemon_pids()
                wait_until(supports_unicode_text)
                workstation.demo.reset(PIXEL, "list")
                wait_until(lambda: "Row 3" in get_snapshot_text() and list_daemon_pids())
                (first,) = list_daemon_pids()

                next(process for process in workstation.list_processes() if process.pid == first).kill()
                wait_until(lambda: list_daemon_pids() not in ([], [first]))
                workstation.demo.reset(PIXEL, "notes")
                client.send_input(PIXEL, *gestures.tap(*workstation.demo.get_center(PIXEL, "note")), TEXT)
                assert workstation.demo.get_state(PIXEL)["fields"]["note"] == TEXT.text
                (feed,) = client.screen_service.ListFeeds(screen_pb2.ListFeedsRequest()).feeds
                assert (feed.viewers, feed.reconnects) == (1, 0)

            daemon.kill()
            wait_until(lambda: not workstation.list_processes() and not workstation.list_temporary_directories())


def test_old_node_is_rejected_before_any_installation(tmp_path):
    with (
        create_workstation() as workstation,
        start_sshd(workstation) as server,
        start_daemon_without_devices(tmp_path) as daemon,
    ):
        old_node = workstation.home / "node"
        real_node_directory = workstation.environment["PATH"].partition(":")[0]
        old_node.write_text(
            f'#!/bin/sh\n[ "$1" = --version ] && echo v22.11.0 && exit\nexec {real_node_directory}/node "$@"\n'
        )
        old_node.chmod(0o755)
        assert add_host(daemon, "mac", "ssh", **server.settings, node="~/node").state == host_pb2.HOST_STATE_FAILING
        with pytest.raises(SimmuxError, match=r"agent-device needs Node 22\.12 or newer on station") as caught:
            set_up_host(daemon, "mac", agent_device=True)
        assert caught.value.reason == Reason.REASON_SETUP_NEEDED
        assert not (workstation.home / ".simmux").exists()
