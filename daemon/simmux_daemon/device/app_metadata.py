"""Parses iOS app metadata from Info.plist and from simctl's app listings."""

import re
from collections.abc import Mapping

import openstep_plist  # type: ignore[import-untyped]

from simmux.v1.action_pb2 import App
from simmux_daemon.core.errors import create_limit_error
from simmux_daemon.device.driver import create_action_error

MAX_DEPTH = 32
MAX_LABEL_CHARACTERS = 200


def parse_openstep(text: str) -> dict[str, object]:
    """Parse the OpenStep property list format that simctl prints, which plistlib does not support."""
    # The parser recurses in C, so excessive nesting would crash the daemon.
    depth = 0
    for token in re.findall(r'"(?:[^"\\]|\\.)*+"?|[(){}]', text, re.DOTALL):
        depth = max(0, depth + (token in "({") - (token in ")}"))
        if depth > MAX_DEPTH:
            raise create_limit_error("The nesting of simctl's list of apps", MAX_DEPTH)
    try:
        parsed = openstep_plist.loads(text)
    except openstep_plist.ParseError:
        parsed = None
    if not isinstance(parsed, dict):
        raise create_action_error("simctl's list of apps is not a valid property list.")
    return parsed


def parse_app_info(app_id: str, info: Mapping[str, object]) -> App:
    return App(
        id=app_id,
        display_name=_read_label(info, "CFBundleDisplayName", "CFBundleName"),
        version=_read_label(info, "CFBundleShortVersionString", "CFBundleVersion"),
        system=info.get("ApplicationType", "User") != "User",
    )


def _read_label(info: Mapping[str, object], *keys: str) -> str:
    label = next((value for key in keys if isinstance(value := info.get(key), str) and value), "")
    # An escape sequence can produce an unpaired surrogate, which protobuf rejects.
    return label[:MAX_LABEL_CHARACTERS].encode(errors="replace").decode()
