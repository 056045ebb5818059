"""The composition root: builds every component, serves, and shuts down in reverse order."""

import asyncio
import logging
import secrets
import shutil
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass
from pathlib import Path

from simmux.v1.auth_pb2 import TicketUse
from simmux_daemon.actions.device import DeviceActions
from simmux_daemon.actions.redaction import Secrets
from simmux_daemon.auth.open_calls import OpenCalls
from simmux_daemon.auth.tickets import Tickets
from simmux_daemon.auth.tokens import Tokens, create_unauthenticated_error
from simmux_daemon.core.errors import Reason, SimmuxError
from simmux_daemon.core.tasks import cancel, spawn
from simmux_daemon.device.event_log import EventLog
from simmux_daemon.device.running import PerDevice, PerDeviceName, RunningDevice
from simmux_daemon.fleet.config import Config, ConfigFile
from simmux_daemon.fleet.fleet import Fleet
from simmux_daemon.fleet.host_manager import HostManager
from simmux_daemon.rpc.device_label import add_device_labels
from simmux_daemon.rpc.forward import Forwarder
from simmux_daemon.rpc.guard import Guard, Handlers, Servicer
from simmux_daemon.rpc.listeners.addresses import Listeners, plan_listeners
from simmux_daemon.rpc.server import create_listen_error, start_server
from simmux_daemon.rpc.services.action import ActionServicer
from simmux_daemon.rpc.services.auth import AuthServicer
from simmux_daemon.rpc.services.automation import AutomationServicer
from simmux_daemon.rpc.services.daemon import DaemonServicer
from simmux_daemon.rpc.services.device import DeviceServicer
from simmux_daemon.rpc.services.host import HostServicer
from simmux_daemon.rpc.services.screen import ScreenServicer
from simmux_daemon.rpc.services.standard import HealthServicer, ReflectionServicer
from simmux_daemon.screen.pipeline.timeouts import ScreenTimeouts
from simmux_daemon.screen.screen import Screen
from simmux_web import start_bridge

DRAIN_SECONDS = 2.0

log = logging.getLogger(__name__)


@dataclass
class Addresses:
    # Plain gRPC on loopback, as HOST:PORT.
    local: str = ""
    public: str = ""
    web: str = ""


def _create_screen(device: RunningDevice) -> Screen:
    timeout = device.backend.first_frame_timeout
    return Screen(device, ScreenTimeouts(first_frame=timeout)) if timeout else Screen(device)


class App:
    def __init__(self, home: Path, config_file: ConfigFile, config: Config) -> None:
        self.home = home
        self.config = config
        self.instance = secrets.token_hex(8)
        self.stopping = asyncio.Event()
        self.addresses = Addresses()
        self.notes: list[str] = []
        self.tokens = Tokens(home)
        self.tickets = Tickets(self.tokens)
        self.open_calls = OpenCalls()
        self.fleet = Fleet()
        self.host_manager = HostManager(self.fleet, config_file, home, self.instance)

    def create_owner_link(self) -> str:
        return self._format_panel_link(self.tickets.issue_ticket(self.tokens.owner, TicketUse.TICKET_USE_PANEL))

    def _sign_out(self, secret: str) -> None:
        self.tokens.sign_out(self.tokens.authenticate_secret(secret))
        self.open_calls.cancel_calls(create_unauthenticated_error("The panel signed out."), self.tokens.is_revoked)

    @asynccontextmanager
    async def serve(self, implicit_host: str | None) -> AsyncIterator[None]:
        settings = self.config.daemon
        plan = await plan_listeners(
            listen=settings.listen,
            web=settings.web,
            tls_cert=settings.tls_cert,
            tls_key=settings.tls_key,
            tailscale=settings.tailscale,
            home=self.home,
        )
        self.notes = plan.notes
        # Shutdown order: calls, listeners, devices, hosts.
        async with AsyncExitStack() as stack:
            cause = SimmuxError(Reason.REASON_DAEMON_UNAVAILABLE, "The daemon is stopping.", "Retry after it restarts.")
            stack.push_async_callback(self.host_manager.stop_all)
            stack.push_async_callback(self.fleet.close_devices, cause)
            await self._start_listeners(plan, self._create_handlers(stack), stack)
            stack.push_async_callback(self._cancel_calls, cause)
            stack.push_async_callback(cancel, spawn(plan.renew_certificates(), "certificates"))
            self.host_manager.start_all(self.config, implicit_host)
            yield

    def _create_handlers(self, stack: AsyncExitStack) -> Handlers:
        fleet, events, screens = self.fleet, EventLog(), PerDevice(_create_screen)
        # Not in the system's temporary directory, which may be in memory. A killed daemon leaves its uploads here.
        upload_directory = self.home / "uploads"
        shutil.rmtree(upload_directory, ignore_errors=True)
        device_secrets = PerDeviceName(lambda _: Secrets())
        actions = PerDevice(
            lambda device: DeviceActions(
                device, screens(device), upload_directory=upload_directory, secrets=device_secrets(device)
            )
        )
        automation = AutomationServicer(fleet, screens, actions, events)
        stack.push_async_callback(automation.close)
        servicers: list[Servicer] = [
            DaemonServicer(self.instance, fleet, self.open_calls, self.stopping.set),
            AuthServicer(self.tokens, self.tickets, self.open_calls, self._format_panel_link),
            HostServicer(fleet, self.host_manager),
            DeviceServicer(fleet),
            ScreenServicer(fleet, screens, events),
            ActionServicer(fleet, actions, events),
            automation,
        ]
        names = [servicer.service for servicer in servicers]
        guard = Guard(self.tokens, self.open_calls, add_device_labels(fleet, Forwarder(fleet).route_method))
        return guard.create_handlers([*servicers, HealthServicer(names), ReflectionServicer(names)])

    async def _start_listeners(self, plan: Listeners, handlers: Handlers, stack: AsyncExitStack) -> None:
        server, ports = await start_server(handlers, plan.grpc)
        stack.push_async_callback(server.stop, DRAIN_SECONDS)
        try:
            bridge = await start_bridge(
                handlers,
                redeem=self.tickets.redeem_ticket,
                sign_out=self._sign_out,
                host=plan.web.host,
                port=plan.web.port,
                ssl_context=plan.web.certificate.ssl_context if plan.web.certificate else None,
                allowed_hosts=[*plan.allowed_hosts, *self.config.daemon.allowed_hosts],
                allowed_origins=self.config.daemon.allowed_origins,
            )
        except OSError:
            raise create_listen_error(plan.web, "--web") from None
        stack.push_async_callback(bridge.close)
        local_address = plan.grpc[0].format_url(ports[0]).removeprefix("http://")
        self.addresses = Addresses(local_address, plan.grpc[-1].format_url(ports[-1]), plan.web.format_url(bridge.port))

    async def _cancel_calls(self, cause: SimmuxError) -> None:
        self.open_calls.rejection_error = cause
        if cancelled_calls := self.open_calls.cancel_calls(cause):
            await asyncio.wait(cancelled_calls, timeout=DRAIN_SECONDS)

    def _format_panel_link(self, ticket: str) -> str:
        return f"{self.addresses.web}/#ticket={ticket}"
