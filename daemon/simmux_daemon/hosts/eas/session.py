"""One EAS session: created once, then polled until it is ready and until it ends."""

import asyncio
from collections.abc import Mapping
from contextlib import suppress

from simmux.v1.device_pb2 import Device
from simmux_daemon.core.errors import Reason, SimmuxError
from simmux_daemon.core.tasks import Backoff
from simmux_daemon.hosts.eas.api import ExpoApi, RemoteConfig, had_no_effect
from simmux_daemon.hosts.eas.preview import Preview
from simmux_daemon.hosts.eas.settings import MAX_NORMAL_PRIORITY_MINUTES, Settings
from simmux_daemon.hosts.rental.clock import Stopwatch
from simmux_daemon.hosts.rental.ledger import Entry
from simmux_daemon.hosts.rental.rental import Rental, ReportStatus, create_ended_error
from simmux_daemon.upstream.agent_device.client import AgentDeviceClient, ServerAddress
from simmux_daemon.upstream.agent_device.session import AgentDeviceSession

FIRST_POLL_SECONDS = 0.1
POLL_SECONDS = 5.0
START_SECONDS = 15 * 60.0
# How long a start tolerates errors from Expo or from the session's preview server.
OUTAGE_SECONDS = 60.0
KEEP_AWAKE_SECONDS = 10.0


class EasSession(Rental):
    def __init__(
        self, entry: Entry, device: Device, api: ExpoApi, session_input: Mapping[str, object], settings: Settings
    ) -> None:
        limit_message = f"The EAS session reached its run limit of {settings.run_minutes} minutes."
        super().__init__(entry, device, settings.run_minutes, limit_message)
        self._api, self._session_input, self._settings = api, session_input, settings

    async def request_device(self, report_status: ReportStatus) -> None:
        # Never interrupted: the response has the id, which is the most reliable way to stop the session.
        report_status("Creating an EAS session")
        try:
            self.entry.id = (await self._api.create_session(self._session_input)).id
        except SimmuxError as error:
            if had_no_effect(error):
                self.entry.state = "refused"
                is_over_limit = self._settings.run_minutes > MAX_NORMAL_PRIORITY_MINUTES
                if is_over_limit and error.reason == Reason.REASON_HOST_REFUSED:
                    hint = (
                        f"run_minutes is {self._settings.run_minutes}, and Expo allows more than "
                        f"{MAX_NORMAL_PRIORITY_MINUTES} only for high-priority accounts. Lower it."
                    )
                    raise error.replace(remedy=f"{error.remedy} {hint}".strip()) from None
                raise
            message = f"{error.message} The session may have been created anyway."
            raise SimmuxError(error.reason, message, "simmux searches for it and stops it. Try again.") from None

    async def wait_until_usable(self, report_status: ReportStatus) -> None:
        config = await self._wait_until_ready(report_status)
        # Expo measures the run limit from this point.
        self.clock = Stopwatch()
        if not (config.preview_url and config.agent_device_url):
            remedy = 'On a Production or Enterprise plan, try `cors_origins = ["http://localhost"]` for this host.'
            raise SimmuxError(Reason.REASON_BOOT_FAILED, "Expo returned no video URL for the session.", remedy)
        report_status("Connecting to the device")
        preview = Preview(config.preview_url, config.preview_token or "", self.device.platform)
        self.closers.append(preview.close)
        client = AgentDeviceClient.from_address(ServerAddress(config.agent_device_url, config.agent_device_token))
        client.http.secrets |= self._api.secrets
        self.closers.append(client.close)
        self.agent_device = AgentDeviceSession(client, self.device.platform, await self._wait_for_device_id(preview))
        self.backend, self.capabilities = await preview.create_backend(self.agent_device)

    async def poll_service(self) -> None:
        session = await self._api.get_session(self.entry.id)
        if session.has_ended:
            default_cause = f"It was idle for {self._settings.idle_limit} minutes, or a user stopped it on expo.dev."
            cause = await self._api.get_job_errors(session.id) or default_cause
            self.end(create_ended_error(f"The EAS session ended. {cause}"), session.is_final)
        elif self.has_new_input and self.agent_device:
            # Older workers count only agent-device commands as activity, and would stop a session that is in use.
            self.has_new_input = False
            with suppress(SimmuxError, TimeoutError):
                async with asyncio.timeout(KEEP_AWAKE_SECONDS):
                    await self.agent_device.run_command("appstate")

    async def _wait_until_ready(self, report_status: ReportStatus) -> RemoteConfig:
        backoff = Backoff(FIRST_POLL_SECONDS, POLL_SECONDS, reset_after=START_SECONDS)
        queue_timer, response_timer = Stopwatch(), Stopwatch()
        start_timer: Stopwatch | None = None
        while True:
            try:
                session = await self._api.get_session(self.entry.id)
            except SimmuxError as error:
                if response_timer.awake_seconds > OUTAGE_SECONDS:
                    raise
                report_status(f"{error.message} Trying again")
            else:
                response_timer = Stopwatch()
                if session.has_ended:
                    self.is_ended_by_service = session.is_final
                    cause = await self._api.get_job_errors(session.id) or "Expo reported no reason."
                    raise SimmuxError(Reason.REASON_BOOT_FAILED, f"The EAS session ended as it started. {cause}")
                if session.status == "IN_PROGRESS" and session.remote_config:
                    return session.remote_config
                if session.status in ("NEW", "QUEUED") or (session.job and session.job.status in ("NEW", "IN_QUEUE")):
                    report_status(f"Waiting in Expo's queue ({queue_timer.elapsed_seconds:.0f} s)")
                else:
                    start_timer = start_timer or Stopwatch()
                    report_status(f"Starting the device ({start_timer.elapsed_seconds:.0f} s)")
            self._check_start_timeouts(queue_timer, start_timer)
            await backoff.wait()

    def _check_start_timeouts(self, queue_timer: Stopwatch, start_timer: Stopwatch | None) -> None:
        if start_timer and start_timer.elapsed_seconds > START_SECONDS:
            message = f"The EAS session did not start in {START_SECONDS / 60:g} minutes."
            raise SimmuxError(Reason.REASON_TIMED_OUT, message, "See its log on expo.dev.")
        if not start_timer and queue_timer.elapsed_seconds > self._settings.queue_minutes * 60:
            message = f"The EAS session was queued for {self._settings.queue_minutes} minutes."
            raise SimmuxError(Reason.REASON_NO_CAPACITY, message, "Try later, or raise `queue_minutes`.")

    async def _wait_for_device_id(self, preview: Preview) -> str:
        """Retry, since the tunnel can become available slightly later than the session."""
        backoff, timer = Backoff(FIRST_POLL_SECONDS, POLL_SECONDS), Stopwatch()
        while True:
            try:
                return await preview.get_device_id()
            except SimmuxError as error:
                if error.reason != Reason.REASON_HOST_UNAVAILABLE or timer.awake_seconds > OUTAGE_SECONDS:
                    raise SimmuxError(Reason.REASON_BOOT_FAILED, error.message, "Try again.") from None
            await backoff.wait()
