"""The entry point of `simmux serve`."""

import sys
from contextlib import suppress

# Includes the import, which is slow enough to be interrupted.
with suppress(KeyboardInterrupt):
    from simmux_daemon.main import main

    sys.exit(main())
