"""simmux-client, installed without the daemon."""

import shutil
import subprocess
import sys
import tomllib

import mcp
import pytest

from tests.harness import ROOT
from tests.packaging.test_install import INSTALL_SECONDS, install_package


def read_dependencies(directory):
    return set(tomllib.loads((directory / "pyproject.toml").read_text(encoding="utf-8"))["project"]["dependencies"])


def test_client_dependencies_are_a_subset_of_the_full_package():
    assert read_dependencies(ROOT / "clients/python") < read_dependencies(ROOT)


@pytest.mark.timeout(INSTALL_SECONDS + 180)
async def test_client_drives_a_daemon_without_video_libraries(demo, tmp_path):
    source = shutil.copytree(ROOT / "clients/python", tmp_path / "source")
    program, environment = install_package(sys.executable, source, "locked", tmp_path)
    installed = {path.name for path in tmp_path.glob("venv/lib/*/site-packages/*")}
    assert "simmux" in installed and not installed & {"simmux_daemon", "simmux_web", "av", "aiortc", "PIL", "aiohttp"}

    for command in ("devices", "serve"):
        result = subprocess.run([program, command], env=environment, capture_output=True, text=True, timeout=60)
        assert result.returncode == 2 and "simmux-client, which cannot start a daemon" in result.stderr

    environment |= {"SIMMUX_ADDRESS": demo.address, "SIMMUX_TOKEN": demo.token}
    assert "Welcome" in subprocess.check_output([program, "snapshot", "-d", "pixel"], env=environment, text=True)
    server = mcp.StdioServerParameters(command=program, args=["mcp"], env=environment, cwd=tmp_path)
    async with mcp.Client(mcp.stdio_client(server, sys.__stderr__)) as agent:
        assert "Pixel_Demo" in (await agent.call_tool("devices", {})).content[0].text
