"""What the real hub requires of its parent: flags, few listings, and time for cleanup."""

import asyncio
from contextlib import asynccontextmanager, contextmanager

import psutil
import pytest

from simmux.v1.host_pb2 import HOST_STATE_READY
from simmux_daemon.fleet.host_supervisor import HostSupervisor
from simmux_daemon.hosts.attached import base as attached_base
from simmux_daemon.hosts.machine import host
from simmux_daemon.hosts.machine.settings import MachineSettings
from simmux_daemon.hosts.sdk import listing
from tests.fakes.demo_hub import IPHONE, PIXEL, SPARE_IPHONE, SPARE_PIXEL, TOOLS
from tests.fakes.workstation import create_workstation, start_sshd
from tests.harness import Daemon, wait_until, wait_until_async
from tests.hosts import harness as host_harness
from tests.hosts.conformance import read_next_image
from tests.upstream.scripted_servers import DOWN, UP, FrameCollector, make_touch, send_events

NO_JAVA = "#!/bin/sh\necho \"ERROR: JAVA_HOME is not set and no 'java' command could be found in your PATH.\"\nexit 1\n"


@pytest.fixture
def workstation():
    with create_workstation(hub=True) as workstation:
        yield workstation


@pytest.fixture
def start_host(workstation, use_workstation, monkeypatch):
    monkeypatch.setattr(attached_base, "_TOOLS_POLL_SECONDS", 0.05)
    monkeypatch.setattr(host, "RETRY_LIST_SECONDS", 0.05)

    @asynccontextmanager
    async def start_supervisor():
        supervisor = HostSupervisor("mac", "local", lambda: None)
        supervisor.start(
            host.MachineHost(
                "mac", use_workstation(workstation), MachineSettings(hub_package=str(workstation.hub_tarball))
            )
        )
        try:
            await wait_until_async(lambda: supervisor.state == HOST_STATE_READY)
            yield supervisor
        finally:
            await supervisor.stop()

    return start_supervisor


@contextmanager
def start_ssh_daemon(workstation):
    """The hub serves Android only on an SSH host, here named `mac`."""
    with (
        start_sshd(workstation) as server,
        Daemon(
            workstation.directory / "daemon", host_harness.format_host_table("mac", "ssh", **server.settings)
        ) as daemon,
    ):
        yield daemon


def test_setup_requires_a_frame_from_each_platform(workstation):
    with start_ssh_daemon(workstation) as daemon:
        verified = daemon.run_cli("setup", "mac")
        assert verified.returncode == 0, verified.stderr
        assert all(workstation.demo.get_state(device_id)["frames"] for device_id in (IPHONE, PIXEL))

        (workstation.home / "hub-fault").write_text("no video")
        workstation.demo.run("xcrun", "simctl", "shutdown", IPHONE).check_returncode()
        failed = daemon.run_cli("setup", "mac")
        assert failed.returncode and f"no video from {PIXEL}" in failed.stderr


async def test_hub_starts_without_android_flag_on_ios_only_machine(workstation, start_host):
    (workstation.home / "Android/Sdk/platform-tools/adb").unlink()
    async with start_host() as supervisor, FrameCollector(supervisor.host.create_backend(IPHONE).source) as collector:
        await collector.wait_for_frames(1)
        (hub,) = workstation.list_servers()
        assert "--stream-source" not in hub.cmdline()


@pytest.mark.parametrize(("script", "expected"), [(NO_JAVA, "Java"), (None, "Command-line Tools")])
def test_setup_and_probe_report_missing_java_or_avdmanager(workstation, script, expected):
    original_script = workstation.avdmanager.read_text()
    workstation.avdmanager.write_text(script) if script else workstation.avdmanager.unlink()
    with start_ssh_daemon(workstation) as daemon:
        assert expected in daemon.run_cli("setup", "mac").stderr
        probe = daemon.run_cli("host", "probe", "mac")
        assert probe.returncode and expected in probe.stdout + probe.stderr

        workstation.avdmanager.write_text(original_script)
        workstation.avdmanager.chmod(0o755)
        assert expected not in daemon.run_cli("setup", "mac").stderr
        assert not host_harness.get_host(daemon, "mac").HasField("problem")


async def test_hub_errors_become_host_problem_and_hide_no_device(workstation, start_host):
    workstation.avdmanager.write_text(NO_JAVA)
    async with start_host() as supervisor, FrameCollector(supervisor.host.create_backend(PIXEL).source) as collector:
        await collector.wait_for_frames(1)
        assert "Java" in (await wait_until_async(lambda: supervisor.problem)).message
        assert len(supervisor.devices) == 4
        workstation.avdmanager.write_text("#!/bin/sh\n")
        await wait_until_async(lambda: supervisor.problem is None)


