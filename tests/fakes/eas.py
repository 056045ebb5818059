"""A fake of Expo's GraphQL API on loopback. It validates queries against a schema, and can be scripted to fail.

The operations of `script` are account, models, create, poll, list and stop.
"""

import inspect
import uuid
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

import graphql
from aiohttp import web

from tests.fakes.eas_tunnel import Tunnel
from tests.fakes.rented import FaultScript, start_background_loop

SCHEMA = graphql.build_schema(Path(__file__).with_suffix(".graphql").read_text())
PROJECT = "7f3c1a52-9b1e-4d0a-8c55-2f6e0d9a4b17"
TOKEN = "canary-expo-token-5b1f"
LOGIN = '{"id":"canary-expo-login-77c2","version":1}'
UNAUTHORIZED_TOKEN = "canary-expo-stranger-0d3e"
MAX_PAGE_SIZE = 50
MODELS = {
    "ios": [("iPhone 17 Pro", "iPhone 17 Pro"), ("iPad Air", "iPad Air")],
    "android": [("pixel_9", "Pixel 9")],
}
_OPERATIONS = {
    "createDeviceRunSession": "create",
    "ensureDeviceRunSessionStopped": "stop",
    "deviceRunSessionsPaginated": "list",
    "profiles": "models",
    "meActor": "account",
    "byId": "poll",
}


def build_error_body(message, kind="USER", **extensions):
    """Expo's `code` is the same for user errors and server errors."""
    merged_extensions = {
        "code": "INTERNAL_SERVER_ERROR",
        "errorType": kind,
        "errorCode": "VALIDATION_ERROR",
        **extensions,
    }
    return {"errors": [{"message": message, "extensions": merged_extensions}], "data": None}


@cache
def _parse_and_validate(query):
    document = graphql.parse(query)
    return document, graphql.validate(SCHEMA, document)


def _raise_graphql_error(message):
    raise graphql.GraphQLError(message, extensions=build_error_body(message)["errors"][0]["extensions"])


@dataclass
class Session:
    name: str
    tags: list
    status: str = "NEW"
    order: dict | None = None
    id: str = field(default_factory=lambda: str(uuid.uuid4()))
    job_status: str = "IN_QUEUE"
    job_errors: list = field(default_factory=list)
    stop_count: int = 0
    tunnel: Tunnel | None = None

    @property
    def is_live(self):
        return self.status not in ("STOPPED", "ERRORED")

    def to_graphql(self):
        errors = [{"errorCode": "UNKNOWN_ERROR", "message": message} for message in self.job_errors]
        return {
            **vars(self),
            "turtleJobRun": {"id": "job", "status": self.job_status, "errors": errors, "logFileUrls": []},
            "remoteConfig": self.tunnel.config if self.tunnel and self.status == "IN_PROGRESS" else None,
        }


