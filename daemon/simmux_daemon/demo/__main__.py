"""Accepts expo-device-hub's flags, and a few demo-only flags."""

import argparse
import asyncio
import errno
import json
import os
import re
import secrets
import shutil
import signal
import socket
import sys
import tempfile
import threading
from collections.abc import Callable
from contextlib import AsyncExitStack
from dataclasses import replace
from pathlib import Path
from typing import NoReturn

from aiohttp import web

from simmux_daemon.demo.adbd.adb_server import AdbServer, choose_address
from simmux_daemon.demo.adbd.services import DeviceServices
from simmux_daemon.demo.hub.emu_video import COOL_DOWN_SECONDS
from simmux_daemon.demo.hub.server import HubOptions, create_hub_application
from simmux_daemon.demo.model.registry import PhoneRegistry
from simmux_daemon.demo.model.spec import KINDS, create_specs
from simmux_daemon.demo.rendering.capture import StreamSettings

DEFAULT_PORTS = range(3400, 3500)
MAX_PHONES = 256
_WEBRTC_FLAGS = ("--webrtc-codec", "--stun-url", "--turn-url", "--turn-username", "--turn-credential")


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(1, f"{message}\n")


def _make_range_parser(minimum: float, maximum: float) -> Callable[[str], float]:
    def parse_number(text: str) -> float:
        value = type(minimum)(text)
        if not minimum <= value <= maximum:
            raise argparse.ArgumentTypeError(f"must be from {minimum} to {maximum}")
        return value

    return parse_number


def _parse_phone_kinds(text: str) -> list[str]:
    kinds: list[str] = []
    for entry in text.lower().split(","):
        kind, _, count = entry.strip().partition(":")
        if kind not in KINDS or not (count or "1").isdecimal() or len(kinds) + int(count or 1) > MAX_PHONES:
            raise argparse.ArgumentTypeError(f"expected up to {MAX_PHONES} of {', '.join(KINDS)}, as in iphone:4,pixel")
        kinds += [kind] * int(count or 1)
    return kinds


def _parse_adb_address(text: str) -> str:
    if not re.fullmatch(r"tcp:\d{1,5}|localfilesystem:.+", text):
        raise argparse.ArgumentTypeError("expected tcp:PORT or localfilesystem:PATH")
    return text


def _parse_arguments() -> argparse.Namespace:
    parser = _Parser(prog="python -m simmux_daemon.demo", description=__doc__, allow_abbrev=False)
    defaults = StreamSettings()
    add_flag = parser.add_argument
    add_flag("--port", "-p", type=_make_range_parser(0, 65535), help="0 selects a free port")
    add_flag("--host", default="127.0.0.1")
    add_flag("--platform", choices=("ios", "android"))
    add_flag("--transport", choices=("mjpeg", "h264", "webrtc"))
    add_flag("--max-dimension", type=_make_range_parser(0, 4096), default=defaults.max_dimension)
    add_flag("--video-bitrate", type=_make_range_parser(100_000, 50_000_000), default=defaults.bitrate)
    add_flag("--video-fps", type=_make_range_parser(1, 120), default=defaults.fps)
    add_flag("--mjpeg-quality", type=_make_range_parser(0.05, 1), default=defaults.jpeg_quality)
    add_flag("--stream-source", choices=("scrcpy", "grpc-screenshot"), default=defaults.stream_source)
    add_flag("--webrtc-codec", choices=("vp8", "vp9", "h264"))
    for flag in _WEBRTC_FLAGS[1:]:
        add_flag(flag, help="ignored: the demo uses only loopback")
    for flag in ("--hide-sidebar", "--hide-boot-device", "--require-token"):
        add_flag(flag, action="store_true")
    add_flag = parser.add_argument_group("only in the demo").add_argument
    phones_help = "the phones to boot, such as iphone:4,pixel:4,webrtc,usb"
    add_flag("--phones", type=_parse_phone_kinds, default=list(KINDS), help=phones_help)
    parse_seconds = _make_range_parser(0.0, 600)
    add_flag("--tree-delay", type=parse_seconds, default=0, help="seconds that a tree read takes")
    add_flag("--keyframe-cool-down", type=parse_seconds, default=COOL_DOWN_SECONDS, help="seconds, on Android")
    add_flag("--quiet-still", action="store_true", help="iOS sends no AVCC or MJPEG while its screen is still")
    add_flag("--android-api-level", type=_make_range_parser(24, 36), default=36)
    add_flag("--clipboard-command", action="store_true", help="Android has `cmd clipboard`, which stock images lack")
    add_flag("--adb-server", type=_parse_adb_address, help="the usb phones' adb server: tcp:PORT, localfilesystem:PATH")
    add_flag("--exit-with-stdin", action="store_true", help="stop when standard input ends")
    arguments = parser.parse_args()
    for flag in _WEBRTC_FLAGS:
        if vars(arguments)[flag[2:].replace("-", "_")] and arguments.transport != "webrtc":
            parser.error(f"{flag} requires --transport webrtc")
    return arguments


