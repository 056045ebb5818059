from pathlib import Path

import pytest

from simmux.errors import SimmuxError
from simmux_daemon.upstream.scrcpy import protocol
from tests.harness import require_tool
from tests.namespace import run_isolated_tests


def test_video_and_input_pass_through_a_real_adb_server():
    require_tool("adb")
    run_isolated_tests(Path(__file__).parent / "real_adb_scrcpy/scenarios.py", timeout=170)


@pytest.mark.parametrize(
    ("parse", "header"),
    [
        (protocol.parse_video_header, "80000000 00000000 00000500"),
        (protocol.parse_video_header, "80000000 00000240 00010000"),
        (protocol.parse_video_header, "20000000 00000001 7fffffff"),
        (protocol.parse_clipboard_header, "00 00040000"),
        (protocol.parse_clipboard_header, "03 00000001"),
    ],
)
def test_header_outside_the_limits_is_rejected(parse, header):
    with pytest.raises(SimmuxError, match="invalid data"):
        parse(bytes.fromhex(header))
