import signal
import subprocess
import sys
from types import SimpleNamespace

import psutil
import pytest

from simmux.errors import SimmuxError
from simmux.v1.errors_pb2 import Reason
from simmux_daemon.core import process, reaper
from tests.harness import wait_until


async def test_run_passes_stdin_and_returns_output_and_exit_code():
    result = await process.run(["sh", "-c", "cat; echo oops >&2; exit 3"], stdin=b"x" * 1_000_000)
    assert (result.exit_code, len(result.stdout), result.error_text) == (3, 1_000_000, "oops\n")


async def test_run_errors_have_expected_reason_and_omit_argv():
    for argv, timeout, reason in [
        (["no-such-tool", "typed-secret"], 20, Reason.REASON_SETUP_NEEDED),
        (["sh", "-c", "sleep 60", "typed-secret"], 0.05, Reason.REASON_TIMED_OUT),
        (["yes", "typed-secret"], 60, Reason.REASON_LIMIT_EXCEEDED),
    ]:
        with pytest.raises(SimmuxError) as failure:
            await process.run(argv, timeout=timeout)
        assert failure.value.reason == reason and "typed-secret" not in str(failure.value)


async def test_follow_output_drops_overlong_line():
    script = f"print('a'); print('b' * {3 * process.MAX_LINE_BYTES}); print('c', end='')"
    async with process.follow_output([sys.executable, "-S", "-c", script]) as lines:
        assert [line async for line in lines] == [b"a", b"c"]


def test_descendants_that_ignore_sigterm_exit_after_parent_is_killed():
    script = """
import asyncio
from simmux_daemon.core import process
async def main():
    child = await process.start(["sh", "-c", "trap '' TERM; sleep 300 & echo ready; wait"], stdout=process.PIPE)
    print((await child.stdout.readline()).decode(), flush=True)
    await child.wait()
asyncio.run(main())
"""
    with subprocess.Popen([sys.executable, "-c", script], stdout=subprocess.PIPE) as parent:
        parent.stdout.readline()
        descendants = psutil.Process(parent.pid).children(recursive=True)
        parent.kill()
    assert len(descendants) == 3
    wait_until(lambda: not psutil.wait_procs(descendants, timeout=0)[1] or all(map(_is_zombie, descendants)))


def _is_zombie(descendant):
    try:
        return descendant.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_reaper_on_windows_never_sends_signal_zero(monkeypatch):
    signals = []
    monkeypatch.setattr(reaper, "os", SimpleNamespace(name="nt", kill=lambda *call: signals.append(call)))
    monkeypatch.setattr(reaper, "sys", SimpleNamespace(stdin=["+11\n", "+12\n", "-11\n"]))
    reaper.main()
    assert signals == [(12, signal.SIGTERM), (12, reaper.SIGKILL)]