class FakeExpo:
    def __init__(self, background):
        self.background = background
        self.invalid_queries = []
        self.reset()
        app = web.Application()
        app.router.add_post("/graphql", self._handle_graphql)
        self.url = background.call(background.serve, app, True) + "/graphql"

    def reset(self):
        self.script = FaultScript()
        self.sessions = []
        self.max_live_count = 0
        self.accounts = {f"Bearer {TOKEN}": "ada", LOGIN: "ada", f"Bearer {UNAUTHORIZED_TOKEN}": "mallory"}
        self.is_enabled = True
        # A session advances by one status at each poll, up to this one.
        self.final_status = "IN_PROGRESS"
        self.has_preview = True

    @property
    def own_sessions(self):
        return [session for session in self.sessions if session.order]

    @property
    def live_sessions(self):
        return [session for session in self.own_sessions if session.is_live]

    @property
    def foreign_sessions(self):
        return [session for session in self.sessions if not session.order]

    def get_session(self, device):
        return next(session for session in self.own_sessions if device.endswith(session.id))

    def add_foreign_session(self, name, tags=("simmux",)):
        """Add a session that simmux did not create, at the start of the list."""
        self.sessions.insert(0, Session(name, list(tags), "IN_PROGRESS", job_status="IN_PROGRESS"))

    def end_session(self, session, status="STOPPED"):
        """End `session` as an idle limit or a failure does."""
        self.background.call(self._end_session, session, status)

    def _end_session(self, session, status):
        session.status, session.job_status = status, "FINISHED"
        if session.tunnel:
            session.tunnel.shut_down()

    async def _handle_graphql(self, request):
        body = await request.json()
        document, problems = _parse_and_validate(body["query"])
        if problems:
            self.invalid_queries += problems
            return web.json_response({"errors": [problem.formatted for problem in problems]}, status=400)
        secret = request.headers.get("Authorization") or request.headers.get("expo-session")
        if secret not in self.accounts:
            return web.json_response(build_error_body(f"The bearer token is invalid: {secret}"), status=401)

        async def execute():
            root = self._build_resolvers(self.accounts[secret])
            result = graphql.execute(SCHEMA, document, root, variable_values=body["variables"])
            result = await result if inspect.isawaitable(result) else result
            self.invalid_queries += [error for error in result.errors or () if not error.extensions]
            return web.json_response(result.formatted)

        operation = next(name for field_name, name in _OPERATIONS.items() if field_name in body["query"])
        return await self.script.handle_request(operation, request, execute)

    def _build_resolvers(self, user):
        def require_authorization(resolve):
            return lambda _, **arguments: (
                resolve(**arguments) if user == "ada" else _raise_graphql_error("Entity not authorized")
            )

        def resolve_app(appId):
            if appId != PROJECT:
                _raise_graphql_error(f"Experience with id '{appId}' does not exist.")
            gates = {"name": "acme", "accountFeatureGates": lambda _, filter: dict.fromkeys(filter, self.is_enabled)}
            return {"ownerAccount": gates, "deviceRunSessionsPaginated": require_authorization(self._list_sessions)}

        profiles = {
            platform: {"devices": [{"identifier": key, "displayName": name} for key, name in models]}
            for platform, models in MODELS.items()
        }
        return {
            "meActor": {"__typename": "User", "id": user, "username": user},
            "app": {"byId": require_authorization(resolve_app)},
            "deviceRunSessions": {"byId": require_authorization(self._poll_session), "profiles": profiles},
            "deviceRunSession": {
                "createDeviceRunSession": require_authorization(self._create_session),
                "ensureDeviceRunSessionStopped": require_authorization(self._stop_session),
            },
        }

    def _find_session(self, session_id):
        return next((session for session in self.sessions if session.id == session_id), None) or _raise_graphql_error(
            "Not found"
        )

    def _create_session(self, deviceRunSessionInput):
        order = deviceRunSessionInput
        run, idle = order.get("maxRunTimeMinutes", 40), order.get("maxIdleTimeMinutes", 1)
        if order["appId"] != PROJECT or not 0 < len(order["name"].strip()) <= 255:
            _raise_graphql_error("Invalid input")
        if not 0 < idle <= run <= 40:
            _raise_graphql_error("maxRunTimeMinutes must be at most 40 for normal priority")
        if "corsOrigins" in order:
            _raise_graphql_error("corsOrigins requires a Production or Enterprise plan")
        self.sessions.append(session := Session(order["name"], [tag.lower() for tag in order["tags"]], order=order))
        self.max_live_count = max(self.max_live_count, len(self.live_sessions))
        return session.to_graphql()

    async def _poll_session(self, deviceRunSessionId):
        session = self._find_session(deviceRunSessionId)
        next_status = {"NEW": "QUEUED", "QUEUED": "STARTING", "STARTING": "IN_PROGRESS"}.get(session.status)
        if next_status and session.status != self.final_status:
            if next_status == "IN_PROGRESS":
                platform = session.order["platform"].lower()
                session.tunnel = await Tunnel.open(self.background, platform, self.has_preview)
            if session.is_live:
                session.status = next_status
            if next_status == "STARTING" and session.job_status == "IN_QUEUE":
                session.job_status = "IN_PROGRESS"
        return session.to_graphql()

    def _stop_session(self, deviceRunSessionId):
        session = self._find_session(deviceRunSessionId)
        session.stop_count += 1
        if session.is_live:
            self._end_session(session, "STOPPED")
        return session.to_graphql()

    def _list_sessions(self, first=MAX_PAGE_SIZE, after=None, filter=None):
        criteria = filter or {}
        matches = [
            session
            for session in self.sessions
            if criteria.get("name", "").lower() in session.name.lower()
            and {tag.lower() for tag in criteria.get("tags", ())} <= set(session.tags)
            and session.status in criteria.get("statuses", [session.status])
        ]
        start = [session.id for session in matches].index(after) + 1 if after else 0
        page = matches[start : start + min(first, MAX_PAGE_SIZE)]
        return {
            "edges": [{"cursor": session.id, "node": session.to_graphql()} for session in page],
            "pageInfo": {"hasNextPage": start + len(page) < len(matches), "endCursor": page[-1].id if page else None},
        }


@contextmanager
def start_fake_expo():
    with start_background_loop() as loop:
        expo = FakeExpo(loop)
        yield expo
        assert not expo.invalid_queries
