import pytest

from simmux.errors import SimmuxError
from simmux.v1.errors_pb2 import Reason
from simmux_daemon.actions import logs as limits
from simmux_daemon.actions.logs import DeviceLogs
from simmux_daemon.platforms.android.adb_cli import CliAdb
from simmux_daemon.platforms.android.driver import AdbDriver
from tests import harness
from tests.platforms.scripted_runner import APP, ScriptedRunner, expect_error


def format_line(pid, message, tag="App"):
    return f"01-02 03:04:05.678 {pid:5} {pid:5} I {tag:8}: {message}"


@pytest.fixture
def runner():
    return ScriptedRunner({"pm path": "package:/base.apk", "pidof": "10"})


@pytest.fixture
async def logs(runner):
    logs = DeviceLogs(AdbDriver(CliAdb(runner, "emulator-5554")))
    yield logs
    await logs.close(SimmuxError(Reason.REASON_DEVICE_NOT_RUNNING, "Off."))
    assert not runner.streams


async def collect_messages(runner, log, *lines):
    runner.emit_lines(*lines, format_line(10, "end"))
    await harness.wait_until_async(
        lambda: log.get_lines_after() and log.get_lines_after(log.last_sequence - 1)[0].message == "end"
    )
    return [line.message for line in log.get_lines_after()[:-1]]


async def test_only_lines_of_app_processes_are_kept(runner, logs):
    assert await collect_messages(
        runner,
        await logs.start(APP),
        format_line(10, "main: a"),
        format_line(20, "another app"),
        format_line(1, f"Start proc 11:{APP}:sync/u0a1 for service", "ActivityManager"),
        format_line(1, f"Start proc 21:{APP}.dev/u0a2 for activity", "ActivityManager"),
        format_line(11, "its service"),
        format_line(21, "a namesake"),
        format_line(1, "Start proc 11:com.other/u0a3 for activity", "ActivityManager"),
        format_line(11, "a pid used again"),
        format_line(1, f"ANR in {APP} ({APP}/.Main)", "ActivityManager"),
        format_line(12, "FATAL EXCEPTION: main", "AndroidRuntime"),
        format_line(12, f"Process: {APP}, PID: 12", "AndroidRuntime"),
    ) == ["main: a", "its service", f"ANR in {APP} ({APP}/.Main)", "FATAL EXCEPTION: main", f"Process: {APP}, PID: 12"]


async def test_no_collector_starts_after_device_stops(runner, logs):
    await logs.close(cause := SimmuxError(Reason.REASON_DEVICE_NOT_RUNNING, "Off."))
    assert await harness.expect_error(logs.start(APP)) is cause
    assert not runner.streams


async def test_readers_share_one_collector_until_last_unsubscribes(runner, logs):
    log = await logs.start(APP)
    async with logs.watch_log(APP) as watched:
        assert watched is log and len(runner.streams) == 1
        await logs.stop(APP)
        assert await collect_messages(runner, log, format_line(10, "kept")) == ["kept"]
    assert not runner.streams and not log.is_collecting and len(logs.get(APP).get_lines_after()) == 2


async def test_exited_log_command_is_restarted(runner, logs):
    log = await logs.start(APP)
    runner.emit_lines(format_line(10, "before"), None)
    await log.changed.wait_until(lambda: log.problem)
    await harness.wait_until_async(lambda: not log.problem)
    assert await collect_messages(runner, log, format_line(10, "after")) == ["before", "after"]


async def test_buffer_keeps_newest_lines_within_limits(runner, logs):
    log = await logs.start(APP)
    kept = await collect_messages(runner, log, *(format_line(10, number) for number in range(limits.MAX_LINES + 50)))
    assert (len(kept), kept[0]) == (limits.MAX_LINES - 1, "51")
    runner.emit_lines(*[format_line(10, "x" * 20_000)] * 600)
    await harness.wait_until_async(lambda: log.last_sequence == limits.MAX_LINES + 651)
    assert {len(line.message) for line in log.get_lines_after()} == {limits.MAX_LINE_CHARACTERS}
    assert len(log.get_lines_after()) == limits.MAX_BUFFERED_CHARACTERS // limits.MAX_LINE_CHARACTERS


async def test_collector_count_is_limited(logs):
    for number in range(limits.MAX_APPS):
        await logs.start(f"app{number}")
    with expect_error("LIMIT_EXCEEDED"):
        await logs.start(APP)
    await logs.stop("app3")
    assert (await logs.start(APP)).is_collecting


async def test_collector_start_failure_is_raised(runner, logs):
    def raise_missing_adb(argv):
        raise SimmuxError(Reason.REASON_SETUP_NEEDED, "No adb.")

    runner.stream_lines = raise_missing_adb
    with expect_error("SETUP_NEEDED"):
        await logs.start(APP)
    assert not logs.get(APP).is_collecting
