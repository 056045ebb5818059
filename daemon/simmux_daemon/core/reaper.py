"""A process that kills the daemon's children after the daemon exits.

It reads `+PID` and `-PID` lines until EOF, which also follows `kill -9`. It runs as a script without site packages, so
it imports only the standard library.
"""

import os
import signal
import sys
import time

GRACE_SECONDS = 2.0
SIGKILL = getattr(signal, "SIGKILL", signal.SIGTERM)


def signal_group(group_id: int, signal_number: int) -> bool:
    """Signal a process group (on Windows, terminate one process), and return whether it existed."""
    try:
        (os.killpg if os.name == "posix" else os.kill)(group_id, signal_number)
    except OSError:
        return False
    return True


def main() -> None:
    group_ids: set[int] = set()
    for line in sys.stdin:
        (group_ids.add if line[0] == "+" else group_ids.discard)(int(line[1:]))
    group_ids = {group_id for group_id in group_ids if signal_group(group_id, signal.SIGTERM)}
    deadline = time.monotonic() + GRACE_SECONDS
    # On Windows, SIGTERM has terminated them already, and signal 0 is CTRL_C_EVENT instead of an existence check.
    while os.name == "posix" and group_ids and time.monotonic() < deadline:
        time.sleep(0.05)
        group_ids = {group_id for group_id in group_ids if signal_group(group_id, 0)}
    for group_id in group_ids:
        signal_group(group_id, SIGKILL)


if __name__ == "__main__":
    main()
