"""The daemon's process: home directory, lock, log, signals and discovery file."""

import argparse
import asyncio
import gc
import logging
import os
import signal
import socket
import sys
import threading
from contextlib import suppress
from pathlib import Path

from filelock import FileLock, Timeout

from simmux import __version__
from simmux.cli.commands.daemon import configure_serve
from simmux.cli.common import get_exit_code
from simmux.discovery import DEFAULT_PORTS, LOG_FILE, Discovery, create_home_directory
from simmux.errors import convert_os_error
from simmux_daemon.app import App
from simmux_daemon.core.errors import Reason, SimmuxError
from simmux_daemon.core.log_file import start_logging
from simmux_daemon.core.memory import trim_heap_periodically
from simmux_daemon.core.tasks import spawn
from simmux_daemon.fleet.config import ConfigFile, DaemonSettings
from simmux_daemon.fleet.host_manager import sweep_before_exit
from simmux_daemon.screen.pipeline.workers import start_threads

# Below the documented stop timeout of 30 s.
STOP_SECONDS = 28.0
# The highest limit that every macOS version accepts.
MAX_DESCRIPTORS = 10240

log = logging.getLogger("simmux_daemon")


async def serve(home: Path, config_file: ConfigFile, args: argparse.Namespace) -> None:
    spawn(trim_heap_periodically(), "trim memory")
    await asyncio.sleep(0)  # The task must start before any thread does.
    start_threads()
    config = config_file.read()
    # A full collection would otherwise traverse every imported object while it blocks the event loop.
    gc.freeze()
    flags = {name: value for name in DaemonSettings.model_fields if (value := getattr(args, name, None))}
    config.daemon = config.daemon.model_copy(update=flags)
    if args.any_port:
        busy_listeners = [
            name for name, port in DEFAULT_PORTS.items() if not getattr(config.daemon, name) and _is_port_in_use(port)
        ]
        config.daemon = config.daemon.model_copy(update=dict.fromkeys(busy_listeners, ":0"))
    for problem in config.problems:
        log.warning("%s", problem)
    app = App(home, config_file, config)
    loop = asyncio.get_running_loop()
    for signal_number in _get_stop_signals():
        signal.signal(signal_number, lambda *_: loop.call_soon_threadsafe(app.stopping.set))
    async with app.serve("demo" if args.demo else None if config.hosts else "local"):
        discovery = Discovery(os.getpid(), app.addresses.local, app.addresses.web, app.tokens.owner_secret)
        log.info("simmux %s started", __version__)
        print(f"simmux: gRPC at {app.addresses.public}", *app.notes, sep="\n")
        # A service's stdout goes to a log, which must not contain the owner's ticket.
        panel = f"{app.addresses.web} (run `simmux panel` for a link)" if args.background else app.create_owner_link()
        print(f"simmux: panel at {panel}", flush=True)
        discovery.write(home)
        try:
            await app.stopping.wait()
        finally:
            _schedule_forced_exit(STOP_SECONDS)
            Discovery.remove(home)
            log.info("stopping")


def _is_port_in_use(port: int) -> bool:
    try:
        socket.create_server(("127.0.0.1", port)).close()
    except OSError:
        return True
    return False


def _get_stop_signals() -> list[signal.Signals]:
    # Closing the terminal must also release rented devices, unless `nohup` has set SIGHUP to be ignored.
    handles_sighup = sys.platform != "win32" and signal.getsignal(signal.SIGHUP) != signal.SIG_IGN
    return [signal.SIGINT, signal.SIGTERM, *([signal.SIGHUP] if handles_sighup else [])]


def _schedule_forced_exit(seconds: float) -> None:
    """Exit after `seconds` even if shutdown hangs. The reaper kills the children, and rentals stay in the ledger."""

    def force_exit() -> None:
        log.error("stopping took longer than %g s, so the remaining steps are skipped", seconds)
        os._exit(1)

    timer = threading.Timer(seconds, force_exit)
    timer.daemon = True
    timer.start()


def _raise_descriptor_limit() -> None:
    """Raise RLIMIT_NOFILE: the macOS default of 256 can be exhausted by the viewers of one device."""
    if sys.platform != "win32":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        requested = MAX_DESCRIPTORS if hard == resource.RLIM_INFINITY else min(MAX_DESCRIPTORS, hard)
        if 0 <= soft < requested:
            resource.setrlimit(resource.RLIMIT_NOFILE, (requested, hard))


def _create_event_loop() -> asyncio.AbstractEventLoop:
    if sys.platform == "win32":
        return asyncio.new_event_loop()
    import uvloop

    return uvloop.new_event_loop()


def _run_daemon(args: argparse.Namespace) -> None:
    home = create_home_directory()
    try:
        lock = FileLock(home / "daemon.lock", mode=0o600).acquire(timeout=0)
    except Timeout:
        running = Discovery.read(home)
        message = f"A daemon already runs in {home}" + (f" (pid {running.pid})." if running else ".")
        remedy = "Use it (`simmux panel`), stop it (`simmux stop`), or set a different SIMMUX_HOME."
        raise SimmuxError(Reason.REASON_ALREADY_EXISTS, message, remedy) from None
    with lock, asyncio.Runner(loop_factory=_create_event_loop) as runner:
        Discovery.remove(home)
        start_logging(home / LOG_FILE, to_terminal=not args.background)
        _raise_descriptor_limit()
        config_file = ConfigFile(home / "config.toml")
        try:
            runner.run(serve(home, config_file, args))
        except Exception:
            # A startup failure, such as a port in use, must not leave an earlier daemon's rentals running and billed.
            with suppress(KeyboardInterrupt):
                for signal_number in _get_stop_signals():
                    signal.signal(signal_number, signal.default_int_handler)
                runner.run(sweep_before_exit(home, config_file.find_rental_token))
            raise


def main() -> int:
    parser = argparse.ArgumentParser("simmux serve")
    configure_serve(parser)
    try:
        _run_daemon(parser.parse_args())
    except (SimmuxError, OSError) as failure:
        error = convert_os_error(failure) if isinstance(failure, OSError) else failure
        print(f"simmux: {error}", file=sys.stderr)
        return get_exit_code(error)
    return 0
