"""Setup, supervision and loss of the hub, on this machine and over SSH."""

import os
import pty
import shutil
import urllib.error
import urllib.request
from contextlib import suppress

import psutil
import pytest

from simmux.errors import SimmuxError
from simmux.v1 import action_pb2, automation_pb2, host_pb2, screen_pb2
from simmux.v1.device_pb2 import DeviceState
from simmux.v1.errors_pb2 import Reason
from tests.fakes.demo_hub import IPHONE, PIXEL, SPARE_IPHONE, SPARE_PIXEL, USB
from tests.fakes.workstation import create_workstation, start_sshd, write_package
from tests.harness import Daemon, wait_until
from tests.hosts.conformance import find_listed_device, is_dark, read_next_image, read_next_status
from tests.hosts.harness import (
    add_host,
    create_daemon_on,
    find_free_port,
    format_host_table,
    get_host,
    set_up_host,
    start_daemon_without_devices,
    wait_for_host_state,
)

READY, FAILING = host_pb2.HOST_STATE_READY, host_pb2.HOST_STATE_FAILING
STALLED = screen_pb2.STREAM_STATE_STALLED


@pytest.fixture
def workstation():
    with create_workstation(hub=True) as workstation:
        yield workstation


@pytest.fixture(params=["local", "ssh"])
def daemon(request, workstation, tmp_path):
    """A daemon whose host `mac` is the workstation, with the hub installed."""
    if request.param == "local":
        with create_daemon_on(workstation, "mac") as daemon:
            wait_for_host_state(daemon, "mac", READY)
            yield daemon
    else:
        with (
            start_sshd(workstation) as server,
            Daemon(tmp_path, format_host_table("mac", "ssh", **server.settings, hub_stop_timeout=0.5)) as daemon,
        ):
            wait_for_host_state(daemon, "mac", READY)
            yield daemon


def list_children(daemon):
    return psutil.Process(daemon.pid).children(recursive=True)


