"""The session operations of Expo's GraphQL API."""

from collections.abc import Mapping

from pydantic import AliasPath, BaseModel, Field, JsonValue, RootModel, ValidationError

from simmux_daemon.core.errors import Reason, SimmuxError, create_limit_error
from simmux_daemon.hosts.eas.account import SIGN_IN_REMEDY, Credential
from simmux_daemon.transport.endpoint import Message
from simmux_daemon.transport.http_client import HttpClient, HttpResponse, parse_model, was_sent

REQUEST_SECONDS = 30.0
# Stopping is idempotent, and this timeout leaves an exiting daemon time for a second attempt.
STOP_SECONDS = 8.0
PAGE_SIZE = 100
MAX_PAGES = 200
_CHECK_SETTINGS_REMEDY = "Check the host's settings and the Expo plan."
FEATURE = "device-run-sessions"

_ACCOUNT_QUERY = """query SimmuxAccount($app: String!, $gates: [String!]) {
  meActor { __typename ... on UserActor { username } ... on Robot { firstName } }
  app { byId(appId: $app) { ownerAccount { name accountFeatureGates(filter: $gates) } } } }"""
_MODELS_QUERY = """query SimmuxModels { deviceRunSessions { profiles {
  ios { devices { identifier displayName } } android { devices { identifier displayName } } } } }"""
_CREATE_MUTATION = """mutation SimmuxCreate($input: CreateDeviceRunSessionInput!) {
  deviceRunSession { createDeviceRunSession(deviceRunSessionInput: $input) { id status } } }"""
_SESSION_QUERY = """query SimmuxPoll($id: ID!) { deviceRunSessions { byId(deviceRunSessionId: $id) {
  id status turtleJobRun { status }
  remoteConfig { __typename ... on AgentDeviceRunSessionRemoteConfig {
    agentDeviceRemoteSessionUrl agentDeviceRemoteSessionToken previewApiUrl webPreviewToken } } } } }"""
_ERRORS_QUERY = """query SimmuxErrors($id: ID!) { deviceRunSessions { byId(deviceRunSessionId: $id) {
  turtleJobRun { status errors { message } } } } }"""
_LIST_QUERY = """query SimmuxList($app: String!, $first: Int, $after: String, $filter: DeviceRunSessionFilterInput) {
  app { byId(appId: $app) { deviceRunSessionsPaginated(first: $first, after: $after, filter: $filter) {
    edges { node { id name tags status } } pageInfo { hasNextPage endCursor } } } } }"""
_STOP_MUTATION = """mutation SimmuxStop($id: ID!) {
  deviceRunSession { ensureDeviceRunSessionStopped(deviceRunSessionId: $id) { id status } } }"""


class Account(Message):
    actor: dict[str, str | None] | None = Field(validation_alias="meActor")
    owner: str = Field(validation_alias=AliasPath("app", "byId", "ownerAccount", "name"))
    gates: dict[str, JsonValue] = Field(
        validation_alias=AliasPath("app", "byId", "ownerAccount", "accountFeatureGates")
    )

    @property
    def user(self) -> str:
        actor = self.actor or {}
        return actor.get("username") or actor.get("firstName") or "a robot"


class Model(Message):
    identifier: str
    display_name: str


class _Profile(Message):
    devices: list[Model]


class RemoteConfig(Message):
    agent_device_url: str = Field("", validation_alias="agentDeviceRemoteSessionUrl", repr=False)
    agent_device_token: str = Field("", validation_alias="agentDeviceRemoteSessionToken", repr=False)
    preview_url: str | None = Field(None, validation_alias="previewApiUrl", repr=False)
    preview_token: str | None = Field(None, validation_alias="webPreviewToken", repr=False)


class _JobError(Message):
    message: str


class Job(Message):
    status: str
    errors: list[_JobError] | None = None


class Session(Message):
    # Restricted because it becomes part of a device name.
    id: str = Field(pattern=r"^[\w.-]{1,128}$")
    status: str
    name: str | None = None
    tags: list[str] | None = None
    job: Job | None = Field(None, validation_alias="turtleJobRun")
    remote_config: RemoteConfig | None = None

    @property
    def is_final(self) -> bool:
        return self.status in ("STOPPED", "ERRORED")

    @property
    def has_ended(self) -> bool:
        """The job can end before the session's status is updated."""
        return self.is_final or bool(self.job and self.job.status in ("CANCELED", "ERRORED", "FINISHED"))


class _Edge(Message):
    node: Session


class _Page(Message):
    edges: list[_Edge]
    has_next_page: bool = Field(validation_alias=AliasPath("pageInfo", "hasNextPage"))
    cursor: str | None = Field(None, validation_alias=AliasPath("pageInfo", "endCursor"))


class _Extensions(Message):
    error_code: str | None = None
    error_type: str | None = None
    is_transient: bool | None = None


class _Error(Message):
    message: str = ""
    extensions: _Extensions = _Extensions()

    @property
    def is_server_fault(self) -> bool:
        extensions = self.extensions
        return (
            bool(extensions.is_transient)
            or extensions.error_code == "INTERNAL_SERVER_ERROR"
            or extensions.error_type not in (None, "USER")
        )


class _Envelope(Message):
    data: JsonValue = None
    errors: list[_Error] | None = None


def had_no_effect(error: SimmuxError) -> bool:
    """Return whether the mutation that failed with `error` is known not to have run."""
    return error.reason == Reason.REASON_HOST_REFUSED or not was_sent(error)


