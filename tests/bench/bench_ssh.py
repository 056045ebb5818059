"""An action on an SSH host, from the client's call to its reply, against plain `ssh` running the one command alone."""

import shlex
import statistics
import subprocess
import time

from simmux.v1.action_pb2 import Location, SetLocationRequest
from tests.bench.report import Row, get_run_count
from tests.fakes.demo_hub import IPHONE, PIXEL
from tests.fakes.workstation import create_workstation, start_sshd
from tests.harness import Daemon, wait_until
from tests.hosts.harness import format_host_table, set_up_host

COMMANDS = {
    IPHONE: ("simctl", ".local/bin/xcrun", f"simctl location {IPHONE} set 52.5,13.4"),
    PIXEL: ("adb", "Android/Sdk/platform-tools/adb", "-s emulator-5554 emu geo fix 13.4 52.5"),
}


def measure_ms(operation):
    started_at = time.perf_counter()
    operation()
    return (time.perf_counter() - started_at) * 1000


def compare_with_ssh(client, server, device, socket):
    name, tool, arguments = COMMANDS[device]
    command = f"{shlex.quote(str(server.workstation.home / tool))} {arguments}"
    request = SetLocationRequest(device=device, location=Location(latitude=52.5, longitude=13.4))

    def run_ssh(*options):
        argv = ["ssh", "-F", server.config, *options, "station", command]
        subprocess.run(argv, check=True, stdin=subprocess.DEVNULL, capture_output=True)

    def run_without_ssh():
        subprocess.run(shlex.split(command), check=True, capture_output=True, env=server.workstation.environment)

    operations = (
        lambda: client.action_service.SetLocation(request),
        run_ssh,
        lambda: run_ssh("-S", socket),
        run_without_ssh,
    )
    samples = [[measure_ms(operation) for operation in operations] for _ in range(1 + 3 * get_run_count())]
    simmux, fresh, shared, tool = (statistics.median(column) for column in zip(*samples[1:], strict=True))
    return [
        Row(f"One {name} action over SSH, against a fresh ssh", simmux, "ms", fresh, max_ratio=0.25),
        Row(f"One {name} action over SSH, against ssh with ControlMaster", simmux, "ms", shared),
        Row(f"One {name} action over SSH, against the fake tool with no ssh", simmux, "ms", tool),
    ]


def run():
    with (
        create_workstation() as workstation,
        start_sshd(workstation, quick_handshake=False) as server,
        Daemon(workstation.directory / "daemon", format_host_table("mac", "ssh", **server.settings)) as daemon,
        daemon.create_client() as client,
    ):
        set_up_host(daemon, "mac")
        socket = workstation.directory / "master"
        with subprocess.Popen(["ssh", "-F", server.config, "-N", "-M", "-S", socket, "station"]) as master:
            try:
                wait_until(socket.exists)
                rows = [row for device in COMMANDS for row in compare_with_ssh(client, server, device, socket)]
            finally:
                master.kill()

        client.screenshot(PIXEL)
        daemon.kill()
        exit_seconds = measure_ms(lambda: wait_until(lambda: not workstation.list_processes())) / 1000
    return [
        *rows,
        Row("From the daemon's kill -9 to the end of the hub", exit_seconds, "s", maximum=5),
    ]
