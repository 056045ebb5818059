"""Installation with the real npm, from local tarballs."""

import asyncio
import json
import os
from pathlib import Path

import pytest

from simmux_daemon.core.errors import Reason, SimmuxError
from simmux_daemon.core.tasks import cancel
from simmux_daemon.hosts.machine.connection import connect
from simmux_daemon.hosts.machine.install import MARKER_FILE, Package, install_package
from simmux_daemon.hosts.machine.settings import MachineSettings
from tests.fakes.workstation import write_package
from tests.harness import wait_until_async


@pytest.fixture
async def connection(workstation_without_sdks, use_workstation):
    async with connect(use_workstation(workstation_without_sdks), MachineSettings()) as connected:
        yield connected


def create_package(directory, files, script=""):
    manifest = json.dumps({"name": "tool", "version": "1.0.0", "scripts": {"postinstall": script} if script else {}})
    return Package(
        "tool", str(write_package(directory / "tool.tgz", "tool", {**files, "package.json": manifest})), "a.js"
    )


def list_installed(workstation):
    return sorted(path.name for path in (workstation.home / ".simmux/tools").iterdir())


async def test_concurrent_installs_leave_one_self_contained_copy(connection, workstation_without_sdks):
    tool = create_package(workstation_without_sdks.directory, {"a.js": "console.log('ran')"})
    tools = workstation_without_sdks.home / ".simmux/tools"
    for name, days in {"tool-0000aaaa": 40, "tool-0000bbbb": 2, "other-0000cccc": 40}.items():
        marker = tools / name / MARKER_FILE
        marker.parent.mkdir(parents=True)
        marker.touch()
        os.utime(marker, (0, marker.stat().st_mtime - days * 86400))
    steps = []

    await asyncio.gather(
        install_package(connection, tool, steps.append), install_package(connection, tool, steps.append)
    )

    assert set(list_installed(workstation_without_sdks)) == {
        Path(tool.get_prefix(connection)).name,
        "tool-0000bbbb",
        "other-0000cccc",
    }
    assert steps[-1].message == f"Installed {tool.spec}"
    Path(tool.spec).unlink()
    await install_package(connection, tool, steps.append)
    assert "already installed" in steps[-1].message
    assert (await connection.run(tool.build_argv(connection))).text == "ran\n"


@pytest.mark.parametrize(
    ("fault", "expected_text"), [("no entry", "has no node_modules/tool/a.js"), ("no file", "ENOENT")]
)
async def test_failed_install_reports_cause_and_leaves_no_files(
    connection, workstation_without_sdks, fault, expected_text
):
    tool = create_package(workstation_without_sdks.directory, {"b.js": ""})
    if fault == "no file":
        Path(tool.spec).unlink()
    with pytest.raises(SimmuxError) as caught:
        await install_package(connection, tool, lambda progress: None)
    assert caught.value.reason == Reason.REASON_ACTION_FAILED
    assert expected_text in caught.value.message
    assert list_installed(workstation_without_sdks) == []


async def test_cancelled_install_is_not_installed_and_is_removed(connection, workstation_without_sdks):
    # npm has unpacked the entry script by the time that it runs this.
    tool = create_package(workstation_without_sdks.directory, {"a.js": ""}, script="sleep 984")
    installing = asyncio.create_task(install_package(connection, tool, lambda progress: None))
    await wait_until_async(lambda: workstation_without_sdks.list_processes("sleep 984"))
    assert not await tool.is_installed(connection)
    await cancel(installing)
    await wait_until_async(
        lambda: (
            not list_installed(workstation_without_sdks) and not workstation_without_sdks.list_processes("sleep 984")
        )
    )


def test_package_label_omits_url_credentials():
    assert Package("tool", "https://me:hunter2@127.0.0.1/tool.tgz", "a.js").label == "https://127.0.0.1/tool.tgz"
