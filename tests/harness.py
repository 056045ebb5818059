"""Real daemons for tests, and polling helpers."""

import asyncio
import inspect
import os
import shutil
import subprocess
import sys
import time
from contextlib import asynccontextmanager, suppress
from pathlib import Path

import pytest
from filelock import FileLock

import simmux
from simmux.discovery import Discovery
from simmux.v1 import auth_pb2
from simmux.v1.options_pb2 import Scope
from tests.fakes.system_path import hide_device_tools

ROOT = Path(__file__).parent.parent
SIMMUX = [sys.executable, "-m", "simmux"]
FREE_PORTS = ["--listen", "127.0.0.1:0", "--web", "127.0.0.1:0"]
# Long, since a passing test never waits for it and the machine may be busy.
DEFAULT_TIMEOUT = 45.0


def build_port_flags(listen="127.0.0.1:0", web="127.0.0.1:0"):
    return ["--listen", listen, "--web", web]


def skip_missing(requirement):
    """Skip the test on a developer's machine, and fail it in CI."""
    (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(f"needs {requirement}")


def require_tool(name):
    path = os.pathsep.join(
        [os.environ["PATH"], str(Path(sys.executable).parent), str(ROOT / ".tools/bin"), "/usr/sbin"]
    )
    return shutil.which(name, path=path) or skip_missing(name)


def install_npm_packages(directory):
    """Install the locked Node dependencies of `directory` if they are absent or stale, and return node_modules."""
    npm, modules = require_tool("npm"), Path(directory) / "node_modules"
    stamp = modules / ".package-lock.json"
    (ROOT / ".tools").mkdir(exist_ok=True)
    with FileLock(ROOT / ".tools/npm.lock"):
        if not stamp.exists() or stamp.stat().st_mtime < (Path(directory) / "package-lock.json").stat().st_mtime:
            result = subprocess.run(
                [npm, "ci", "--ignore-scripts", "--force"], cwd=directory, capture_output=True, text=True
            )
            if result.returncode:
                skip_missing(f"`npm ci` to work in {directory}: {result.stderr[-500:]}")
    return modules


def wait_until(condition, timeout=DEFAULT_TIMEOUT, interval=0.02):
    """Return the first truthy result of `condition`."""
    deadline = time.monotonic() + timeout
    while not (result := condition()):
        assert time.monotonic() < deadline, f"timed out waiting for: {_get_source(condition)}"
        time.sleep(interval)
    return result


async def wait_until_async(condition, timeout=DEFAULT_TIMEOUT, interval=0.02):
    """`wait_until` for a condition that may be a coroutine function."""
    deadline = time.monotonic() + timeout
    while True:
        result = condition()
        if result := await result if inspect.isawaitable(result) else result:
            return result
        assert time.monotonic() < deadline, f"timed out waiting for: {_get_source(condition)}"
        await asyncio.sleep(interval)


async def expect_error(awaitable):
    with pytest.raises(simmux.SimmuxError) as caught:
        await awaitable
    return caught.value


def _get_source(condition):
    return inspect.getsource(condition).strip() if inspect.isfunction(condition) else repr(condition)


def read_files(*directories):
    """Return the bytes of each file by path, skipping files that a running process deletes concurrently."""
    contents = {}
    for path in (
        Path(parent, name) for directory in directories for parent, _, names in os.walk(directory) for name in names
    ):
        with suppress(FileNotFoundError):
            if path.is_file():
                contents[path] = path.read_bytes()
    return contents


def build_environment(home, **extra):
    inherited = {key: value for key, value in os.environ.items() if not key.startswith(("SIMMUX_", "EXPO_"))}
    return {**inherited, "PATH": hide_device_tools(os.environ["PATH"]), "SIMMUX_HOME": str(home), **extra}


class DaemonHandle:
    """Creates clients of a daemon whose `home`, `address`, `token` and `web_url` are set."""

    def derive_token(self, scope):
        """Return a token with a scope such as `view`, derived from the owner's token."""
        scope = Scope.Value(f"SCOPE_{scope.upper()}") if isinstance(scope, str) else scope
        return self._derive_scoped_token(scope) if scope else self.token

    def create_client(self, scope=None, actor=""):
        return simmux.Client(self.address, self.derive_token(scope), actor=actor)

    def create_async_client(self, scope=None, actor=""):
        return simmux.AsyncClient(self.address, self.derive_token(scope), actor=actor)

    def build_cli_environment(self, **extra):
        return build_environment(self.home, **{"SIMMUX_ADDRESS": self.address, "SIMMUX_TOKEN": self.token, **extra})

    def run_cli(self, *argv, env=None, text=True, timeout=120, **options):
        """Run `simmux` against this daemon, and return the CompletedProcess regardless of its exit code."""
        environment = self.build_cli_environment(**(env or {}))
        command = [*SIMMUX, *map(str, argv)]
        return subprocess.run(command, env=environment, capture_output=True, text=text, timeout=timeout, **options)


class Daemon(DaemonHandle):
    """`simmux serve` in a separate process, on free ports. It can be restarted after `stop` or `kill`."""

    def __init__(self, home, config=None, args=(), env=None):
        self.home = Path(home)
        self.home.mkdir(parents=True, exist_ok=True)
        if config is not None:
            (self.home / "config.toml").write_text(config, encoding="utf-8")
        self.args = list(args)
        self.env = build_environment(self.home, **(env or {}))
        self.process = None

    def __enter__(self):
        return self.start()

    def __exit__(self, *_):
        self.stop()

    def start(self):
        command = [sys.executable, "-m", "simmux_daemon", *FREE_PORTS, *map(str, self.args)]
        with (self.home / "output.txt").open("ab") as output:
            self.process = subprocess.Popen(
                command, env=self.env, stdin=subprocess.DEVNULL, stdout=output, stderr=output
            )
        try:
            self.pid, self.address, self.web_url, self.token = wait_until(
                self._read_own_discovery, timeout=2 * DEFAULT_TIMEOUT
            )
        except BaseException:
            self.kill()
            raise
        return self

    def stop(self):
        if self.process and self.process.poll() is None:
            self.process.terminate()
            try:
                self.process.wait(DEFAULT_TIMEOUT)
            finally:
                self.kill()

    def kill(self):
        self.process.kill()
        self.process.wait()

    def read_log(self):
        """Return the daemon's stdout and stderr, which include its log."""
        return (self.home / "output.txt").read_text(errors="replace")

    def _read_own_discovery(self):
        assert self.process.poll() is None, f"the daemon exited:\n{self.read_log()}"
        discovery = Discovery.read(self.home)
        return discovery if discovery and discovery.pid == self.process.pid else None

    def _derive_scoped_token(self, scope):
        with self.create_client() as owner:
            return owner.auth_service.DeriveToken(auth_pb2.DeriveTokenRequest(scope=scope)).secret


class InProcessDaemon(DaemonHandle):
    """Shares the test's event loop, so use `create_async_client`, and run blocking calls in a thread."""

    def __init__(self, app):
        self.app, self.fleet, self.home, self.pid = app, app.fleet, app.home, os.getpid()
        self.address, self.web_url, self.token = app.addresses.local, app.addresses.web, app.tokens.owner_secret

    def _derive_scoped_token(self, scope):
        from dataclasses import replace

        return self.app.tokens.derive_token(replace(self.app.tokens.owner, scope=scope))


@asynccontextmanager
async def serve_in_process(home, **hosts):
    """Run the whole daemon on the current loop, with the Host objects `hosts` and those of `home`/config.toml."""
    from simmux_daemon.app import App
    from simmux_daemon.fleet.config import ConfigFile

    Path(home).mkdir(parents=True, exist_ok=True)
    file = ConfigFile(Path(home) / "config.toml")
    config = file.read()
    config.daemon = config.daemon.model_copy(update={"listen": "127.0.0.1:0", "web": "127.0.0.1:0"})
    app = App(Path(home), file, config)
    async with app.serve(None):
        for name, host in hosts.items():
            app.fleet.add_supervisor(name, "test").start(host)
        await app.fleet.wait_for_first_reports()
        yield InProcessDaemon(app)
