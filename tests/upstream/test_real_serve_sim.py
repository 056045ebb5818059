from pathlib import Path

from tests.harness import install_npm_packages
from tests.namespace import run_isolated_tests

PACKAGE = Path(__file__).parent / "real_serve_sim"


def test_real_serve_sim_provides_video_screenshots_and_input():
    # The registry cannot be reached from inside the namespace.
    install_npm_packages(PACKAGE)
    run_isolated_tests(PACKAGE / "scenarios.py", timeout=170)
