"""The EAS host: one pool per platform, and the session that each boot creates."""

from collections.abc import Callable
from contextlib import suppress

from simmux.v1.device_pb2 import Device
from simmux_daemon.core.errors import SimmuxError, create_limit_error
from simmux_daemon.hosts.base import HostContext
from simmux_daemon.hosts.eas.account import find_credential, find_project_id
from simmux_daemon.hosts.eas.api import Account, ExpoApi, Model
from simmux_daemon.hosts.eas.reclaim import format_session_name, format_session_tag
from simmux_daemon.hosts.eas.session import EasSession
from simmux_daemon.hosts.eas.settings import Settings
from simmux_daemon.hosts.rental.host import POOLS, PollIntervals, RentalHost, choose_model, create_pool
from simmux_daemon.hosts.rental.ledger import Entry
from simmux_daemon.hosts.rental.rental import Rental
from simmux_daemon.hosts.rental.settings import reveal_token

POLL_INTERVALS = PollIntervals(rental=15.0, pools=600.0)
MAX_MODEL_CHARACTERS = 200


class EasHost(RentalHost):
    kind = "eas"
    limit_setting = "max_sessions"
    check_name = "account"

    def __init__(self, context: HostContext, settings: Settings, intervals: PollIntervals = POLL_INTERVALS) -> None:
        super().__init__(context, settings.api_url, reveal_token(settings.token), settings.max_sessions, intervals)
        self.agents_may_rent = settings.agents_may_rent
        self._settings = settings
        self._models: dict[str, list[Model]] = {}

    async def list_pools(self) -> list[Device]:
        api, _, _ = await self._authenticate_account()
        # Expo's own clients do not use this query, so it may be removed. A model can be named without it.
        with suppress(SimmuxError):
            self._models = await api.list_models()
        return [create_pool(name, "EAS", self._list_model_names(name), billed=True) for name in POOLS]

    async def prepare_rental(self, platform: str, model: str) -> Callable[[Entry], Rental]:
        settings = self._settings
        requested_model = model.strip() or (settings.ios_model if platform == "ios" else settings.android_model)
        build_id = settings.ios_build_id if platform == "ios" else settings.android_build_id
        identifier, display_name = self._resolve_model(platform, requested_model)
        api, project_id, account = await self._authenticate_account()

        def create_rental(entry: Entry) -> Rental:
            entry.project_id, entry.account = project_id, api.sanitize_text(account.user)
            entry.login = api.credential.secret if api.credential.is_login else ""
            session_input: dict[str, object] = {
                "appId": project_id,
                "platform": platform.upper(),
                "type": "AGENT_DEVICE",
                "name": format_session_name(entry),
                "tags": ["simmux", format_session_tag(entry), *settings.tags],
                "maxRunTimeMinutes": settings.run_minutes,
                "maxIdleTimeMinutes": settings.idle_limit,
            }
            optional = {
                platform: identifier and {"deviceIdentifier": identifier},
                "buildId": build_id and str(build_id),
                "corsOrigins": settings.cors_origins,
            }
            session_input |= {key: value for key, value in optional.items() if value}
            device = Device(display_name=display_name, platform=POOLS[platform], billed=True)
            return EasSession(entry, device, api, session_input, settings)

        return create_rental

    async def describe_service(self) -> str:
        api, project_id, account = await self._authenticate_account()
        return api.sanitize_text(f"{account.user}, by {api.credential.source}; {account.owner} pays for {project_id}")

    async def _authenticate_account(self) -> tuple[ExpoApi, str, Account]:
        """Read the credential and project again on each call, since `eas login` can run at any time."""
        settings = self._settings
        api = ExpoApi(self.url, find_credential(self.token))
        if settings.project_id or not settings.project_dir:
            project_id = str(settings.project_id)
        else:
            project_id = find_project_id(settings.project_dir)
        return api, project_id, await api.get_account(project_id)

    def _list_model_names(self, platform: str) -> list[str]:
        return [model.display_name for model in self._models.get(platform, ())]

    def _resolve_model(self, platform: str, requested_model: str) -> tuple[str, str]:
        """Return the model's Expo identifier and display name."""
        if len(requested_model) > MAX_MODEL_CHARACTERS:
            raise create_limit_error("A model's name", f"{MAX_MODEL_CHARACTERS} characters")
        if not requested_model:
            return "", "iPhone on EAS" if platform == "ios" else "Android on EAS"
        if not (models := self._models.get(platform)):
            return requested_model, requested_model
        names = {name: model.identifier for model in models for name in (model.display_name, model.identifier)}
        identifier = choose_model(requested_model, names, self._list_model_names(platform))
        return identifier, next(model.display_name for model in models if model.identifier == identifier)
