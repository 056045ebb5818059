from pathlib import Path

from tests.harness import require_tool
from tests.namespace import run_isolated_tests


def test_android_actions_pass_through_a_real_adb_server():
    require_tool("adb")
    run_isolated_tests(Path(__file__).parent / "real_adb", timeout=170)
