"""The commands and examples in the manual work as printed."""

import os
import re
import shlex
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest

from simmux.cli.main import parse_arguments
from simmux.errors import SimmuxError
from simmux_daemon.fleet.config import ConfigFile
from tests.fakes.demo_hub import DemoHub
from tests.harness import ROOT, Daemon, require_tool

PAGES = sorted([ROOT / "README.md", ROOT / "CONTRIBUTING.md", *ROOT.glob("docs/*.md")])


def find_blocks(page, language):
    blocks = re.findall(rf"^ *```{language}\n(.*?)^ *```", page.read_text(encoding="utf-8"), re.DOTALL | re.MULTILINE)
    return list(map(textwrap.dedent, blocks))


def parametrize_pages(language):
    pages = [page for page in PAGES if find_blocks(page, language)]
    return pytest.mark.parametrize("page", pages, ids=[page.name for page in pages])


@pytest.fixture(scope="module")
def daemon(tmp_path_factory):
    with Daemon(tmp_path_factory.mktemp("home"), args=["--demo"]) as daemon:
        assert daemon.run_cli("snapshot", "-d", "pixel").returncode == 0
        yield daemon


@pytest.fixture
def run_program(daemon, tmp_path):
    """Provide each page with new phones, an empty working directory and a daemon without claims."""
    for phone in ("iphone", "pixel"):
        DemoHub.find_under(daemon.home).reset(phone)
    path = os.pathsep.join([str(Path(sys.executable).parent), daemon.env["PATH"]])
    environment = {**daemon.env, "HOME": str(tmp_path), "PATH": path}

    def run_program(*argv):
        result = subprocess.run(
            argv,
            cwd=tmp_path,
            env=environment,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            timeout=120,
        )
        assert result.returncode == 0, f"{argv[-1]}\n{result.stdout}"
        return result.stdout

    yield run_program
    for phone in ("iphone", "pixel"):
        daemon.run_cli("device_close", "-d", phone, cwd=tmp_path)


@parametrize_pages("console")
def test_console_blocks_print_the_documented_output(page, run_program):
    for entry in re.split(r"^\$ ", "".join(find_blocks(page, "console")), flags=re.MULTILINE)[1:]:
        command, _, expected = entry.partition("\n")
        output = run_program(require_tool("bash"), "-o", "pipefail", "-c", command)
        pattern = ".*".join(map(re.escape, re.split(r"(?m)^…\n|…", expected)))
        assert re.fullmatch(pattern, output, re.DOTALL), f"{command}\n{output}"


@parametrize_pages("python")
def test_python_blocks_run(page, run_program):
    for block in find_blocks(page, "python"):
        assert run_program(sys.executable, "-c", block)


@parametrize_pages("toml")
def test_toml_blocks_are_valid_configuration(page, tmp_path):
    for block in find_blocks(page, "toml"):
        (tmp_path / "config.toml").write_text(block, encoding="utf-8")
        config = ConfigFile(tmp_path / "config.toml").read()
        errors = [host.settings for host in config.hosts.values() if isinstance(host.settings, SimmuxError)]
        assert config.hosts and not config.problems and not errors


def test_sh_blocks_use_existing_commands_flags_and_targets():
    text = "".join(block for page in PAGES for block in find_blocks(page, "sh"))
    commands = re.findall(r"(?:^|\$\()simmux ([^|)\n]*)", text, re.MULTILINE)
    assert commands and all(parse_arguments(shlex.split(command, comments=True)).run for command in commands)
    make_targets = set(re.findall(r"^make (?:-C \S+ )?([a-z-]+)", text, re.MULTILINE))
    assert make_targets <= set(re.findall(r"^([a-z-]+):", (ROOT / "Makefile").read_text(), re.MULTILINE))
