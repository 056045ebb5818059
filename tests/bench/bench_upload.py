"""Installing a large build on a demo iPhone, over loopback."""

import os
import shutil
import tempfile
import time
from pathlib import Path

from simmux import upload
from tests.actions.memory import measure_peak_memory_growth
from tests.bench.report import Row, get_medians, get_run_count
from tests.fakes.demo_builds import make_app
from tests.harness import Daemon, wait_until

CONFIG = '[hosts.demo]\nkind = "demo"\nphones = "iphone"\n'
MEGABYTES = 500


def run():
    with tempfile.TemporaryDirectory() as name:
        directory = Path(name)
        app, noise = make_app(directory / "Payload", "com.example.large"), os.urandom(10**6)
        for number in range(MEGABYTES // 100):
            (app / f"assets-{number}").write_bytes(noise * 100)
        builds = {".app directory": app, ".tar": shutil.make_archive(directory / "build", "tar", directory, "Payload")}
        rows = []
        for kind, build in builds.items():
            figures = get_medians([install_once(directory / "home", build) for _ in range(get_run_count())])
            rows += [
                Row(f"{MEGABYTES} MB {kind}: memory added to the daemon", figures["memory"], "MB", maximum=50),
                Row(f"{MEGABYTES} MB {kind}: upload, unpack and install", figures["seconds"], "s"),
            ]
        return rows


def install_once(home, build):
    # A new daemon each time, so that memory retained from an earlier upload does not hide this one's growth.
    with Daemon(home, config=CONFIG) as daemon, daemon.create_client() as client:
        device = wait_until(client.devices)[0].name
        started_at = time.monotonic()
        added = measure_peak_memory_growth(daemon.pid, lambda: upload.install(client, device, build))
        return {"memory": added / 10**6, "seconds": time.monotonic() - started_at}
