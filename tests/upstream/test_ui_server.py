import json
from pathlib import Path

from hypothesis import example, given, seed, settings
from hypothesis import strategies as st

from simmux_daemon.upstream.ui_server import protocol
from tests.harness import require_tool
from tests.namespace import run_isolated_tests

FIELD_NAMES = st.sampled_from(["id", "ok", "xml", "truncated", "error", "detail", "ready", "protocol", "event"])
FIELD_VALUES = st.none() | st.booleans() | st.integers() | st.text() | st.just("\ud800" * 300) | st.just([])
MESSAGES = st.dictionaries(FIELD_NAMES, FIELD_VALUES).map(lambda message: json.dumps(message).encode())


def test_trees_pass_through_a_real_adb_server():
    require_tool("adb")
    run_isolated_tests(Path(__file__).parent / "real_adb_ui_server/scenarios.py", timeout=170)


@seed(14)
@settings(deadline=None, database=None)
@given(MESSAGES | st.binary())
@example(b"[" * 100_000)
@example(rb'{"id":1,"ok":true,"xml":"\ud800"}')
def test_any_line_is_parsed_or_skipped(line):
    message = protocol.parse_message(line)
    assert isinstance(message, protocol.Greeting | protocol.ChangeEvent | protocol.Reply | None)
    if isinstance(message, protocol.Reply):
        assert len(message.error.encode().decode()) <= 200
