"""The daemon as a process: startup, startup errors and shutdown."""

import json
import plistlib
import subprocess
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from simmux.errors import SimmuxError
from simmux.v1 import device_pb2
from simmux.v1.errors_pb2 import Reason
from tests.harness import FREE_PORTS, SIMMUX, Daemon, build_environment, build_port_flags, require_tool, wait_until

FREE_PORTS_CONFIG = '[daemon]\nlisten = ":0"\nweb = ":0"\n[hosts.none]\nkind = "hub"\nurl = "http://127.0.0.1:1"\n'


def run_simmux(home, *argv, **env):
    environment = build_environment(home, **env)
    return subprocess.run([*SIMMUX, *argv], env=environment, capture_output=True, text=True, timeout=120)


def test_discovery_file_is_private_and_panel_link_is_printed(demo):
    discovery_file = demo.home / "daemon.json"
    assert {"pid", "address", "web_url", "token"} <= json.loads(discovery_file.read_text()).keys()
    assert (discovery_file.stat().st_mode & 0o777, demo.home.stat().st_mode & 0o777) == (0o600, 0o700)
    assert f"{demo.web_url}/#ticket=" in demo.read_log() and demo.token not in demo.read_log()


def test_second_daemon_on_same_home_or_port_fails(demo, tmp_path):
    same_home = run_simmux(demo.home, "serve", *FREE_PORTS)
    assert same_home.returncode and f"already runs in {demo.home} (pid {demo.pid})" in same_home.stderr
    for flag, address in (("--listen", demo.address), ("--web", demo.web_url.removeprefix("http://"))):
        same_port = run_simmux(tmp_path, "serve", *build_port_flags(**{flag.removeprefix("--"): address}))
        assert same_port.returncode == 2 and f"Cannot listen on {address}" in same_port.stderr
        assert flag in same_port.stderr
    assert demo.run_cli("devices").returncode == 0


def test_interrupt_during_import_exits_without_output(demo, tmp_path):
    (tmp_path / "tomlkit.py").write_text("raise KeyboardInterrupt")
    result = demo.run_cli("serve", *FREE_PORTS, env={"PYTHONPATH": str(tmp_path)})
    assert (result.returncode, result.stderr) == (0, "")


def test_commands_start_one_daemon_and_replace_a_killed_one(tmp_path):
    (tmp_path / "config.toml").write_text(FREE_PORTS_CONFIG)

    def get_daemon_process():
        return psutil.Process(json.loads((tmp_path / "daemon.json").read_text())["pid"])

    try:
        with ThreadPoolExecutor() as pool:
            assert [result.returncode for result in pool.map(lambda _: run_simmux(tmp_path, "devices"), range(3))] == [
                0
            ] * 3
        assert (tmp_path / "daemon.log").read_text().count("started") == 1
        assert "#ticket" not in (tmp_path / "daemon.out").read_text()
        first = get_daemon_process()
        first.kill()
        wait_until(lambda: "No daemon" in run_simmux(tmp_path, "status").stderr)
        assert run_simmux(tmp_path, "devices").returncode == 0 and get_daemon_process().pid != first.pid
    finally:
        stopped = run_simmux(tmp_path, "stop")
    assert stopped.stdout == "Stopped.\n" and not (tmp_path / "daemon.json").exists()
    assert run_simmux(tmp_path, "stop").stdout == "No daemon is running.\n"


def test_sigterm_ends_streams_and_children_and_exits_cleanly(tmp_path):
    with Daemon(tmp_path, args=["--demo"]) as daemon, daemon.create_client() as client:
        wait_until(client.devices)
        children = psutil.Process(daemon.pid).children(recursive=True)
        with client.stream(client.device_service.WatchDevices(device_pb2.WatchDevicesRequest())) as listings:
            next(listings)
            daemon.stop()
            with pytest.raises(SimmuxError, match="The daemon is stopping") as caught:
                list(listings)
    assert caught.value.reason == Reason.REASON_DAEMON_UNAVAILABLE
    assert daemon.process.returncode == 0 and "Traceback" not in daemon.read_log()
    assert children
    wait_until(lambda: not any(child.is_running() and child.status() != psutil.STATUS_ZOMBIE for child in children))


def test_grpcurl_uses_reflection_only_with_a_token(demo):
    def run_grpcurl(*argv, token=demo.token):
        command = [require_tool("grpcurl"), "-plaintext", "-H", f"authorization: Bearer {token}", *argv]
        return subprocess.run(command, capture_output=True, text=True, timeout=60)

    with demo.create_client() as client:
        wait_until(client.devices)
    assert {"simmux.v1.ScreenService", "grpc.health.v1.Health"} <= set(run_grpcurl(demo.address, "list").stdout.split())
    assert "iPhone Demo" in run_grpcurl(demo.address, "simmux.v1.DeviceService/ListDevices").stdout
    assert "SERVING" in run_grpcurl(demo.address, "grpc.health.v1.Health/Check").stdout
    rejected = run_grpcurl("-d", '{"device": "nope"}', demo.address, "simmux.v1.DeviceService/ShutdownDevice")
    assert "REASON_DEVICE_NOT_FOUND" in rejected.stderr
    assert "Unauthenticated" in run_grpcurl(demo.address, "list", token="wrong").stderr


@pytest.mark.parametrize(
    ("manager", "tool", "unit_path", "load", "unload"),
    [
        ("systemd", "systemctl", ".config/systemd/user/simmux.service", "enable --now", "disable --now"),
        ("launchd", "launchctl", "Library/LaunchAgents/dev.simmux.daemon.plist", "bootstrap gui/", "bootout gui/"),
    ],
)
def test_service_is_installed_and_uninstalled(tmp_path, manager, tool, unit_path, load, unload):
    (tmp_path / tool).write_text(f'#!/bin/sh\necho "$@" >> "{tmp_path}/calls"\n')
    (tmp_path / tool).chmod(0o755)
    home = tmp_path / '100% "odd" home'
    env = {"HOME": str(tmp_path), "PATH": str(tmp_path), "XDG_CONFIG_HOME": "", "EXPO_TOKEN": "canary"}
    assert run_simmux(home, "service", "install", "--manager", manager, **env).returncode == 0
    unit = (tmp_path / unit_path).read_text()
    assert "canary" not in unit and load in (tmp_path / "calls").read_text()
    if manager == "launchd":
        assert plistlib.loads(unit.encode())["EnvironmentVariables"]["SIMMUX_HOME"] == str(home)
    else:
        assert f'Environment="SIMMUX_HOME={tmp_path}/100%% \\"odd\\" home"' in unit
    assert run_simmux(home, "service", "uninstall", "--manager", manager, **env).returncode == 0
    assert not (tmp_path / unit_path).exists() and unload in (tmp_path / "calls").read_text()
