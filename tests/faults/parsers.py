"""Each parser of untrusted bytes, with a generator of valid input. A parser must return or raise a typed error."""

import asyncio
import base64
import binascii
import json
import tempfile
from collections.abc import Callable
from pathlib import Path
from types import SimpleNamespace
from typing import NamedTuple

from simmux.errors import SimmuxError
from simmux_daemon.actions import manifest, validation
from simmux_daemon.automation.batch.documents import parse_file
from simmux_daemon.automation.batch.planner import Planner
from simmux_daemon.automation.elements.snapshot import create_element_messages, format_snapshot
from simmux_daemon.automation.elements.targets import parse_target
from simmux_daemon.automation.state.placeholders import Variables
from simmux_daemon.device import app_metadata, setting_names
from simmux_daemon.fleet.config import ConfigFile
from simmux_daemon.hosts.android.avds import parse_ini
from simmux_daemon.media import avcc, mjpeg
from simmux_daemon.platforms.android import logs as adb_logs
from simmux_daemon.platforms.android.uiautomator import Display, parse_hierarchy
from simmux_daemon.platforms.ios_simulator import logs as simctl_logs
from simmux_daemon.transport.adb import console
from simmux_daemon.transport.adb import protocol as adb_protocol
from simmux_daemon.transport.http_client import HttpClient
from simmux_daemon.ui.readers.fields import load_json, read_object
from simmux_daemon.ui.readers.serve_emu import build_tree
from simmux_daemon.ui.readers.serve_sim import parse_ax
from simmux_daemon.upstream.scrcpy import protocol as scrcpy
from simmux_daemon.upstream.ui_server import protocol as ui_server
from simmux_web import grpc_web, multiplex
from simmux_web.call_status import Aborted
from tests.automation.trees import create_ax_node, create_view, create_xml_node, encode_ax_reply, encode_dump
from tests.fakes.demo_builds import build_binary_manifest
from tests.upstream import video
from tests.web import wire

EXPECTED_ERRORS = (SimmuxError, Aborted, multiplex._ProtocolError)
_SEGMENT_BYTES = 1400


class Parser(NamedTuple):
    read: Callable[[bytes], object]
    # Returns a valid input with the given number of parts.
    sample: Callable[[int], bytes]
    # The number of parts in real use.
    typical_size: int


def try_parse(parser, data):
    """Return whether `data` was parsed. An error must be encodable in a protobuf, which rejects unpaired surrogates."""
    try:
        parser.read(data)
    except EXPECTED_ERRORS as error:
        str(error).encode()
        return False
    return True


def _decode_text(data):
    return data.decode(errors="replace")


def _split_segments(data):
    return (data[start : start + _SEGMENT_BYTES] for start in range(0, len(data), _SEGMENT_BYTES))


def _repeat_line(count, line):
    return "".join(line.replace("#", str(number)) for number in range(count)).encode()


def _format_tree(tree):
    view = create_view(tree)
    return format_snapshot(view).encode(), create_element_messages(view, view.layout.listed_elements)


