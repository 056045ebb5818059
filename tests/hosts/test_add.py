"""`simmux host add` for the kinds that install nothing. SSH is in test_machine_host.py, and peers in test_peer.py."""

import asyncio
import json
import tomllib

import pytest

from simmux.v1.device_pb2 import ListDevicesRequest
from simmux.v1.host_pb2 import AddHostRequest
from tests.fakes import eas, simlock
from tests.fakes.demo_hub import start_demo_hub
from tests.fakes.system_path import get_system_path
from tests.harness import Daemon, wait_until
from tests.hosts.harness import start_daemon_without_devices
from tests.upstream.scripted_servers import SECRET, UDID, ScriptedServeEmu, ScriptedServeSim


@pytest.fixture(scope="module")
def daemon(tmp_path_factory):
    home = tmp_path_factory.mktemp("add")
    # With this PATH and HOME, the daemon finds no real SDK or credential.
    with start_daemon_without_devices(home, env={"HOME": str(home), "PATH": get_system_path()}) as daemon:
        yield daemon


def add_host_by_cli(daemon, name, *flags, token):
    """Return the host's saved table, and the names of its devices."""
    result = daemon.run_cli("host", "add", name, *flags, "--token-stdin", input=f"{token}\n")
    assert f"{name} is ready" in result.stdout, result.stderr
    assert token not in result.stdout + result.stderr + daemon.read_log()
    with daemon.create_client() as client:
        devices = {device.name for device in client.devices() if device.host == name}
    saved = tomllib.loads((daemon.home / "config.toml").read_text())["hosts"][name]
    assert saved.pop("token") == token
    return saved, devices


def test_adding_host_clears_implicit_local_sdk_problem(tmp_path):
    with (
        Daemon(tmp_path, env={"HOME": str(tmp_path), "PATH": get_system_path()}) as daemon,
        daemon.create_client() as client,
    ):

        def list_problem_hosts():
            return [problem.host for problem in client.device_service.ListDevices(ListDevicesRequest()).problems]

        wait_until(lambda: list_problem_hosts() == ["local"])
        client.host_service.AddHost(AddHostRequest(name="phones", kind="demo"))
        assert list_problem_hosts() == []
        assert list(tomllib.loads((daemon.home / "config.toml").read_text())["hosts"]) == ["phones"]


def test_hub_is_added(daemon):
    with start_demo_hub("--phones", "pixel", "--max-dimension", "480") as hub:
        saved, devices = add_host_by_cli(daemon, "hub", "--hub", hub.url, token=hub.token)
    assert (saved, devices) == ({"kind": "hub", "url": hub.url}, {"hub/Pixel_Demo"})


@pytest.mark.parametrize(
    ("kind", "server", "id"), [("serve-sim", ScriptedServeSim, UDID), ("serve-emu", ScriptedServeEmu, "sdk_gphone")]
)
async def test_standalone_server_is_added(daemon, kind, server, id):
    async with server() as running:
        saved, devices = await asyncio.to_thread(add_host_by_cli, daemon, kind, f"--{kind}", running.url, token=SECRET)
    assert (saved, devices) == ({"kind": kind, "url": running.url}, {f"{kind}/{id}"})


def test_eas_is_added_by_project_id_or_directory(daemon, tmp_path):
    (tmp_path / "app.json").write_text(json.dumps({"expo": {"extra": {"eas": {"projectId": eas.PROJECT}}}}))
    with eas.start_fake_expo() as expo:
        api_flags = ("--set", f"api_url={expo.url}")
        saved, devices = add_host_by_cli(
            daemon, "eas", "--eas", eas.PROJECT, *api_flags, "--set", "max-sessions=1", token=eas.TOKEN
        )
        assert saved == {"kind": "eas", "project_id": eas.PROJECT, "api_url": expo.url, "max_sessions": 1}
        assert devices == {"eas/ios", "eas/android"}
        saved, _ = add_host_by_cli(daemon, "app", "--eas", tmp_path, *api_flags, token=eas.TOKEN)
        assert saved["project_dir"] == str(tmp_path.resolve())


def test_simlock_is_added(daemon):
    with simlock.start_fake_simlock() as pool:
        saved, devices = add_host_by_cli(
            daemon, "pool", "--simlock", pool.url, "--set", "ios_version=26.0", token=simlock.TOKEN
        )
    assert saved == {"kind": "simlock", "url": pool.url, "ios_version": "26.0"}
    assert devices == {"pool/ios", "pool/android"}


@pytest.mark.parametrize(
    ("flags", "expected_text"),
    [
        (["--hub", "127.0.0.1:1"], "must begin with http"),
        (["--local", "--token-stdin"], "no token"),
        (["--ssh", "127.0.0.1:1", "-i", "~.ssh/id"], "identity_file is invalid"),
        (["--eas", "~code/app"], "~code/app is not a directory"),
    ],
)
def test_invalid_settings_are_not_saved(daemon, flags, expected_text):
    result = daemon.run_cli("host", "add", "wrong", *flags, input="")
    assert result.returncode == 1
    assert expected_text in result.stderr
    assert "wrong" not in (daemon.home / "config.toml").read_text()
