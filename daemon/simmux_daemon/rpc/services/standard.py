"""The standard gRPC health and reflection services, behind the same guard as the other services."""

import asyncio
from collections.abc import AsyncIterator, Sequence
from typing import Any

from grpc_health.v1.health_pb2 import HealthCheckRequest, HealthCheckResponse, HealthListRequest, HealthListResponse
from grpc_reflection.v1alpha import reflection
from grpc_reflection.v1alpha.reflection_pb2 import ServerReflectionRequest

from simmux_daemon.core.errors import Reason, SimmuxError
from simmux_daemon.rpc.call import Call


class HealthServicer:
    """Reports every service as SERVING while the daemon accepts calls."""

    service = "grpc.health.v1.Health"

    def __init__(self, services: Sequence[str]) -> None:
        self._service_names = {"", *services}

    async def Check(self, request: HealthCheckRequest, call: Call) -> HealthCheckResponse:
        if request.service not in self._service_names:
            raise SimmuxError(Reason.REASON_NOT_FOUND, "No such service.")
        return HealthCheckResponse(status=HealthCheckResponse.SERVING)

    async def List(self, request: HealthListRequest, call: Call) -> HealthListResponse:
        return HealthListResponse(statuses=dict.fromkeys(self._service_names, HealthCheckResponse(status="SERVING")))

    async def Watch(self, request: HealthCheckRequest, call: Call) -> None:
        status = "SERVING" if request.service in self._service_names else "SERVICE_UNKNOWN"
        await call.send(HealthCheckResponse(status=status))
        await asyncio.Event().wait()


class ReflectionServicer:
    service = reflection.SERVICE_NAME

    def __init__(self, services: Sequence[str]) -> None:
        self._servicer: Any = reflection.aio.ReflectionServicer([*services, HealthServicer.service, self.service])

    async def ServerReflectionInfo(self, requests: AsyncIterator[ServerReflectionRequest], call: Call) -> None:
        async for response in self._servicer.ServerReflectionInfo(requests, None):
            await call.send(response)
