"""The Python client of simmux."""

import importlib
from typing import TYPE_CHECKING

__version__ = "0.1.0"
__all__ = ["AsyncClient", "Client", "SimmuxError"]

if TYPE_CHECKING:
    from simmux.aio import AsyncClient
    from simmux.client import Client
    from simmux.errors import SimmuxError

_MODULES = {"AsyncClient": "aio", "Client": "client", "SimmuxError": "errors"}


def __getattr__(name: str) -> object:
    # Import lazily, so that `simmux --help` does not load gRPC.
    if name not in _MODULES:
        raise AttributeError(f"module 'simmux' has no attribute {name!r}")
    return getattr(importlib.import_module(f"simmux.{_MODULES[name]}"), name)
