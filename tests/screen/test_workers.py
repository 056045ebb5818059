import os
import subprocess
import sys

import pytest


@pytest.mark.skipif(not hasattr(os, "sched_setaffinity"), reason="this system has no CPU affinity")
def test_rendition_budget_follows_cpu_affinity():
    program = (
        "import os; os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])\n"
        "from simmux_daemon.screen.pipeline import workers; print(workers.MAX_RENDITION_CORES, workers.WORKERS)"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True, timeout=60).split() == ["0.5", "2"]
