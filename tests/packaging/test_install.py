"""simmux installed as a user installs it: outside the checkout, and with no Node, buf or compiler on PATH.

The suite runs one case. `make packaging PYTHONS="python3.14 python3.15"` runs them all.
"""

import os
import subprocess
import sys
import tarfile
import tomllib
import urllib.request
import zipfile
from pathlib import Path

import mcp
import pytest
from packaging.requirements import Requirement

import simmux
from simmux.discovery import Discovery
from tests.harness import DEFAULT_TIMEOUT, FREE_PORTS, ROOT, build_environment, require_tool, skip_missing, wait_until

INSTALL_SECONDS = 400
PACKAGES = ["clients/python/simmux", "daemon/simmux_daemon", "web-bridge/simmux_web"]
PYTHONS = os.environ.get("TEST_PYTHONS", "").split()
MATRIX = [
    *((python, "wheel", "oldest") for python in PYTHONS[:1]),
    *((python, source, "newest") for python in PYTHONS for source in ("wheel", "sdist", "git")),
]


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    directory = tmp_path_factory.mktemp("dist")
    subprocess.run([sys.executable, "-m", "hatchling", "build", "-d", directory], cwd=ROOT, check=True, timeout=120)
    return {
        "wheel": next(directory.glob("*.whl")),
        "sdist": next(directory.glob("*.tar.gz")),
        "git": f"git+{ROOT.as_uri()}",
    }


def test_wheel_and_sdist_contain_only_the_packages(built):
    files = {
        file: ROOT / package
        for package in PACKAGES
        for file in (ROOT / package).rglob("*")
        if file.is_file() and file.suffix != ".pyc" and not file.name.startswith(".")
    }
    with zipfile.ZipFile(built["wheel"]) as wheel:
        code = {name for name in wheel.namelist() if ".dist-info/" not in name}
        assert code == {file.relative_to(package.parent).as_posix() for file, package in files.items()}
        assert any(name.endswith("/LICENSE") for name in wheel.namelist())
    with tarfile.open(built["sdist"]) as sdist:
        held = {name.partition("/")[2] for name in sdist.getnames()}
    about = {".gitignore", "LICENSE", "PKG-INFO", "README.md", "pyproject.toml"}
    assert held == about | {file.relative_to(ROOT).as_posix() for file in files}


def format_constraints(versions):
    if versions == "oldest":
        declared = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]["dependencies"]
        bounds = [(each.name, bound) for each in map(Requirement, declared) for bound in each.specifier]
        return "\n".join(f"{name}=={bound.version}" for name, bound in bounds if bound.operator == ">=")
    return (ROOT / "constraints.txt").read_text(encoding="utf-8") if versions == "locked" else ""


def install_package(python, source, versions, directory):
    """Return the `simmux` program, and an environment with no other tool but git."""
    subprocess.run([python, "-m", "venv", "--without-pip", directory / "venv"], check=True)
    programs = directory / "venv/bin"
    if not isinstance(source, Path):
        (programs / "git").symlink_to(require_tool("git"))
    environment = build_environment(directory / "home", PATH=str(programs), PYTHONPATH="", PYTHONDONTWRITEBYTECODE="")
    (directory / "constraints.txt").write_text(format_constraints(versions), encoding="utf-8")
    pip = [sys.executable, "-m", "pip", "--python", programs / "python"]
    command = [*pip, "install", "--quiet", "--no-compile", "--constraint", "constraints.txt", source]
    done = subprocess.run(
        command, cwd=directory, env=environment, capture_output=True, text=True, timeout=INSTALL_SECONDS
    )
    if done.returncode and "NewConnectionError" in done.stderr:
        skip_missing("a package index")
    assert done.returncode == 0, done.stdout + done.stderr
    return str(programs / "simmux"), environment


@pytest.mark.timeout(INSTALL_SECONDS + 180)
@pytest.mark.parametrize(("python", "source", "versions"), MATRIX or [("", "sdist", "locked")])
async def test_installed_package_runs_the_demo_panel_and_mcp_server(built, tmp_path, python, source, versions):
    program, environment = install_package(python or sys.executable, built[source], versions, tmp_path)
    outside = {"cwd": tmp_path, "env": environment}
    assert simmux.__version__ in subprocess.check_output([program, "--version"], text=True, **outside)

    with subprocess.Popen([program, "serve", "--demo", *FREE_PORTS], **outside) as daemon:
        try:
            found = wait_until(
                lambda: daemon.poll() is not None or Discovery.read(tmp_path / "home"), 2 * DEFAULT_TIMEOUT
            )
            assert daemon.returncode is None
            direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
            for path, expected in (("/", b"/panel.js"), ("/panel.js", b"simmux-device"), ("/panel.css", b"{")):
                with direct.open(found.web_url + path, timeout=DEFAULT_TIMEOUT) as reply:
                    assert expected in reply.read()
            server = mcp.StdioServerParameters(command=program, args=["mcp"], **outside)
            async with mcp.Client(mcp.stdio_client(server, sys.__stderr__)) as agent:
                for device in ("iPhone Demo", "Pixel_Demo", "WebRTC Demo"):
                    snapshot = await agent.call_tool("snapshot", {"device": device})
                    assert "Welcome" in snapshot.content[0].text
                    picture = await agent.call_tool("screenshot", {"device": device})
                    assert "image" in [part.type for part in picture.content]
        finally:
            daemon.terminate()
    assert daemon.returncode == 0