def is_alive(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() != psutil.STATUS_ZOMBIE
    return False


def assert_viewers_resume(viewers):
    for viewer in viewers:
        assert read_next_status(viewer, STALLED).cause.message
        read_next_image(viewer)


def test_hub_starts_on_demand_restarts_and_exits_with_daemon(daemon, workstation):
    with daemon.create_client() as client:
        # The hub's own listing would omit the two spare devices.
        is_ssh = get_host(daemon, "mac").kind == "ssh"
        android_ids = (PIXEL, SPARE_PIXEL) if is_ssh else (USB,)
        android_name = f"mac/{android_ids[0]}"
        assert {device.name for device in client.devices()} == {
            f"mac/{id}" for id in (IPHONE, SPARE_IPHONE, *android_ids)
        }
        assert not workstation.list_servers()
        # Killing a hub that ignores SIGTERM takes seconds and is the same on both kinds, so test it once.
        if is_ssh:
            (workstation.home / "hub-fault").write_text("ignore SIGTERM")

        with client.attach(f"mac/{IPHONE}") as ios, client.attach(android_name) as android:
            hub_viewers = [ios, android] if is_ssh else [ios]
            read_next_image(ios), read_next_image(android)
            (hub,) = workstation.list_servers()
            (port,) = (connection.laddr for connection in hub.net_connections() if connection.status == "LISTEN")
            assert port.ip == "127.0.0.1"
            with pytest.raises(urllib.error.HTTPError, match="401"):
                urllib.request.build_opener(urllib.request.ProxyHandler({})).open(
                    f"http://127.0.0.1:{port.port}/api/devices"
                )
            token = next(workstation.tmp.glob("simmux-*/server-*.json")).read_text().split('"')[-2]
            assert len(token) == 43
            assert not workstation.list_processes(token)

            hub.kill()
            assert_viewers_resume(hub_viewers)
            assert find_listed_device(client, android_name).state == DeviceState.DEVICE_STATE_RUNNING

            # The ssh connection or, on a local host, the executor.
            connection_process = next(
                child for child in list_children(daemon) if child.name() in ("ssh", "simmux executor")
            )
            connection_process.kill()
            assert_viewers_resume(hub_viewers)
            client.action_service.GetSettings(action_pb2.GetSettingsRequest(device=android_name))

            feeds = client.screen_service.ListFeeds(screen_pb2.ListFeedsRequest()).feeds
            assert sum(feed.reconnects > 0 for feed in feeds) == len(hub_viewers)

            daemon_children = list_children(daemon)
            daemon.kill()
            wait_until(lambda: not workstation.list_processes() and not any(map(is_alive, daemon_children)))
    assert not workstation.list_temporary_directories()
    assert token not in daemon.read_log()


def test_hub_start_failure_is_reported_and_retried(workstation):
    (workstation.home / "hub-fault").write_text("crash")
    with create_daemon_on(workstation) as daemon, daemon.create_client() as client:
        setup = daemon.run_cli("setup")
        assert setup.returncode
        assert "the native addon failed to load" in setup.stderr
        with client.attach(IPHONE) as viewer:
            cause = read_next_status(viewer, STALLED).cause.message
            assert "exited with status 1: Error: the native addon failed to load" in cause
            assert cause.endswith("token=…).")
            wait_until(lambda: "native addon" in get_host(daemon, "local").problem.message)
            # Calls that do not need the hub still work.
            client.action_service.GetSettings(action_pb2.GetSettingsRequest(device=IPHONE))

            (workstation.home / "hub-fault").unlink()
            read_next_image(viewer)
        wait_until(lambda: not get_host(daemon, "local").HasField("problem"))

        assert daemon.run_cli("host", "stop", "local").returncode == 0
        wait_until(
            lambda: (
                not workstation.list_servers()
                and not workstation.list_processes("executor")
                and not workstation.list_temporary_directories()
            )
        )
        assert workstation.demo.get_state(IPHONE)["booted"]


def test_machine_without_sdk_has_one_problem(workstation_without_sdks):
    with Daemon(workstation_without_sdks.home / ".simmux", env=workstation_without_sdks.environment) as daemon:
        problem = wait_for_host_state(daemon, "local", FAILING).problem
        setup = daemon.run_cli("setup", "--yes")
    assert problem.reason == Reason.REASON_SETUP_NEEDED
    assert problem.message == "Neither Xcode nor the Android SDK is on this machine."
    assert (setup.returncode, setup.stderr) == (2, f"simmux: {problem.message}\n{problem.remedy}\n")
    assert not (workstation_without_sdks.home / ".simmux/tools").exists()


def test_android_works_on_a_mac_without_node(workstation):
    with create_daemon_on(workstation, node="~/absent") as daemon, daemon.create_client() as client:
        assert "needs Node" in wait_for_host_state(daemon, "local", READY).problem.message
        setup = daemon.run_cli("setup")
        assert "local is ready, with 1 device" in setup.stdout, setup.stderr
        assert "needs Node" in setup.stderr
        assert client.screenshot(USB).width


def test_hub_is_installed_when_the_scrcpy_server_is_unavailable(workstation):
    shutil.rmtree(tools := workstation.home / ".simmux/tools")
    url = f"http://127.0.0.1:{find_free_port()}/scrcpy-server"
    config = format_host_table("local", "local", hub_package=str(workstation.hub_tarball), scrcpy_server_url=url)
    with Daemon(workstation.home / ".simmux", config, env=workstation.environment) as daemon:
        setup = daemon.run_cli("setup", "--yes")
    assert setup.returncode and f"Downloading {url} failed" in setup.stderr
    assert list(tools.glob("expo-device-hub-*/simmux-install.json"))


def test_ios_works_without_an_adb_server(workstation):
    workstation.environment["ADB_SERVER_SOCKET"] = f"localfilesystem:{workstation.directory}/absent"
    with create_daemon_on(workstation) as daemon, daemon.create_client() as client:
        assert "No adb server" in wait_for_host_state(daemon, "local", READY).problem.message
        assert {device.name for device in client.devices()} == {f"local/{IPHONE}", f"local/{SPARE_IPHONE}"}


def test_agent_device_takes_over_ui_automation_on_an_android_only_machine(workstation):
    (workstation.home / ".local/bin/xcrun").unlink()
    shutil.rmtree(tools := workstation.home / ".simmux/tools")
    tarball = write_package(workstation.directory / "agent.tgz", "agent-device", {"bin/agent-device.mjs": ""})
    with (
        create_daemon_on(workstation, agent_device_package=str(tarball)) as daemon,
        daemon.create_client() as client,
    ):
        set_up_host(daemon, "local", agent_device=True)
        assert [path.name.rpartition("-")[0] for path in tools.glob("[!.]*")] == ["agent-device"]
        assert not get_host(daemon, "local").HasField("problem")

        def is_reader_running():
            return any("UiServer" in command for command in workstation.demo.get_state(USB)["processes"])

        list(client.automation_service.DeviceOpen(automation_pb2.DeviceOpenRequest(device=USB)))
        client.automation_service.Snapshot(automation_pb2.SnapshotRequest(device=USB))
        assert is_reader_running()
        access = client.automation_service.GetAgentDeviceAccess(automation_pb2.GetAgentDeviceAccessRequest(device=USB))
        assert (access.platform, access.target) == ("android", USB)
        wait_until(lambda: not is_reader_running(), timeout=10)


def run_cli_with_answer(daemon, answer, *argv):
    keyboard, terminal = pty.openpty()
    try:
        os.write(keyboard, answer)
        return daemon.run_cli(*argv, stdin=terminal)
    finally:
        os.close(keyboard)
        os.close(terminal)


def test_nothing_is_installed_without_consent(workstation):
    shutil.rmtree(tools := workstation.home / ".simmux/tools")
    with create_daemon_on(workstation) as daemon:
        assert wait_for_host_state(daemon, "local", READY).problem.remedy == "Run `simmux setup local`."
        probe = daemon.run_cli("host", "probe", "local")
        assert probe.returncode == 2
        assert "iOS and Android" in probe.stdout
        for declined in (daemon.run_cli("setup", input="y\n"), run_cli_with_answer(daemon, b"\n", "setup")):
            assert declined.returncode == 2
            assert f"{workstation.hub_tarball} in {tools}" in declined.stderr
            assert not tools.exists()

        accepted = run_cli_with_answer(daemon, b" Y\n", "setup")
        assert "local is ready, with 3 devices" in accepted.stdout, accepted.stderr
        assert "Go ahead" not in daemon.run_cli("setup").stderr

    workstation.hub_tarball.unlink()
    with daemon, daemon.create_client() as client:
        assert client.screenshot(IPHONE).width


def test_two_ssh_hosts_with_same_device_ids_stay_separate(workstation, tmp_path):
    shutil.rmtree(workstation.home / ".simmux")
    with (
        create_workstation(hub=True) as other,
        start_sshd(workstation) as first,
        start_sshd(other) as second,
        start_daemon_without_devices(tmp_path) as daemon,
        daemon.create_client() as client,
    ):
        added = daemon.run_cli(
            *("host", "add", "one", "--ssh", "station", "-F", "ssh_config", "--set", "hub_package=../hub.tgz", "--yes"),
            cwd=first.directory,
        )
        assert "one is ready, with 4 devices" in added.stdout, added.stderr
        add_host(daemon, "two", "ssh", **second.settings)
        wait_for_host_state(daemon, "two", READY)

        dark = action_pb2.Settings(appearance=action_pb2.APPEARANCE_DARK)
        for id in (IPHONE, PIXEL):
            client.action_service.UpdateSettings(action_pb2.UpdateSettingsRequest(device=f"two/{id}", settings=dark))
            with client.attach(f"one/{id}") as one, client.attach(f"two/{id}") as two:
                assert (is_dark(read_next_image(one)), is_dark(read_next_image(two))) == (False, True)
            client.send_input(f"one/{id}", screen_pb2.InputEvent(button=screen_pb2.BUTTON_HOME))
            workstation.demo.wait_for_state(id, screen="home")
            assert other.demo.get_inputs(id) == []
            with pytest.raises(SimmuxError) as ambiguous:
                client.screenshot(id)
            assert ambiguous.value.reason == Reason.REASON_DEVICE_AMBIGUOUS

        # A hung host does not block calls to the other.
        for session in second.list_sessions():
            session.suspend()
        assert len(client.devices()) == 8
        client.shutdown(f"one/{PIXEL}")
        assert other.demo.get_state(PIXEL)["booted"]
        assert daemon.run_cli("host", "remove", "two").returncode == 0
        assert {device.host for device in client.devices()} == {"one"}
