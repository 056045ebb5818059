"""Loads one daemon with viewers, input and faults, and fails if it leaks resources after warm-up."""

import argparse
import asyncio
import os
import random
import signal
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path
from typing import NamedTuple

import psutil

from simmux.v1.daemon_pb2 import GetDaemonRequest
from simmux.v1.screen_pb2 import ListFeedsRequest
from tests.faults.environment import OWN_HOST, get_own_phone, list_logged_errors, start_fault_environment
from tests.harness import wait_until
from tests.soak.load import Load

CONNECTIONS_PER_MINUTE, FAULTS_PER_MINUTE = 500, 5
WARM_UP_SHARE = 0.1
MAX_MEMORY_GROWTH = 0.10
# An idle input socket is closed after 60 to 90 s, and a connection without calls after about 120 s.
IDLE_SECONDS = 180


class Resources(NamedTuple):
    memory_mib: float
    tasks: int
    threads: int
    descriptors: int
    children: int


def measure_resources(daemon, client):
    daemon_info, process = client.daemon_service.GetDaemon(GetDaemonRequest()), psutil.Process(daemon.pid)
    counts = daemon_info.task_count, process.num_threads(), process.num_fds(), len(process.children(recursive=True))
    return Resources(round(daemon_info.memory_bytes / 2**20, 1), *counts)


def list_resources(daemon):
    """List the tasks, threads and sockets, so that a leak can be traced. Only Linux names threads."""

    def read_task_listings():
        return [line.split()[1:] for line in daemon.read_log().splitlines() if line.startswith("tasks:")]

    earlier = len(read_task_listings())
    daemon.process.send_signal(signal.SIGUSR2)
    tasks = wait_until(lambda: read_task_listings()[earlier:])[0]
    threads = [file.read_text().strip() for file in Path(f"/proc/{daemon.pid}/task").glob("*/comm")]
    sockets = [
        f"{connection.type.name} {connection.status} to {connection.raddr and connection.raddr.port}"
        for connection in psutil.Process(daemon.pid).net_connections()
    ]
    return Counter([*tasks, *threads, *sockets])


def measure_idle_minimum(daemon, seconds, is_enough=lambda resources: False):
    """Return the minimum of each resource during `seconds`, since polls and pings cause transient peaks."""
    deadline = time.monotonic() + seconds
    with daemon.create_client() as client:
        minimum = measure_resources(daemon, client)
        while time.monotonic() < deadline and not is_enough(minimum):
            time.sleep(0.25)
            minimum = Resources(*map(min, minimum, measure_resources(daemon, client), strict=True))
    return minimum


def wait_for_initial_counts(daemon, start):
    counts = ("tasks", "threads", "descriptors")
    return measure_idle_minimum(
        daemon, IDLE_SECONDS, lambda now: all(getattr(now, name) <= getattr(start, name) for name in counts)
    )


def count_pressed_inputs(environment):
    own = get_own_phone(environment.daemon)
    with environment.daemon.create_client() as client:
        feeds = client.screen_service.ListFeeds(ListFeedsRequest()).feeds
    return sum(phone.count_pressed() for phone in [*environment.phones, own]) + sum(feed.held_inputs for feed in feeds)


async def report_progress(daemon):
    started_at, process = time.monotonic(), psutil.Process(daemon.pid)
    while True:
        await asyncio.sleep(60)
        figures = f"{process.memory_info().rss / 2**20:.1f} MiB, {process.num_threads()} threads"
        print(
            f"  minute {(time.monotonic() - started_at) / 60:.0f}: {figures}, {process.num_fds()} descriptors",
            flush=True,
        )


async def run_soak(environment, minutes, seed):
    daemon, rng = environment.daemon, random.Random(seed)
    get_own_phone(daemon)
    for phone in environment.phones:
        phone.hub.reset(phone.id, "list")
    start, initial_resources = measure_idle_minimum(daemon, 4), list_resources(daemon)
    progress = asyncio.create_task(report_progress(daemon))

    # Inject every kind of fault once, so that all lazy imports and pools are initialized.
    warm_up, warm_minutes = Load(environment, rng), max(0.5, minutes * WARM_UP_SHARE)
    await warm_up.run(60 * warm_minutes, round(warm_minutes * CONNECTIONS_PER_MINUTE), len(warm_up.faults))
    warm = await asyncio.to_thread(wait_for_initial_counts, daemon, start)

    load, connection_count, faults = (
        Load(environment, rng),
        round(minutes * CONNECTIONS_PER_MINUTE),
        round(minutes * FAULTS_PER_MINUTE),
    )
    await load.run(60 * minutes, connection_count, max(1, faults))
    # Count these first, since closing an idle input socket releases its pressed input.
    await asyncio.sleep(5)
    pressed_count = count_pressed_inputs(environment)
    end = await asyncio.to_thread(wait_for_initial_counts, daemon, start)
    progress.cancel()

    print(f"\n{minutes:g} minutes after {warm_minutes:g} of warm-up, seed {seed}")
    print(f"viewer connections: {load.connections.total()}", dict(load.connections))
    print(*(f"{name}: {count}" for name, count in load.counts.items()), sep="\n")
    print("calls rejected, by cause:", dict(load.errors))
    print(f"\n{'idle':<12}{'start':>8}{'warm':>8}{'end':>8}")
    for row in zip(Resources._fields, start, warm, end, strict=True):
        print("{:<12}{:>8}{:>8}{:>8}".format(*row))
    print(
        "tasks, threads and sockets that were not there at the start:", dict(list_resources(daemon) - initial_resources)
    )
    growth = end.memory_mib / warm.memory_mib - 1
    checks = {
        f"memory within {MAX_MEMORY_GROWTH:.0%} of its level after warm-up ({growth:+.1%})": growth
        <= MAX_MEMORY_GROWTH,
        "no more tasks than at the start": end.tasks <= start.tasks,
        "no more descriptors than at the start": end.descriptors <= start.descriptors,
        "no more children than at the start": end.children <= start.children,
        "no more threads than at the start": end.threads <= start.threads,
        f"no finger or key down ({pressed_count})": not pressed_count,
        "every device's video resumed": not (load.counts["stuck"] or warm_up.counts["stuck"]),
        "no call crashed": not (load.errors["internal"] or warm_up.errors["internal"]),
        f"no error in the log {list_logged_errors(daemon)[:3]}": not list_logged_errors(daemon),
    }
    print("", *(f"{'ok  ' if passed else 'MISS'} {check}" for check, passed in checks.items()), sep="\n")
    return all(checks.values())


def main():
    parser = argparse.ArgumentParser("python -m tests.soak", description=__doc__)
    parser.add_argument("--minutes", type=float, default=20)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--keep", metavar="DIRECTORY", help="run in this new directory, and leave the logs there")
    args = parser.parse_args()
    os.environ.update(GRPC_ENABLE_FORK_SUPPORT="0", GRPC_VERBOSITY="NONE")
    with (
        tempfile.TemporaryDirectory() as directory,
        start_fault_environment(args.keep or directory, OWN_HOST) as environment,
    ):
        return 0 if asyncio.run(run_soak(environment, args.minutes, args.seed)) else 1


if __name__ == "__main__":
    sys.exit(main())
