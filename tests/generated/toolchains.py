"""Runs the other languages' build tools."""

import os
import re
import subprocess

from filelock import FileLock

from tests.harness import ROOT, require_tool, skip_missing

BUILD_SECONDS = 170
# What Go and Maven print on a machine that is offline, or whose toolchain is too old.
_ENVIRONMENT_ERROR = re.compile(r"dial tcp|requires go >=|Could not transfer|Require(Java|Maven)Version")


def run_tool(*command, cwd=ROOT):
    """Run a tool, which must succeed, and return its standard output."""
    argv = [require_tool(command[0]), *command[1:]]
    # An outer make's flags name file descriptors that this process lacks.
    environment = {**os.environ, "MAKEFLAGS": ""}
    result = subprocess.run(argv, cwd=cwd, env=environment, capture_output=True, text=True, timeout=BUILD_SECONDS)
    output = result.stdout + result.stderr
    if result.returncode and _ENVIRONMENT_ERROR.search(output):
        skip_missing(f"a current toolchain and its package registry: {output[-300:]}")
    assert result.returncode == 0, output
    return result.stdout


def make_with_maven(target):
    require_tool("mvn")
    (ROOT / ".tools").mkdir(exist_ok=True)
    with FileLock(ROOT / ".tools/maven.lock"):
        run_tool("make", target)


def build_java_classpath():
    make_with_maven("java")
    return os.pathsep.join(f"{ROOT}/clients/java/target/{jars}" for jars in ("*", "dependency/*"))
