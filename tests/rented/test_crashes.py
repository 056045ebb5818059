"""A real daemon is killed at each stage of a session. The next daemon releases the session without a request."""

import signal
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from operator import methodcaller
from urllib.parse import urlsplit

import pytest

from simmux.errors import SimmuxError
from simmux.v1.device_pb2 import BootDeviceRequest
from simmux.v1.errors_pb2 import Reason
from simmux.v1.host_pb2 import RemoveHostRequest
from tests.fakes.eas import TOKEN, start_fake_expo
from tests.harness import DEFAULT_TIMEOUT, FREE_PORTS, SIMMUX, build_port_flags, wait_until
from tests.rented.harness import CANARY, build_eas_table, build_simlock_table, create_daemon, format_config, read_ledger

FOREIGN_SESSION_COUNT = 120


@pytest.fixture(scope="module")
def service():
    with start_fake_expo() as expo:
        yield expo


@pytest.fixture
def expo(service):
    service.reset()
    for number in range(FOREIGN_SESSION_COUNT):
        service.add_foreign_session(f"simmux-eas-{number:032x}")
    return service


@pytest.fixture(scope="module")
def daemon(service, tmp_path_factory):
    """A daemon with a limit of one session. Each test leaves it running, with nothing rented."""
    with create_daemon(tmp_path_factory.mktemp("crashes"), eas=build_eas_table(service, max_sessions=1)) as daemon:
        yield daemon


@contextmanager
def call_in_background(daemon, call):
    """Make a call that must fail because the daemon exits before it responds."""
    with daemon.create_client() as client, ThreadPoolExecutor(1) as pool:
        future = pool.submit(call, client)
        yield
        assert isinstance(future.exception(60), SimmuxError)


def boot_device(daemon, pool="eas/ios"):
    with daemon.create_client() as client:
        return client.boot(pool).name


def assert_all_released(daemon, expo, sessions=1, limit=1):
    wait_until(lambda: len(expo.own_sessions) == sessions and not expo.live_sessions and not read_ledger(daemon.home))
    assert len(expo.foreign_sessions) >= FOREIGN_SESSION_COUNT
    assert all(session.is_live and not session.stop_count for session in expo.foreign_sessions)
    assert expo.max_live_count == limit
    assert CANARY not in daemon.read_log()


def test_edited_sessions_are_released_after_kill_before_create_response(tmp_path, expo, simlock):
    expo.script.add_fault("create", "hold", ran=True, times=3)
    simlock.script.add_fault("allocate", "hold", ran=True)
    with create_daemon(
        tmp_path, eas=build_eas_table(expo, max_sessions=3), simlock=build_simlock_table(simlock)
    ) as daemon:
        with ExitStack() as boots:
            for pool in ("eas/ios", "eas/ios", "eas/android", "simlock/ios"):
                boots.enter_context(call_in_background(daemon, methodcaller("boot", pool)))
            wait_until(lambda: len(expo.live_sessions) == 3 and simlock.live_leases)
            daemon.kill()
        assert not any(entry["id"] for entry in read_ledger(tmp_path))
        _, renamed, retagged = expo.live_sessions
        renamed.name, retagged.tags = "Renamed on the website", ["edited"]
        # Three pages of sessions match this name, and the expected session is last.
        for number in range(FOREIGN_SESSION_COUNT):
            expo.add_foreign_session(f"{retagged.name} copy {number}")
        daemon.start()
        assert_all_released(daemon, expo, sessions=3, limit=3)
        assert not simlock.live_leases


def test_session_is_released_after_kill_before_create_arrives(daemon, expo):
    create = expo.script.add_fault("create", "hold")
    with call_in_background(daemon, lambda client: client.boot("eas/ios")):
        wait_until(lambda: create.reached)
        daemon.kill()
    assert len(read_ledger(daemon.home)) == 1 and not expo.own_sessions
    daemon.start()
    with pytest.raises(SimmuxError, match="still checking") as caught:
        boot_device(daemon)
    assert caught.value.reason == Reason.REASON_NO_CAPACITY
    create.release()
    assert_all_released(daemon, expo)


