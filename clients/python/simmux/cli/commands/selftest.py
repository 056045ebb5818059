"""`selftest`: runs the device checks, prints their results and writes a report."""

import argparse
import json
import platform
import time
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Literal

from simmux import __version__
from simmux.cli.common import add_actor_flag, add_device_flag, connect_as, print_line, print_table, show_progress
from simmux.cli.device_checks import CheckFailedError, CheckSkippedError, DeviceChecks
from simmux.cli.selection import select_device
from simmux.client import Client
from simmux.enums import get_enum_name
from simmux.errors import SimmuxError
from simmux.files import write_atomically
from simmux.v1.automation_pb2 import DeviceCloseRequest, DeviceOpenRequest
from simmux.v1.device_pb2 import DEVICE_STATE_OFF, Device, Platform, Progress
from simmux.v1.errors_pb2 import Reason


@dataclass(frozen=True)
class Result:
    check: str
    status: Literal["passed", "failed", "skipped"]
    duration_ms: int
    # The finding, or the reason of the daemon's error.
    detail: str


def configure_selftest(parser: argparse.ArgumentParser) -> None:
    add_device_flag(parser)
    add_actor_flag(parser, default="selftest")
    parser.add_argument("--app", default="", metavar="ID", help="an app that opens on a text field (default: Settings)")
    parser.add_argument("-o", "--output", type=Path, metavar="FILE", help="default: simmux-selftest-TIME.json")
    parser.set_defaults(run=_run_selftest)


def _run_selftest(args: argparse.Namespace) -> None:
    report_path = args.output or Path(time.strftime("simmux-selftest-%Y%m%d-%H%M%S.json"))
    error_messages: list[str] = []
    with connect_as(args.actor) as client:
        device = _claim_device(client, args.device)
        try:
            results, untested = _run_checks(client, device, args.app, error_messages)
        finally:
            client.automation_service.DeviceClose(DeviceCloseRequest(device=device.name))
    rows = [(result.check, result.status, f"{result.duration_ms} ms", result.detail) for result in results]
    print_table(("CHECK", "RESULT", "TIME", "DETAIL"), rows)
    for line in (*error_messages, f"Not exercised: {', '.join(untested) or 'nothing'}."):
        print_line(line)
    write_atomically(report_path, _format_report(device, results, untested))
    print_line(f"Wrote {report_path}.")
    if failed_count := sum(result.status == "failed" for result in results):
        message = f"{failed_count} of {len(results)} checks failed on {device.name}."
        raise SimmuxError(Reason.REASON_NOT_SATISFIED, message, "Attach the report to a bug report.")


def _claim_device(client: Client, query: str) -> Device:
    name = select_device(client, query).device
    # DeviceOpen would boot the device, or rent one.
    if any(device.name == name and device.state == DEVICE_STATE_OFF for device in client.devices()):
        raise SimmuxError(Reason.REASON_DEVICE_NOT_RUNNING, f"{name} is off.", f"Run `simmux boot {name}` first.")
    with client.stream(client.automation_service.DeviceOpen(DeviceOpenRequest(device=name))) as responses:
        return list(responses)[-1].device


def _run_checks(
    client: Client, device: Device, app_id: str, error_messages: list[str]
) -> tuple[list[Result], list[str]]:
    """Return the results, and the claimed capabilities that no check exercised."""

    def run_check(name: str, run: Callable[[], str | None]) -> Result:
        on_progress(Progress(message=f"Checking: {name}"))
        status: Literal["passed", "failed", "skipped"] = "failed"
        started_at = time.monotonic()
        try:
            status, detail = "passed", run() or ""
        except CheckSkippedError as skip:
            status, detail = "skipped", str(skip)
        except CheckFailedError as failure:
            detail = str(failure)
        except SimmuxError as error:
            # Its message may quote the screen or name a machine, so it is printed but not written to the report.
            detail = Reason.Name(error.reason)
            error_messages.append(f"{name}: {error.message} {error.remedy}".strip())
        return Result(name, status, round((time.monotonic() - started_at) * 1000), detail)

    results: list[Result] = []
    with show_progress() as on_progress, ExitStack() as cleanup:
        checks = DeviceChecks(client, device, app_id, cleanup)
        untested = set(checks.capabilities)
        for check in checks.list_checks():
            if checks.capabilities.issuperset(check.capabilities + check.prerequisites):
                results.append(run_check(check.name, check.run))
                if results[-1].status != "skipped":
                    untested -= set(check.capabilities)
        results.append(run_check("restore", cleanup.close))
    return results, sorted(untested)


def _format_report(device: Device, results: list[Result], untested: list[str]) -> str:
    """Omit the names of the device and its host, which may identify the user."""
    report = {
        "simmux": __version__,
        "client": f"{platform.system()} {platform.release()} {platform.machine()}, Python {platform.python_version()}",
        "device": {
            "platform": get_enum_name(Platform, device.platform),
            "os_version": device.os_version,
            "physical": device.physical,
        },
        "results": [asdict(result) for result in results],
        "untested_capabilities": untested,
    }
    return json.dumps(report, indent=2, ensure_ascii=False) + "\n"