def _open_listener(host: str, requested_port: int | None) -> socket.socket:
    for port in DEFAULT_PORTS if requested_port is None else [requested_port]:
        try:
            return socket.create_server((host, port))
        except OSError as error:
            if error.errno != errno.EADDRINUSE:
                sys.exit(f"Cannot listen on {host}: {error.strerror}")
    sys.exit(f"Port {port} is already in use")


def _stop_at_stdin_eof(stop: Callable[[], object]) -> None:
    while os.read(sys.stdin.fileno(), 4096):
        pass
    stop()


async def _serve_hub(arguments: argparse.Namespace, listener: socket.socket) -> None:
    port, token = listener.getsockname()[1], secrets.token_urlsafe(32)
    options = HubOptions(
        token,
        arguments.require_token,
        arguments.platform,
        arguments.transport == "webrtc",
        arguments.webrtc_codec or "h264",
        arguments.quiet_still,
        arguments.keyframe_cool_down,
        StreamSettings(
            arguments.max_dimension,
            arguments.video_bitrate,
            arguments.video_fps,
            arguments.mjpeg_quality,
            arguments.stream_source,
        ),
    )
    directory = Path(os.environ.get("EXPO_DEVICE_HUB_STATE_DIR") or Path(tempfile.gettempdir(), "expo-device-hub"))
    directory.mkdir(mode=0o700, parents=True, exist_ok=True)
    specs = [
        replace(spec, android_api_level=arguments.android_api_level, has_clipboard_command=arguments.clipboard_command)
        for spec in create_specs(arguments.phones)
    ]
    registry = PhoneRegistry(specs, directory / f"phones-{port}", arguments.tree_delay)
    physical_devices = [DeviceServices(registry, phone, options.stream) for phone in registry.physical_phones]
    runner = web.AppRunner(
        create_hub_application(registry, options, physical_devices),
        handler_cancellation=True,
        access_log=None,
        shutdown_timeout=0.05,
    )
    await runner.setup()

    stopping, loop = asyncio.Event(), asyncio.get_running_loop()

    def request_stop(*_: object) -> None:
        loop.call_soon_threadsafe(stopping.set)

    # Windows has no `loop.add_signal_handler`.
    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, request_stop)
    if arguments.exit_with_stdin:
        threading.Thread(target=_stop_at_stdin_eof, args=(request_stop,), daemon=True).start()

    state = {"pid": os.getpid(), "port": port, "url": f"http://{arguments.host}:{port}"}
    exit_stack = AsyncExitStack()
    if physical_devices:
        address = arguments.adb_server or choose_address(directory)
        state["adb_server"] = await exit_stack.enter_async_context(AdbServer(physical_devices).listen(address))
    state_file = directory / f"server-{port}.json"
    with tempfile.NamedTemporaryFile("w", dir=directory, delete=False) as temporary_file:
        json.dump(state | {"token": token} if options.require_token else state, temporary_file)
    Path(temporary_file.name).replace(state_file)
    try:
        await web.SockSite(runner, listener).start()
        # Omit the token when the parent chose the port: it reads the state file, and may log this output.
        print(json.dumps(state | {"token": token} if arguments.port == 0 else state), flush=True)
        await stopping.wait()
    finally:
        state_file.unlink(missing_ok=True)
        shutil.rmtree(registry.directory, ignore_errors=True)
        await exit_stack.aclose()
        await runner.cleanup()


if __name__ == "__main__":
    parsed = _parse_arguments()
    asyncio.run(_serve_hub(parsed, _open_listener(parsed.host, parsed.port)))