def test_session_is_released_after_kill_in_queue(daemon, expo):
    expo.final_status = "QUEUED"
    with call_in_background(daemon, lambda client: client.boot("eas/android")):
        wait_until(lambda: expo.script.calls["poll"])
        daemon.kill()
    daemon.start()
    assert_all_released(daemon, expo)


@pytest.mark.parametrize("fault", ["port", "certificate"])
def test_daemon_sweeps_after_failed_start(daemon, expo, fault):
    boot_device(daemon)
    daemon.kill()
    flags = {
        "port": build_port_flags(web=urlsplit(expo.url).netloc),
        "certificate": [*FREE_PORTS, "--tls-cert", daemon.home / "none.pem"],
    }
    failed = daemon.run_cli("serve", *flags[fault], env={"HOME": str(daemon.home)})
    try:
        assert failed.returncode and not expo.live_sessions and CANARY not in failed.stderr
    finally:
        daemon.start()
    assert_all_released(daemon, expo)


def test_sweep_after_failed_start_uses_the_current_token(expo, tmp_path):
    with create_daemon(tmp_path, eas=build_eas_table(expo)) as daemon:
        boot_device(daemon)
        daemon.kill()
    expo.accounts = {"Bearer canary-new": "ada"}
    (tmp_path / "config.toml").write_text(format_config(eas=build_eas_table(expo, token="canary-new")))
    failed = daemon.run_cli("serve", *build_port_flags(web=urlsplit(expo.url).netloc), env={"HOME": str(tmp_path)})
    assert failed.returncode and not expo.live_sessions and not read_ledger(tmp_path)


@pytest.mark.parametrize("signal_number", [signal.SIGINT, signal.SIGTERM])
def test_interrupted_exit_sweep_names_remaining_sessions(daemon, expo, signal_number):
    session = expo.get_session(boot_device(daemon))
    daemon.kill()
    stop = expo.script.add_fault("stop", "hold")
    command = [*SIMMUX, "serve", *build_port_flags(web=urlsplit(expo.url).netloc)]
    try:
        with subprocess.Popen(command, env=daemon.env, stderr=subprocess.PIPE, text=True) as failing:
            wait_until(lambda: stop.reached)
            failing.send_signal(signal_number)
            stderr_text = failing.communicate(timeout=DEFAULT_TIMEOUT)[1]
    finally:
        stop.release()
        daemon.start()
    assert failing.returncode == 2 and "Cannot listen" in stderr_text and "Traceback" not in stderr_text
    assert f"{session.id} of eas may still be rented" in stderr_text and "may still run" not in stderr_text
    assert_all_released(daemon, expo)


def test_renamed_session_is_released_after_failed_stops(daemon, expo):
    session = expo.get_session(boot_device(daemon))
    daemon.kill()
    session.name, session.tags = "Renamed", []
    failing = expo.script.add_fault("stop", (502, "Bad Gateway"), times=1000)
    daemon.start()
    with pytest.raises(SimmuxError, match="limit of 1"):
        boot_device(daemon)
    failing.release()
    assert_all_released(daemon, expo)


@pytest.mark.parametrize("ran", [False, True], ids=["request lost", "reply lost"])
def test_session_is_released_after_kill_during_stop(daemon, expo, ran):
    device, stop = boot_device(daemon), expo.script.add_fault("stop", "hold", ran=ran)
    with call_in_background(daemon, lambda client: client.shutdown(device)):
        wait_until(lambda: stop.reached)
        daemon.kill()
    assert len(read_ledger(daemon.home)) == 1
    daemon.start()
    # An immediate boot waits for the release, instead of exceeding the limit or being rejected.
    second = boot_device(daemon)
    with daemon.create_client() as client:
        client.shutdown(second)
    assert_all_released(daemon, expo, sessions=2)


