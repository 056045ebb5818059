"""One lease: allocated through Simlock's agent-device proxy with an id that is in the ledger, and then renewed."""

import re
from collections.abc import Mapping
from contextlib import suppress
from functools import partial

from pydantic import Field

from simmux.v1.device_pb2 import Device, Platform
from simmux_daemon.core.errors import Reason, SimmuxError
from simmux_daemon.core.tasks import Backoff, cancel, spawn
from simmux_daemon.device.interfaces import DeviceBackend
from simmux_daemon.hosts.rental.clock import Stopwatch
from simmux_daemon.hosts.rental.ledger import Entry
from simmux_daemon.hosts.rental.rental import Rental, ReportStatus, create_ended_error
from simmux_daemon.hosts.simlock.drivers import LeasedEmulator, LeasedSimulator
from simmux_daemon.hosts.simlock.settings import AGENT_DEVICE_PATH
from simmux_daemon.transport.endpoint import Message
from simmux_daemon.transport.http_client import parse_model, was_sent
from simmux_daemon.upstream.agent_device.client import AgentDeviceClient, ServerAddress, parse_result
from simmux_daemon.upstream.agent_device.session import AgentDeviceSession, Lease
from simmux_daemon.upstream.agent_device.tree import AgentDeviceTreeReader
from simmux_daemon.upstream.simlock.api import (
    UNKNOWN_LEASE,
    LeaseEnd,
    SimlockApi,
    create_disabled_error,
    format_lease_route,
)
from simmux_daemon.upstream.simlock.input import (
    ANDROID_INPUT_CAPABILITIES,
    IOS_INPUT_CAPABILITIES,
    LeaseInput,
    LeaseSocket,
)
from simmux_daemon.upstream.simlock.runner import ExecRunner
from simmux_daemon.upstream.simlock.video import LEASE_SOURCE_TIMEOUTS, LeaseSource

TTL_SECONDS = 300.0
# Longer than the proxy's own queue timeout of 330 s.
ALLOCATE_SECONDS = 420.0
# How long a restarted gateway may report an existing lease as unknown.
RESTART_SECONDS = 60.0
# The proxy reports the cause of a rejection only in its message text.
_NO_CAPACITY = re.compile(r"capacity|no (free|available) device|queue", re.IGNORECASE)


class _GrantedLease(Message):
    lease_id: str = Field(pattern=r"^[\w-]{1,64}$")
    backend: str
    device_key: str = Field(pattern=r"^\w+:\w+:.+")
    tenant_id: str = "proxy"


