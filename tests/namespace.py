"""Runs tests in a network namespace that has only loopback, for programs that would use the network."""

import os
import re
import subprocess
import sys

from tests.harness import ROOT, require_tool, skip_missing

ISOLATED_VARIABLE = "TESTS_IN_NETWORK_NAMESPACE"


def run_isolated_tests(path, timeout, extra_address=None):
    """Run pytest on `path` (or a node id) in a new namespace, and fail unless every test passes."""
    run_isolated_module(["pytest", "-q", "-p", "no:cacheprovider", path], timeout, extra_address)


def run_isolated_module(arguments, timeout, extra_address=None):
    """Run `python -m` with `arguments` in a new namespace, and return its stdout. Fail unless it exits with 0.

    `extra_address` is added to the loopback interface, for tests that need a non-loopback IP address.
    """
    unshare = [require_tool("unshare"), "--map-root-user", "--net"]
    if subprocess.run([*unshare, "true"], capture_output=True, timeout=30).returncode:
        skip_missing("permission to create a network namespace")
    ip = require_tool("ip")
    add_address = f"{ip} address add {extra_address}/32 dev lo && " if extra_address else ""
    enable_loopback = ["sh", "-c", f'{ip} link set lo up && {add_address}exec "$@"', "sh"]
    environment = {key: value for key, value in os.environ.items() if not re.search("(?i)^PYTEST_|_proxy$", key)}
    result = subprocess.run(
        [*unshare, *enable_loopback, sys.executable, "-m", *arguments],
        cwd=ROOT,
        env={**environment, ISOLATED_VARIABLE: "1", "CI": "true"},
        capture_output=True,
        text=True,
        timeout=timeout,
    )
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout
