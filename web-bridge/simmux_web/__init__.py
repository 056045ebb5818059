"""Serves any table of gRPC handlers over gRPC-Web and a WebSocket, and serves the panel's files."""

from simmux_web.server import Bridge, start_bridge

__all__ = ["Bridge", "start_bridge"]