def test_rentals_of_deleted_renamed_or_invalid_hosts_are_released(tmp_path, expo, simlock):
    hosts = dict.fromkeys(("eas_deleted", "eas_renamed", "eas_broken", "eas_other"), build_eas_table(expo))
    hosts |= dict.fromkeys(("simlock_deleted", "simlock_case"), build_simlock_table(simlock))
    with create_daemon(tmp_path, **hosts) as daemon:
        with ThreadPoolExecutor(len(hosts)) as pool:
            assert len(set(pool.map(lambda host: boot_device(daemon, f"{host}/android"), hosts))) == len(hosts)
        daemon.kill()
        as_simlock = {**build_simlock_table(simlock), "kind": "simlock"}
        edited = format_config(
            eas_new=build_eas_table(expo),
            eas_broken=build_eas_table(expo, max_sessions=0),
            eas_other=as_simlock,
            simlock_CASE=as_simlock,
        )
        (tmp_path / "config.toml").write_text(edited)
        daemon.start()
        assert_all_released(daemon, expo, sessions=4, limit=4)
        assert not simlock.live_leases


def test_orphaned_session_counts_against_limit_and_is_swept(tmp_path, expo):
    table = build_eas_table(expo, token=None, max_sessions=1)
    with create_daemon(tmp_path, env={"EXPO_TOKEN": TOKEN}, eas=table) as daemon:
        boot_device(daemon)
        daemon.kill()
        failing = expo.script.add_fault("stop", (502, "Bad Gateway"), times=1000)
        (tmp_path / "config.toml").write_text(format_config(eas_renamed=table))
        daemon.start()
        with pytest.raises(SimmuxError, match="limit of 1"):
            boot_device(daemon, "eas_renamed/ios")
        daemon.kill()
        failing.release()
        (tmp_path / "config.toml").unlink()
        daemon.start()
        assert_all_released(daemon, expo)


def test_sigterm_stops_ready_and_pending_sessions(tmp_path, expo):
    with create_daemon(tmp_path, env={"EXPO_TOKEN": TOKEN}, eas=build_eas_table(expo, token=None)) as daemon:
        boot_device(daemon)
        create = expo.script.add_fault("create", "hold", ran=True)
        with call_in_background(daemon, lambda client: client.boot("eas/android")):
            wait_until(lambda: create.reached)
            assert CANARY not in (tmp_path / "ledger.json").read_text()
            daemon.process.send_signal(signal.SIGTERM)
            assert daemon.process.wait(60) == 0
    assert len(expo.own_sessions) == 2 and not expo.live_sessions and not read_ledger(tmp_path)


def test_stop_command_reports_session_that_is_still_billed(daemon, expo):
    expo.script.add_fault("create", "drop", ran=True)
    failing = expo.script.add_fault("stop", (502, "Bad Gateway"), times=10**6)
    with pytest.raises(SimmuxError, match="may still run"):
        boot_device(daemon)
    daemon.kill()
    stop_count = [daemon.run_cli("stop", env={"SIMMUX_ADDRESS": ""})]
    daemon.start()
    stop_count.append(daemon.run_cli("stop"))
    daemon.stop()
    failing.release()
    daemon.start()
    assert_all_released(daemon, expo)
    for stop in stop_count:
        assert stop.returncode == 3 and expo.own_sessions[0].id in stop.stderr and "billed" in stop.stderr


def test_removing_host_or_cancelling_boot_stops_session(tmp_path, expo):
    with create_daemon(tmp_path, eas=build_eas_table(expo, max_sessions=1)) as daemon, daemon.create_client() as client:
        expo.final_status = "QUEUED"
        with client.stream(client.device_service.BootDevice(BootDeviceRequest(device="eas/ios"))) as steps:
            assert any("queue" in step.progress.message for step in steps)
        assert_all_released(daemon, expo)

        expo.final_status = "IN_PROGRESS"
        with daemon.create_client("agent") as agent, pytest.raises(SimmuxError, match="agents_may_rent"):
            agent.boot("eas/ios")
        expo.script.add_fault("create", (429, "Slow down"))
        with pytest.raises(SimmuxError, match="429"):
            client.boot("eas/ios")
        with pytest.raises(SimmuxError, match="eas/android"):
            client.shutdown("eas")
        device = client.boot("eas/ios").name
        failing = expo.script.add_fault("stop", (502, "Bad Gateway"), times=1000)
        with pytest.raises(SimmuxError, match="may still run"):
            client.shutdown(device)
        failing.release()
        client.shutdown(device)
        assert not expo.live_sessions

        client.boot("eas/ios")
        client.host_service.RemoveHost(RemoveHostRequest(name="eas"))
        assert not expo.live_sessions
        assert_all_released(daemon, expo, sessions=3)