class SimlockLease(Rental):
    def __init__(
        self, entry: Entry, device: Device, api: SimlockApi, selection: Mapping[str, str], minutes: int
    ) -> None:
        super().__init__(entry, device, minutes, f"The Simlock lease reached its age limit of {minutes} minutes.")
        self._api, self._selection = api, selection
        self._client = AgentDeviceClient.from_address(ServerAddress(api.url + AGENT_DEVICE_PATH, api.token), "Simlock")
        # All users of one token share a tenant, so `runId` and `clientId` must be unique.
        self._scope = {"tenantId": "proxy", "runId": entry.key, "clientId": entry.key, "leaseProvider": "proxy"}
        self._ttl = TTL_SECONDS
        self._renewal_timer = Stopwatch()
        self._unknown_timer: Stopwatch | None = None
        self.closers += [api.close, self._client.close]

    async def request_device(self, report_status: ReportStatus) -> None:
        report_status("Waiting for Simlock to find a device")
        key = self.entry.key
        params = {"session": f"simmux-{key}", "leaseId": key, "ttlMs": int(TTL_SECONDS * 1000)}
        params |= {**self._scope, **self._selection}
        allocate = self._client.call_method("agent_device.lease.allocate", params, ALLOCATE_SECONDS)
        try:
            # Closing the connection removes the request from the queue.
            data = self._client.extract_result(await self.run_until_ended(allocate), "allocate")
        except SimmuxError as error:
            raise self._handle_allocate_error(error) from None
        self._granted = parse_result(_GrantedLease, data.get("lease"))
        self.entry.id = self._granted.lease_id

    async def wait_until_usable(self, report_status: ReportStatus) -> None:
        report_status("Connecting to the device")
        api, granted, lease_id = self._api, self._granted, self.entry.id
        is_ios = self.device.platform == Platform.PLATFORM_IOS
        lease = await api.get_lease(lease_id)
        self.device.display_name = lease.device or self.device.display_name
        self.device.os_version = lease.os and (f"iOS {lease.os}" if is_ios else f"Android API {lease.os}")
        # The operator may have capped the TTL.
        self._ttl = lease.ttl_ms / 1000
        self.poll_seconds = min(self.poll_seconds, max(self._ttl / 3, 0.1))
        self.closers.insert(0, partial(cancel, spawn(self._watch_for_loss(), "watching a lease")))

        scope = self._scope | {"tenantId": granted.tenant_id, "leaseId": lease_id, "deviceKey": granted.device_key}
        scope |= {"leaseBackend": granted.backend, "sessionIsolation": "tenant"}
        target = granted.device_key.split(":", 2)[2]
        lease_binding = Lease(lease_id, scope, self._mark_lost)
        session = AgentDeviceSession(self._client, self.device.platform, target, lease_binding)
        await session.ensure_open()

        input_capabilities = IOS_INPUT_CAPABILITIES if is_ios else ANDROID_INPUT_CAPABILITIES
        socket = LeaseSocket(api, lease_id, input_capabilities, self._mark_lost)
        runner = ExecRunner(api, lease_id)
        self.closers.append(socket.endpoint.close)
        driver = LeasedSimulator(runner, session, socket) if is_ios else LeasedEmulator(runner, session)
        bind_app = driver.bind_foreground_app if isinstance(driver, LeasedSimulator) else None
        tree = AgentDeviceTreeReader(session, bind_app)
        sink = LeaseInput(socket, driver.set_orientation, driver.type_text)
        self.agent_device, self.capabilities = session, input_capabilities | driver.capabilities
        self.backend = DeviceBackend(LeaseSource(socket, is_ios), sink, tree, driver, LEASE_SOURCE_TIMEOUTS.keyframe)
        self.clock = Stopwatch()

    async def poll_service(self) -> None:
        try:
            await self._api.request("POST", format_lease_route(self.entry.id, "/renew"), {})
        except SimmuxError as error:
            if error.reason == Reason.REASON_DEVICE_NOT_RUNNING:
                self._mark_lost(error)
            elif error.metadata.get("code") == UNKNOWN_LEASE:
                self._handle_unknown_lease()
            raise
        self._renewal_timer, self._unknown_timer = Stopwatch(), None

    def _handle_unknown_lease(self) -> None:
        """One 404 is inconclusive: a restarted gateway learns of a lease only when its worker reports."""
        self._unknown_timer = self._unknown_timer or Stopwatch()
        if self._renewal_timer.elapsed_seconds > self._ttl:
            cause = self._api.create_lease_ended_error("expired")
        elif self._unknown_timer.awake_seconds > RESTART_SECONDS:
            cause = create_ended_error(f"Simlock has not known the lease for {RESTART_SECONDS:g} s, so it has ended.")
        else:
            return
        self.entry.state = "missing"
        self.end(cause)

    def _mark_lost(self, cause: SimmuxError) -> SimmuxError:
        return self.end(cause, by_service=True)

    async def _watch_for_loss(self) -> None:
        backoff = Backoff(initial_delay=0.5, max_delay=30.0)
        while True:
            with suppress(SimmuxError):
                async with self._api.open_event_stream("GET", format_lease_route(self.entry.id, "/events")) as events:
                    async for name, data in events:
                        if name == "lease_lost":
                            lease_end = parse_model(LeaseEnd, data) or LeaseEnd()
                            self._mark_lost(self._api.create_lease_ended_error(lease_end.reason))
                            return
            await backoff.wait()

    def _handle_allocate_error(self, error: SimmuxError) -> SimmuxError:
        status = error.metadata.get("status", "")
        if status.startswith("4") or not was_sent(error):
            self.entry.state = "refused"
        if status == "404":
            return create_disabled_error("The agent-device proxy, which simmux leases through,", "agent-device")
        if status == "504" or (status == "400" and _NO_CAPACITY.search(error.message)):
            detail = "It stayed full while simmux waited." if status == "504" else error.message
            message = f"Simlock has no free device. {detail}"
            return SimmuxError(Reason.REASON_NO_CAPACITY, message, "Try later, or another model.")
        if error.reason == Reason.REASON_ACTION_FAILED:
            return SimmuxError(Reason.REASON_HOST_REFUSED, error.message, "Check the model and the version.")
        return error
