"""The Simlock host: one pool for each platform in the catalog."""

from collections.abc import Callable

from simmux.v1.device_pb2 import Device
from simmux_daemon.core.errors import Reason, SimmuxError
from simmux_daemon.hosts.base import HostContext
from simmux_daemon.hosts.rental.host import POOLS, PollIntervals, RentalHost, choose_model, create_pool
from simmux_daemon.hosts.rental.ledger import Entry
from simmux_daemon.hosts.rental.rental import Rental
from simmux_daemon.hosts.rental.settings import reveal_token
from simmux_daemon.hosts.simlock.lease import SimlockLease
from simmux_daemon.hosts.simlock.settings import TOKEN_REMEDY, Settings, find_token
from simmux_daemon.upstream.simlock.api import Identity, SimlockApi

POLL_INTERVALS = PollIntervals(rental=60.0, pools=60.0)


class SimlockHost(RentalHost):
    kind = "simlock"
    limit_setting = "max_leases"
    check_name = "catalog"

    def __init__(self, context: HostContext, settings: Settings, intervals: PollIntervals = POLL_INTERVALS) -> None:
        super().__init__(context, settings.url, reveal_token(settings.token), settings.max_leases, intervals)
        self._settings = settings

    async def list_pools(self) -> list[Device]:
        _, models = await self._fetch_catalog()
        return [create_pool(name, "Simlock", models[name], billed=False) for name in POOLS if name in models]

    async def prepare_rental(self, platform: str, model: str) -> Callable[[Entry], Rental]:
        settings, is_ios = self._settings, platform == "ios"
        identity, models = await self._fetch_catalog()
        if not (available := models.get(platform)):
            remedy = "Its workers may be reconnecting. Try again, or ask its operator."
            raise SimmuxError(Reason.REASON_NO_CAPACITY, f"Simlock offers no {platform} device at present.", remedy)
        requested_model = model.strip() or (settings.ios_model if is_ios else settings.android_model)
        selection = {
            "platform": platform,
            "backend": f"{platform}-instance",
            "device": requested_model and choose_model(requested_model, {name: name for name in available}, available),
            "osVersion": settings.ios_version if is_ios else settings.android_version,
        }

        def create_rental(entry: Entry) -> Rental:
            api = self._create_api()
            entry.account = api.http.sanitize_text(identity.name)
            device = Device(display_name=selection["device"], platform=POOLS[platform])
            return SimlockLease(entry, device, api, {k: v for k, v in selection.items() if v}, settings.lease_minutes)

        return create_rental

    async def describe_service(self) -> str:
        _, models = await self._fetch_catalog()
        return ", ".join(f"{len(names)} {platform} models" for platform, names in models.items())

    def _create_api(self) -> SimlockApi:
        return SimlockApi(self.url, find_token(self.url, self.token))

    async def _fetch_catalog(self) -> tuple[Identity, dict[str, list[str]]]:
        """Return the token's identity, and the leasable models of each platform."""
        api = self._create_api()
        try:
            identity = await api.get_identity()
            if identity.role != "agent":
                role = api.http.sanitize_text(identity.role)
                message = f"The Simlock token has the role {role}, which cannot drive devices."
                raise SimmuxError(Reason.REASON_HOST_REFUSED, message, TOKEN_REMEDY)
            return identity, {entry.platform: entry.leasable_models for entry in await api.get_catalog()}
        finally:
            await api.close()
