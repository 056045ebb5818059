"""Failures between the daemon and a shell on a real sshd."""

import asyncio
import shutil
import tempfile

import pytest
from pydantic import ValidationError

from simmux_daemon.core.errors import Reason, SimmuxError
from simmux_daemon.hosts.machine import ssh
from simmux_daemon.hosts.machine.connection import connect
from tests.fakes.workstation import start_sshd
from tests.harness import wait_until_async


def connect_to(server, **overrides):
    settings = ssh.Settings(**{**server.settings, **overrides})
    return connect(ssh.SshMachine(settings), settings)


async def expect_connect_error(server, **overrides):
    with pytest.raises(SimmuxError) as caught:
        async with connect_to(server, **overrides):
            pass
    return caught.value


async def test_startup_file_output_and_user_options_are_tolerated(server, workstation_without_sdks):
    noise = "touch ~/read; echo 'Welcome! {\"id\":'; printf '\\377\\033]0;title\\007 no newline'; echo warning >&2"
    for name in (".bashrc", ".zshenv"):
        (workstation_without_sdks.home / name).write_text(noise)
    with server.config.open("a") as config:
        config.write("RequestTTY force\nRemoteCommand tmux attach\nControlMaster auto\nControlPersist 10m\n")
        config.write(
            f"ControlPath {server.directory}/own\nLocalForward 127.0.0.1:{server.port} 127.0.0.1:{server.port}\n"
        )
        config.write("ExitOnForwardFailure yes\n")
    async with connect_to(server) as connection:
        assert (await connection.run(["echo", "clean"])).stdout == b"clean\n"
        async with connection.stage_file(workstation_without_sdks.hub_tarball) as staged:
            assert (await connection.run(["cat", staged])).stdout == workstation_without_sdks.hub_tarball.read_bytes()
        assert (server.directory / "sshd.log").read_text().count("Accepted publickey") == 1
    if not (workstation_without_sdks.home / "read").exists():
        pytest.skip("this user's login shell reads no start-up file")


@pytest.mark.parametrize("shell", ["zsh", "fish"])
async def test_macos_login_shells_and_long_tmpdir_are_tolerated(workstation_without_sdks, shell, tmp_path, monkeypatch):
    path = shutil.which(shell) or pytest.skip(f"needs {shell}")
    (long_directory := tmp_path / ("long" * 30)).mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(long_directory))
    (workstation_without_sdks.home / ".zshenv").write_text("echo Welcome")
    with start_sshd(workstation_without_sdks, f'ForceCommand exec {path} -c "$SSH_ORIGINAL_COMMAND"') as server:
        async with (
            connect_to(server) as connection,
            connection.stage_file(workstation_without_sdks.hub_tarball) as staged,
        ):
            assert (await connection.run(["cat", staged])).stdout == workstation_without_sdks.hub_tarball.read_bytes()


async def test_unknown_or_changed_host_key_is_rejected(server):
    server.known_hosts.write_text("")
    unknown = await expect_connect_error(server)
    assert unknown.reason == Reason.REASON_HOST_REFUSED
    assert "host key of station is not known" in unknown.message
    assert f"`ssh -F {server.config} station` once" in unknown.remedy
    assert server.known_hosts.read_text() == ""

    server.known_hosts.write_text(f"[127.0.0.1]:{server.port} {server.read_public_key('user_key')}")
    assert "host key of station has changed" in (await expect_connect_error(server)).message


async def test_login_failures_have_specific_remedies(server, workstation_without_sdks):
    for name in (".bashrc", ".zshenv"):
        (workstation_without_sdks.home / name).write_text("echo 'not today' >&2; exit 3")
    exited = await expect_connect_error(server)
    assert "not today" in exited.message
    assert "echo hello" in exited.remedy

    (server.directory / "user_key.pub").write_text(server.read_public_key("host_key"))
    denied = await expect_connect_error(server)
    assert denied.reason == Reason.REASON_HOST_REFUSED
    assert "ssh-copy-id" in denied.remedy

    server.process.kill()
    server.process.wait()
    closed = await expect_connect_error(server)
    assert closed.reason == Reason.REASON_HOST_UNAVAILABLE
    assert "Remote Login" in closed.remedy


async def test_machine_stops_processes_after_owner_timeout(server, workstation_without_sdks):
    async with (
        connect_to(server, owner_timeout=2) as connection,
        connection.stream_lines(["sh", "-c", "echo up; sleep 983"]) as lines,
    ):
        await anext(lines)
        # No socket closes, so to the machine this looks like a network outage.
        for session in server.list_sessions():
            session.suspend()
        await wait_until_async(
            lambda: (
                not workstation_without_sdks.list_processes()
                and not workstation_without_sdks.list_temporary_directories()
            )
        )
        for session in server.list_sessions():
            session.resume()
        with pytest.raises(SimmuxError, match="connection to station was lost"):
            await connection.raise_when_lost()


@pytest.mark.parametrize("target", ["-V", "me@mini -p 22", "ssh me@mini", "", "me@mini\0"])
def test_target_must_be_one_destination(target):
    with pytest.raises(ValidationError):
        ssh.Settings(target=target)


async def test_target_may_include_port(server):
    server.config.write_text(server.config.read_text().replace(f"Port {server.port}\n", ""))
    async with connect_to(server, target=f" station:{server.port} ") as connection:
        assert connection.toolchain.home == f"{server.workstation.home}/.simmux"


async def test_unusable_key_file_is_named_in_error(server):
    key = server.directory / "user_key"
    server.config.write_text(server.config.read_text().replace(str(key), "none"))
    key.chmod(0o644)
    assert "chmod 600" in (await expect_connect_error(server, identity_file=key)).remedy
    key.unlink()
    assert f"{key} cannot be read" in (await expect_connect_error(server, identity_file=key)).message


@pytest.mark.parametrize("cause", ["timeout", "disconnect"])
async def test_hung_xcrun_and_its_children_are_killed(server, workstation_without_sdks, cause):
    (xcrun := workstation_without_sdks.home / ".local/bin/xcrun").parent.mkdir(parents=True)
    # Like Xcode's simctl, a script that waits for a child.
    xcrun.write_text("#!/bin/sh\nsleep 983\nexit 1\n")
    xcrun.chmod(0o755)
    async with connect_to(server) as connection:
        listing = asyncio.create_task(connection.run(["xcrun"], timeout=1 if cause == "timeout" else 600))
        await wait_until_async(lambda: workstation_without_sdks.list_processes("sleep 983") or listing.done())
        if cause == "timeout":
            with pytest.raises(SimmuxError, match="took longer"):
                await listing
            await wait_until_async(lambda: not workstation_without_sdks.list_processes("sleep 983"))
    await asyncio.gather(listing, return_exceptions=True)
    await wait_until_async(lambda: not workstation_without_sdks.list_processes())
