"""The simmux daemon."""

import os

# gRPC's fork handlers can abort a process on macOS, and the daemon's children always call exec.
os.environ.setdefault("GRPC_ENABLE_FORK_SUPPORT", "0")
os.environ.setdefault("GRPC_VERBOSITY", "NONE")
