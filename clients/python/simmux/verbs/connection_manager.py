"""A daemon connection that starts the daemon on demand, and reconnects after a restart."""

import asyncio
import os
from contextlib import suppress

from simmux import __version__, discovery
from simmux.aio import AsyncClient
from simmux.errors import SimmuxError
from simmux.v1.auth_pb2 import DeriveTokenRequest
from simmux.v1.daemon_pb2 import GetDaemonRequest
from simmux.v1.errors_pb2 import Reason
from simmux.v1.options_pb2 import Scope

CONTROL_TIMEOUT_SECONDS = 20.0


class ConnectionManager:
    def __init__(self, actor: str = "") -> None:
        """With an `actor`, the token is narrowed to the agent scope. Without one, the caller is the user."""
        self.actor = actor
        self.current_client: AsyncClient | None = None
        self._connect_lock = asyncio.Lock()

    async def get_client(self) -> AsyncClient:
        """Validate the connection before a call rather than retry after it, since a tap must never be sent twice."""
        async with self._connect_lock:
            if self.current_client and not self._is_usable(self.current_client):
                await self.close()
            self.current_client = self.current_client or await self._open_client()
            return self.current_client

    async def close(self) -> None:
        if client := self.current_client:
            self.current_client = None
            await client.close()

    async def get_version_note(self) -> str:
        """Return a note if the daemon has another version, and otherwise ""."""
        with suppress(SimmuxError):
            if self.current_client:
                daemon = await self.current_client.daemon_service.GetDaemon(
                    GetDaemonRequest(), timeout=CONTROL_TIMEOUT_SECONDS
                )
                if daemon.version != __version__:
                    return (
                        f"The daemon is simmux {daemon.version} and this client is {__version__}. "
                        "Upgrade the older one; `simmux stop` replaces a daemon that an upgrade left running."
                    )
        return ""

    @staticmethod
    def _is_usable(client: AsyncClient) -> bool:
        if os.environ.get("SIMMUX_ADDRESS"):
            # A failing channel rejects calls until its next reconnect attempt, even if the daemon is back.
            return client.channel.get_state().name != "TRANSIENT_FAILURE"
        local = discovery.find_running_daemon()
        return local is not None and local.pid == client.daemon_pid

    async def _open_client(self) -> AsyncClient:
        client = await asyncio.to_thread(AsyncClient, actor=self.actor, start_daemon=True)
        if self.actor:
            try:
                request = DeriveTokenRequest(scope=Scope.SCOPE_AGENT)
                client.use_token(
                    (await client.auth_service.DeriveToken(request, timeout=CONTROL_TIMEOUT_SECONDS)).secret
                )
            except BaseException as error:
                # A view token cannot derive an agent token, and is already narrower.
                if not (isinstance(error, SimmuxError) and error.reason == Reason.REASON_PERMISSION_DENIED):
                    await client.close()
                    raise
        return client