async def test_hub_is_listed_once_per_start(workstation, start_host):
    async with start_host() as supervisor, FrameCollector(supervisor.host.create_backend(IPHONE).source) as collector:
        await collector.wait_for_frames(1)
        await wait_until_async(lambda: any(device.os_version == "Android 16.0" for device in supervisor.devices))
        await supervisor.host.boot(SPARE_PIXEL, "", lambda progress: None)
        await supervisor.host.shutdown(SPARE_PIXEL)
        workstation.demo.run("xcrun", "simctl", "boot", SPARE_IPHONE).check_returncode()
        await wait_until_async(lambda: supervisor.host.get_device(SPARE_IPHONE).is_booted)
    assert workstation.count_hub_listings() == 1


async def test_idle_hub_stops_and_restarts_on_demand(workstation, start_host, monkeypatch):
    monkeypatch.setattr(host, "HUB_IDLE_SECONDS", 1.0)
    monkeypatch.setattr("simmux_daemon.transport.input_sink.IDLE_SECONDS", 0.2)
    async with start_host() as supervisor:
        backend = supervisor.host.create_backend(IPHONE)
        async with FrameCollector(backend.source) as collector:
            await collector.wait_for_frames(1)
            hubs = workstation.list_servers()
            # Longer than the idle timeout, during which the stream makes no request.
            await asyncio.sleep(1.5)
            assert workstation.list_servers() == hubs and not collector.task.done()
            await send_events(backend.input, make_touch(DOWN), make_touch(UP))
        await wait_until_async(lambda: not workstation.list_servers())
        assert not (workstation.home / "injected").exists() and supervisor.problem is None

        monkeypatch.setattr(host, "HUB_IDLE_SECONDS", 600)
        monkeypatch.setattr("simmux_daemon.transport.input_sink.IDLE_SECONDS", 600)
        workstation.demo.reset(IPHONE)
        await send_events(backend.input, make_touch(DOWN), make_touch(UP))
        assert len(workstation.demo.get_inputs(IPHONE)) == 2
        await backend.input.close()


@pytest.mark.parametrize(
    ("kind", "route"), [("local", "host stop"), ("local", "kill -9"), ("ssh", "SIGTERM"), ("ssh", "lost link")]
)
def test_hub_finishes_cleanup_on_every_stop_route(workstation, tmp_path, kind, route):
    # Longer than the stop timeout of any other child of the daemon, the reaper or the executor.
    (workstation.home / "cleanup-seconds").write_text("4.5")
    with start_sshd(workstation) as server:
        remote = Daemon(tmp_path, host_harness.format_host_table("mac", "ssh", **server.settings))
        with remote if kind == "ssh" else host_harness.create_daemon_on(workstation, "mac") as daemon:
            with daemon.create_client() as client, client.attach(f"mac/{IPHONE}") as viewer:
                read_next_image(viewer)
            (hub,) = workstation.list_servers()
            assert (workstation.home / "injected").exists()
            match route:
                case "host stop":
                    assert daemon.run_cli("host", "stop", "mac").returncode == 0
                case "SIGTERM":
                    daemon.stop()
                case "kill -9":
                    daemon.kill()
                case "lost link":
                    next(child for child in psutil.Process(daemon.pid).children() if child.name() == "ssh").kill()
            if route in ("kill -9", "lost link"):
                wait_until(lambda: hub not in workstation.list_servers())
            assert hub not in workstation.list_servers()
            assert not (workstation.home / "injected").exists()


async def test_slow_first_simctl_keeps_running_without_blocking_android(workstation, start_host, monkeypatch):
    monkeypatch.setattr(listing, "SIMCTL_WAIT_SECONDS", 0.1)
    (xcrun := workstation.home / ".local/bin/xcrun").unlink()
    # As after an Xcode update: each call blocks until one has been allowed to finish.
    xcrun.write_text(
        '#!/bin/sh\n[ -e "$HOME/updated" ] || echo started >>"$HOME/slow-calls"\n'
        f'until [ -e "$HOME/updated" ]; do sleep 0.05; done\nexec {TOOLS}/xcrun "$@"\n'
    )
    xcrun.chmod(0o755)
    async with start_host() as supervisor:
        assert "after an Xcode update" in str(supervisor.problem)
        await supervisor.host.boot(SPARE_PIXEL, "", lambda progress: None)
        assert (workstation.home / "slow-calls").read_text() == "started\n"

        (workstation.home / "updated").touch()
        await wait_until_async(lambda: len(supervisor.devices) == 4 and supervisor.problem is None)