def _generate_cells(count):
    return ((f"Row {number}", 10 + number % 4 * 90, 60 + number // 4 * 50) for number in range(count))


def _build_ios_tree(count):
    return encode_ax_reply(*(create_ax_node("Button", label, (x, y, 80, 44)) for label, x, y in _generate_cells(count)))


def _build_android_dump(count):
    cells = (
        create_xml_node("Button", (x, y, 80, 48), text=label, clickable=True) for label, x, y in _generate_cells(count)
    )
    return encode_dump(create_xml_node("FrameLayout", (0, 0, 411, 914), *cells))


def _build_flat_list(count):
    def build_node(label, x, y):
        bounds = {"left": x, "top": y, "right": x + 80, "bottom": y + 48}
        return {"className": "android.widget.Button", "text": label, "clickable": True, "bounds": bounds}

    return json.dumps(
        {"screen": {"width": 411, "height": 914}, "nodes": [build_node(*c) for c in _generate_cells(count)]}
    ).encode()


def _build_steps(count):
    kinds = [{"tap": "id:go", "count": 2}, {"type": "{{ who }}"}, {"swipe": "up"}, {"flow": "inner"}]
    kinds += [{"wait": "text:Done", "timeout": 1.5}, {"settings": True, "key": "location", "value": "1.5,2"}]
    return json.dumps({"version": 1, "steps": [kinds[number % len(kinds)] for number in range(count)]}).encode()


def _plan_flow(data):
    planner = Planner({"inner": '[{"back": true}]'}, Variables({"who": "somebody"}))
    return planner.plan_steps(parse_file(_decode_text(data), "The flow").get("steps"))


def _read_and_edit_config(data):
    with tempfile.TemporaryDirectory() as directory:
        file = ConfigFile(Path(directory, "config.toml"))
        file.path.write_bytes(data)
        config = file.read()
        for problem in [*config.problems, *(host.settings for host in config.hosts.values())]:
            if isinstance(problem, SimmuxError):
                problem.to_proto()
        file.remove_host("mac0")
        file.add_host("added", {"kind": "demo"})
        return config.hosts


def _build_config(count):
    hosts = _repeat_line(count, '[hosts.mac#] \nkind = "hub"\nurl = "http://127.0.0.1:3400"\ntoken = "secret"\n')
    return b'version = 1\n[daemon]\nallowed_hosts = ["a"]\n' + hosts + b'[hosts.mini]\nkind = "ssh"\ntarget = "a@b"\n'


def _parse_grpc_web_text(data):
    try:
        return grpc_web._parse_messages(grpc_web._decode_base64(data))
    except binascii.Error:
        raise SimmuxError(0, "not base64") from None


def _parse_events(data):
    segments = _split_segments(data)

    async def readany():
        return next(segments, b"")

    async def read_events():
        response = SimpleNamespace(content=SimpleNamespace(readany=readany))
        return [event async for event in HttpClient("it").read_events(response)]

    return asyncio.run(read_events())


def _create_segmented_parser(reader):
    return lambda data: [
        part for feed in [reader().feed] for segment in _split_segments(data) for part in feed(segment)
    ]


def _build_simctl_line(count):
    message = "<dev.app(1)>:42 code:SIGABRT " + "word " * count
    return json.dumps({"eventMessage": message, "processImagePath": "/SpringBoard", "processID": 1}).encode()


# A session record, a packet's header, a clipboard message's header, and a log line.
_SCRCPY_MESSAGES = (
    bytes.fromhex("800000000000024000000500 200000000000000100003000 0000000003")
    + b"[server] WARN: Could not inject char u+e001"
)


def _parse_scrcpy_messages(data):
    size = len(_SCRCPY_MESSAGES)
    return [
        (
            scrcpy.parse_video_header(record[:12]),
            scrcpy.parse_video_header(record[12:24]),
            scrcpy.parse_clipboard_header(record[24:29]),
            scrcpy.parse_pong(record[29:]),
        )
        for record in (data[start : start + size] for start in range(0, len(data) - size + 1, size))
    ]


PARSERS = {
    "adb device list": Parser(
        lambda data: adb_protocol.parse_device_list(_decode_text(data)),
        lambda n: _repeat_line(n, "emulator-#          device product:sdk model:sdk_gphone transport_id:#\n"),
        4,
    ),
    "adb headers": Parser(
        lambda data: [
            (
                adb_protocol.parse_length(data[start : start + 4]),
                adb_protocol.parse_shell_header(data[start + 4 : start + 9]),
            )
            for start in range(0, len(data) - 8, 9)
        ],
        lambda n: b"00ff\x03\x01\0\0\0" * n,
        100,
    ),
    "emulator console": Parser(console.parse_reply, lambda n: _repeat_line(n, "line #\r\n") + b"OK\r\n", 4),
    "AVD ini": Parser(lambda data: parse_ini(_decode_text(data)), lambda n: _repeat_line(n, "hw.key# = value\n"), 100),
    "iOS tree": Parser(lambda data: _format_tree(parse_ax(data, 90)), _build_ios_tree, 200),
    "Android dump": Parser(
        lambda data: _format_tree(parse_hierarchy(data, Display(411, 914, 160))), _build_android_dump, 200
    ),
    "Android flat list": Parser(
        lambda data: _format_tree(build_tree(read_object(load_json(data)))), _build_flat_list, 200
    ),
    "target": Parser(lambda data: parse_target(_decode_text(data), True), lambda n: b"label:" + b"word " * n, 20),
    "steps": Parser(_plan_flow, _build_steps, 30),
    "location": Parser(
        lambda data: setting_names.parse_location(_decode_text(data)), lambda n: b"51.5, -0." + b"1" * n, 10
    ),
    "push payload": Parser(
        lambda data: validation.encode_push_payload(_decode_text(data)),
        lambda n: json.dumps({"aps": {"alert": "é" * n}}).encode(),
        100,
    ),
    "config.toml": Parser(_read_and_edit_config, _build_config, 10),
    "APK manifest": Parser(manifest.read_manifest, lambda n: build_binary_manifest("a.b", "1", map(str, range(n))), 20),
    "simctl's apps": Parser(
        lambda data: app_metadata.parse_openstep(_decode_text(data)),
        lambda n: b"{" + _repeat_line(n, '"a.b#" = { CFBundleName = "A\\U00e9"; Tags = (a, <0f>); };\n') + b"}",
        50,
    ),
    "logcat line": Parser(
        lambda data: adb_logs.parse_line(_decode_text(data)),
        lambda n: b"01-02 03:04:05.678  42  43 E AndroidRuntime: FATAL EXCEPTION" + b" word" * n,
        100,
    ),
    "simctl log line": Parser(
        lambda data: simctl_logs.parse_line(_decode_text(data), "dev.app"), _build_simctl_line, 100
    ),
    "gRPC-Web body": Parser(grpc_web._parse_messages, lambda n: wire.build_envelope(b"message") * n, 100),
    "gRPC-Web text": Parser(
        _parse_grpc_web_text, lambda n: base64.b64encode(wire.build_envelope(b"message!")) * n, 100
    ),
    "WebSocket OPEN": Parser(
        multiplex._parse_open_payload, lambda n: b"/a.B/C" + _repeat_line(n, "\r\nkey-#: value"), 10
    ),
    "server-sent events": Parser(
        _parse_events, lambda n: b"event: output\r\ndata: " + b"0123456789" * n + b"\n\n", 8000
    ),
    "scrcpy messages": Parser(_parse_scrcpy_messages, lambda n: _SCRCPY_MESSAGES * n, 100),
    "UI server reply": Parser(
        ui_server.parse_message,
        lambda n: json.dumps({"id": 1, "ok": True, "xml": _decode_text(_build_android_dump(n))}).encode(),
        200,
    ),
    "AVCC": Parser(
        _create_segmented_parser(avcc.EnvelopeReader), lambda n: video.build_envelope(3, bytes(14_000)) * n, 6
    ),
    "MJPEG": Parser(_create_segmented_parser(mjpeg.PartReader), lambda n: video.build_mjpeg_part(bytes(14_000)) * n, 6),
}
