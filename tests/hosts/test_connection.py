"""Commands, file copies and port forwarding behave the same locally and over SSH."""

import asyncio
import os
import stat
from pathlib import Path

from simmux_daemon.core.errors import Reason
from simmux_daemon.hosts.machine import executor
from simmux_daemon.hosts.machine.connection import connect
from simmux_daemon.hosts.machine.settings import MachineSettings
from simmux_daemon.hosts.sdk.discovery import LINE_MARKER
from simmux_daemon.hosts.sdk.local_runner import LocalRunner
from tests.harness import expect_error, wait_until_async

SETTINGS = MachineSettings()
EDGE_CASE_ARGUMENTS = [
    "app://x?a=1&b='2'\"3\"",
    "$(touch pwned)`id`",
    "",
    "two\nlines",
    "日本語 😀",
    "*",
    "-n",
    "\\",
    LINE_MARKER,
]


async def test_arguments_stdin_and_output_pass_unchanged(machine):
    payload = os.urandom(3 << 20) + LINE_MARKER.encode() + b"\n"
    async with connect(machine, SETTINGS) as connection:
        echoed = await connection.run(["printf", "%s\\0", *EDGE_CASE_ARGUMENTS])
        assert echoed.text.split("\0")[:-1] == EDGE_CASE_ARGUMENTS
        assert (await connection.run(["cat"], stdin=payload)).stdout == payload

        # ssh also exits with 255 on its own errors.
        failed = await connection.run(["sh", "-c", "echo out; echo err >&2; exit 255"])
        assert (failed.exit_code, failed.stdout, failed.stderr) == (255, b"out\n", b"err\n")

        # sshd allows ten sessions on a connection.
        results = await asyncio.gather(*(connection.run(["sh", "-c", f"sleep 0.1; echo {n}"]) for n in range(30)))
        assert [int(result.text) for result in results] == list(range(30))


async def test_failing_command_is_killed_and_connection_survives(machine, workstation_without_sdks, monkeypatch):
    monkeypatch.setattr(executor, "MAX_OUTPUT_BYTES", 2**20)
    async with connect(machine, SETTINGS) as connection:
        assert (await expect_error(connection.run(["no-such-tool"]))).reason == Reason.REASON_SETUP_NEEDED
        async with connection.stream_lines(["no-such-tool"]) as lines:
            assert (await expect_error(anext(lines))).reason == Reason.REASON_SETUP_NEEDED
        assert (await expect_error(connection.run(["echo", "a\0b"]))).reason == Reason.REASON_INVALID_ARGUMENT
        assert (await expect_error(connection.run(["echo", "x" * (4 << 20)]))).reason == Reason.REASON_ACTION_FAILED
        assert (await expect_error(connection.run(["yes"], timeout=60))).reason == Reason.REASON_LIMIT_EXCEEDED

        timeout_error = await expect_error(connection.run(["sleep", "987"], timeout=0.1))
        assert timeout_error.reason == Reason.REASON_TIMED_OUT
        assert "987" not in str(timeout_error)
        await wait_until_async(
            lambda: (
                not workstation_without_sdks.list_processes("sleep 987")
                and not workstation_without_sdks.list_processes("yes")
            )
        )
        assert (await connection.run(["echo", "fine"])).text == "fine\n"


async def test_closing_line_stream_kills_command_and_its_children(machine, workstation_without_sdks):
    script = "sleep 986 & echo one; head -c 3000000 /dev/zero; printf '\\ntwo\\r\\n'; exec yes"
    async with connect(machine, SETTINGS) as connection:
        async with connection.stream_lines(["sh", "-c", script]) as lines:
            assert [await anext(lines) for _ in range(3)] == [b"one", b"two", b"y"]
            # Unread output does not block other commands.
            assert (await connection.run(["echo", "fine"])).text == "fine\n"
        await wait_until_async(
            lambda: (
                not workstation_without_sdks.list_processes("sleep 986")
                and not workstation_without_sdks.list_temporary_directories()
            )
        )

        async with connection.stream_lines(["printf", "a\\nb"]) as lines:
            assert [line async for line in lines] == [b"a", b"b"]


async def test_staged_bundle_keeps_modes_and_links(machine, workstation_without_sdks, tmp_path):
    bundle = tmp_path / "-My $App's.app"
    bundle.mkdir()
    (bundle / "binary").write_bytes(b"\xcf\xfa" * 100_000)
    (bundle / "binary").chmod(0o755)
    (bundle / "link").symlink_to("binary")
    async with connect(machine, SETTINGS) as connection:
        async with connection.stage_file(bundle) as staged:
            staged_path = Path(staged)
            assert staged_path.name == bundle.name
            assert (staged_path / "binary").read_bytes() == b"\xcf\xfa" * 100_000
            assert stat.S_IMODE((staged_path / "binary").stat().st_mode) == 0o755
            assert (staged_path / "link").readlink() == Path("binary")
        assert bundle.exists()
        assert not workstation_without_sdks.list_temporary_directories()


async def test_second_port_forward_keeps_first_open(machine):
    async def echo_lines(reader, writer):
        async for line in reader:
            writer.write(line)
        writer.close()

    async def is_echoed(reader, writer):
        writer.write(b"hello\n")
        return await reader.readline() == b"hello\n"

    async with (
        await asyncio.start_server(echo_lines, "127.0.0.1", 0) as listener,
        connect(machine, SETTINGS) as connection,
    ):
        port = listener.sockets[0].getsockname()[1]
        async with connection.forward_port(port) as first_port:
            first = await asyncio.open_connection("127.0.0.1", first_port)
            async with connection.forward_port(port) as second_port:
                second = await asyncio.open_connection("127.0.0.1", second_port)
                assert await is_echoed(*second)
                second[1].close()
            assert await is_echoed(*first)
            first[1].close()


async def test_killed_executor_fails_and_kills_its_commands(machine, workstation_without_sdks):
    async with (
        connect(machine, SETTINGS) as connection,
        connection.stream_lines(["sh", "-c", "echo up; sleep 985"]) as lines,
    ):
        await anext(lines)
        workstation_without_sdks.list_processes("simmux executor")[0].kill()
        assert (await expect_error(anext(lines))).reason == Reason.REASON_HOST_UNAVAILABLE
        assert (await expect_error(connection.raise_when_lost())).reason == Reason.REASON_HOST_UNAVAILABLE
        assert (await expect_error(connection.run(["true"]))).reason == Reason.REASON_HOST_UNAVAILABLE
        await wait_until_async(
            lambda: (
                not workstation_without_sdks.list_processes()
                and not workstation_without_sdks.list_temporary_directories()
            )
        )


async def test_local_runner_finds_android_sdk(workstation_without_sdks, use_workstation):
    use_workstation(workstation_without_sdks)
    adb = workstation_without_sdks.home / "Library/Android/sdk/platform-tools/adb"
    adb.parent.mkdir(parents=True)
    adb.write_text('#!/bin/sh\necho "$ANDROID_HOME"')
    adb.chmod(0o755)
    assert (await LocalRunner().run(["adb"])).text == f"{adb.parents[1]}\n"