class ExpoApi:
    """A rejected request raises HOST_REFUSED, and one with an unknown outcome raises HOST_UNAVAILABLE."""

    def __init__(self, url: str, credential: Credential) -> None:
        self.url, self.credential = url, credential
        # A job's errors can contain the tokens of its session.
        self.secrets = {credential.secret}

    def sanitize_text(self, text: str) -> str:
        return self._create_http_client().sanitize_text(text)

    async def get_account(self, project_id: str) -> Account:
        """Raise unless this credential may start sessions in the project."""
        account = await self._run_query(Account, _ACCOUNT_QUERY, {"app": project_id, "gates": [FEATURE]})
        if account.actor is None:
            raise self._create_credential_error()
        if account.gates.get(FEATURE) is not True:
            message = f"EAS Simulator is not enabled for the account {self.sanitize_text(account.owner)}."
            remedy = "Ask Expo for access, or use a project of an account that has it."
            raise SimmuxError(Reason.REASON_HOST_REFUSED, message, remedy)
        return account

    async def list_models(self) -> dict[str, list[Model]]:
        path = ("deviceRunSessions", "profiles")
        profiles = await self._run_query(RootModel[dict[str, _Profile]], _MODELS_QUERY, {}, *path)
        return {platform: profile.devices for platform, profile in profiles.root.items()}

    async def create_session(self, session_input: Mapping[str, object]) -> Session:
        """Never retry this call: it has no idempotency key."""
        path = ("deviceRunSession", "createDeviceRunSession")
        return await self._run_query(Session, _CREATE_MUTATION, {"input": session_input}, *path)

    async def get_session(self, session_id: str) -> Session:
        session = await self._run_query(Session, _SESSION_QUERY, {"id": session_id}, "deviceRunSessions", "byId")
        if config := session.remote_config:
            self.secrets |= {config.agent_device_token, config.preview_token or ""}
        return session

    async def get_job_errors(self, session_id: str) -> str:
        """Return an empty string if there are no errors or the query fails."""
        path = ("deviceRunSessions", "byId", "turtleJobRun")
        try:
            job = await self._run_query(Job, _ERRORS_QUERY, {"id": session_id}, *path)
        except SimmuxError:
            return ""
        return self.sanitize_text(" ".join(error.message for error in job.errors or ()))

    async def stop_session(self, session_id: str) -> None:
        path = ("deviceRunSession", "ensureDeviceRunSessionStopped")
        session = await self._run_query(Session, _STOP_MUTATION, {"id": session_id}, *path, timeout=STOP_SECONDS)
        if not session.is_final:
            cause = f"accepted the stop request, but still reports {self.sanitize_text(session.status)}"
            raise self._create_http_client().create_unavailable_error(cause)

    async def list_sessions(self, project_id: str, session_filter: Mapping[str, object]) -> list[Session]:
        sessions: list[Session] = []
        cursor = None
        for _ in range(MAX_PAGES):
            variables = {"app": project_id, "first": PAGE_SIZE, "after": cursor, "filter": session_filter}
            page = await self._run_query(_Page, _LIST_QUERY, variables, "app", "byId", "deviceRunSessionsPaginated")
            sessions += (edge.node for edge in page.edges)
            if not page.has_next_page:
                return sessions
            if page.cursor in (None, cursor):
                raise self._create_http_client().create_unavailable_error("returned a list that does not advance")
            cursor = page.cursor
        raise create_limit_error("Expo's list of sessions", f"{MAX_PAGES} pages")

    def _create_http_client(self) -> HttpClient:
        # One connection per request: a stale pooled connection would make the outcome of a create unknown.
        return HttpClient("Expo", self.secrets, keep_alive=False)

    async def _run_query[S: BaseModel](
        self, model_type: type[S], query: str, variables: Mapping[str, object], *path: str, timeout: float | None = None
    ) -> S:
        http, body = self._create_http_client(), {"query": query, "variables": variables}
        try:
            timeout = timeout or REQUEST_SECONDS
            response = await http.fetch_url("POST", self.url, self.credential.headers, json=body, timeout=timeout)
        finally:
            await http.close()
        envelope = parse_model(_Envelope, response.body) or _Envelope()
        if response.status != 200 or envelope.errors:
            raise self._create_response_error(response, envelope)
        data = envelope.data
        for key in path:
            data = data.get(key) if isinstance(data, dict) else None
        try:
            return model_type.model_validate(data)
        except ValidationError:
            raise http.create_unavailable_error("returned a response that simmux cannot parse") from None

    def _create_response_error(self, response: HttpResponse, envelope: _Envelope) -> SimmuxError:
        errors = envelope.errors or []
        details = self.sanitize_text("; ".join(error.message for error in errors)).rstrip(".")
        message = details or f"HTTP {response.status}"
        is_user_error = bool(errors) and all(error.extensions.error_type == "USER" for error in errors)
        # 408 and 499 are proxy timeouts, which can occur after the request was forwarded.
        is_client_error = 400 <= response.status < 499 and response.status != 408
        is_api_changed = any(
            error.extensions.error_code == "EAS_CLI_UPGRADE_REQUIRED" or error.message.startswith("Cannot query field")
            for error in errors
        )
        is_rejected = is_client_error or (response.status == 200 and (is_user_error or is_api_changed))
        if not is_rejected or envelope.data is not None or any(error.is_server_fault for error in errors):
            return self._create_http_client().create_unavailable_error(f"failed: {message}")
        if response.status in (401, 403):
            return self._create_credential_error()
        remedy = "Expo's API has changed. Upgrade simmux." if is_api_changed else _CHECK_SETTINGS_REMEDY
        return SimmuxError(Reason.REASON_HOST_REFUSED, f"Expo rejected the request: {message}.", remedy)

    def _create_credential_error(self) -> SimmuxError:
        message = f"Expo does not accept the credential from {self.credential.source}."
        return SimmuxError(Reason.REASON_HOST_REFUSED, message, SIGN_IN_REMEDY)
