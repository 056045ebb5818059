"""The daemon exits within its documented timeout even if something hangs, and leaves no process behind."""

import asyncio
import logging
import signal
import subprocess
import sys

import aiohttp
import psutil
import pytest

from simmux.v1 import screen_pb2
from simmux.v1.errors_pb2 import Reason
from simmux_daemon.core.log_file import LOG_BACKUP_COUNT, PrivateLogFile
from tests.fakes.rented import start_background_loop
from tests.faults.environment import (
    OWN_HOST,
    OWN_PHONE,
    build_isolated_environment,
    get_own_phone,
    have_ended,
    list_logged_errors,
)
from tests.faults.proxy import FaultProxy
from tests.faults.viewer_group import open_viewer_group
from tests.harness import FREE_PORTS, Daemon, build_environment, wait_until, wait_until_async
from tests.web import wire

INVALID_HOST_CONFIG = '[hosts.none]\nkind = "hub"\n'


async def test_sigterm_exits_despite_hung_host_and_frozen_viewers(tmp_path):
    with (
        Daemon(tmp_path, OWN_HOST, env=build_isolated_environment(tmp_path)) as daemon,
        start_background_loop() as loop,
    ):
        phone, children = get_own_phone(daemon), psutil.Process(daemon.pid).children(recursive=True)
        daemon.address = (to_grpc := FaultProxy(loop, daemon.address)).address
        to_web = FaultProxy(loop, daemon.web_url)
        async with open_viewer_group(daemon, [phone]), aiohttp.ClientSession() as session:
            socket = await session.ws_connect(f"{to_web.url}/ws", headers={"Authorization": f"Bearer {daemon.token}"})
            await wire.send(socket, wire.OPEN, 1, b"/simmux.v1.ScreenService/Watch")
            await wire.send(socket, wire.MESSAGE, 1, screen_pb2.WatchRequest(device=OWN_PHONE).SerializeToString())
            await wire.send(socket, wire.END, 1)
            assert (await wire.receive_message(socket))[0] == wire.MESSAGE
            to_grpc.delay_traffic()
            to_web.delay_traffic()
            psutil.Process(phone.hub.pid).suspend()
            await asyncio.to_thread(daemon.stop)
        to_grpc.close()
        to_web.close()
    # After the stop timeout, the exit code would be 1.
    assert daemon.process.returncode == 0 and not list_logged_errors(daemon)
    wait_until(lambda: have_ended(children))


def test_hung_shutdown_is_forced_to_exit(tmp_path):
    (tmp_path / "config.toml").write_text(INVALID_HOST_CONFIG)
    program = (
        "import time, simmux_daemon.main as daemon, simmux_daemon.fleet.host_manager as manager\n"
        "daemon.STOP_SECONDS = 0.2\n"
        "manager.HostManager.stop_all = lambda self: time.sleep(600)\n"
        "daemon.main()"
    )
    command = [sys.executable, "-c", program, *FREE_PORTS]
    with subprocess.Popen(command, env=build_environment(tmp_path), stdout=subprocess.DEVNULL) as process:
        try:
            wait_until((tmp_path / "daemon.json").exists)
            process.terminate()
            assert process.wait(45) == 1
        finally:
            process.kill()
    assert "the remaining steps are skipped" in (tmp_path / "daemon.log").read_text()


@pytest.mark.skipif(signal.getsignal(signal.SIGHUP) == signal.SIG_IGN, reason="under nohup, the daemon ignores SIGHUP")
def test_sighup_shuts_down_cleanly(tmp_path):
    with Daemon(tmp_path, INVALID_HOST_CONFIG) as daemon:
        daemon.process.send_signal(signal.SIGHUP)
        assert daemon.process.wait(45) == 0
    assert not (tmp_path / "daemon.json").exists()


async def test_sigkill_ends_streams_and_children_after_reaper_restart(tmp_path):
    with Daemon(tmp_path, OWN_HOST, env=build_isolated_environment(tmp_path)) as daemon:
        first = get_own_phone(daemon).hub.pid
        for child in psutil.Process(daemon.pid).children():
            child.kill()
        await wait_until_async(lambda: get_own_phone(daemon).hub.pid != first)
        phone, children = get_own_phone(daemon), psutil.Process(daemon.pid).children(recursive=True)
        async with open_viewer_group(daemon, [phone]) as (viewer,):
            # While suspended, it cannot detect that its parent has exited.
            psutil.Process(phone.hub.pid).suspend()
            daemon.kill()
            await viewer.wait_until(lambda: viewer.decoder.close_error)
        assert viewer.decoder.close_error.reason == Reason.REASON_DAEMON_UNAVAILABLE
    wait_until(lambda: have_ended(children))


def test_rotated_logs_are_limited_and_private(tmp_path):
    handler = PrivateLogFile(tmp_path / "daemon.log", max_bytes=100)
    for number in range(50):
        handler.handle(logging.makeLogRecord({"msg": f"line {number} with an unpaired surrogate: \ud800"}))
    handler.close()
    assert [file.stat().st_mode & 0o777 for file in tmp_path.iterdir()] == [0o600] * (1 + LOG_BACKUP_COUNT)
    assert "line 49" in (tmp_path / "daemon.log").read_text()
