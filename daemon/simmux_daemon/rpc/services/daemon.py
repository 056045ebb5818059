import asyncio
from collections.abc import Callable
from datetime import UTC, datetime

import psutil

from simmux import __version__
from simmux.v1 import daemon_pb2 as pb
from simmux_daemon.auth.open_calls import OpenCalls
from simmux_daemon.fleet.fleet import Fleet
from simmux_daemon.rpc.call import Call


class DaemonServicer:
    service = "simmux.v1.DaemonService"

    def __init__(self, instance: str, fleet: Fleet, open_calls: OpenCalls, stop: Callable[[], None]) -> None:
        self._instance = instance
        self._fleet = fleet
        self._open_calls = open_calls
        self._stop = stop
        self._started_at = datetime.now(UTC)

    async def GetDaemon(self, request: pb.GetDaemonRequest, call: Call) -> pb.GetDaemonResponse:
        response = pb.GetDaemonResponse(
            version=__version__,
            instance=self._instance,
            peer_instances=sorted(self._fleet.get_peer_instances()),
            memory_bytes=psutil.Process().memory_info().rss,
            task_count=len(asyncio.all_tasks()),
            call_count=len(self._open_calls),
        )
        response.start_time.FromDatetime(self._started_at)
        return response

    async def StopDaemon(self, request: pb.StopDaemonRequest, call: Call) -> pb.StopDaemonResponse:
        self._stop()
        return pb.StopDaemonResponse()
