"""The interface that every host kind implements."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Protocol
from urllib.parse import quote

import grpc
from pydantic import AfterValidator, BaseModel, ConfigDict
from yarl import URL

from simmux.v1.device_pb2 import Device, Progress
from simmux.v1.host_pb2 import Check
from simmux.v1.screen_pb2 import InputEvent
from simmux_daemon.auth.caller import Caller, get_scope_name
from simmux_daemon.core.errors import Reason, SimmuxError
from simmux_daemon.device.interfaces import DeviceBackend, InputSink

if TYPE_CHECKING:
    from simmux_daemon.upstream.agent_device.session import AgentDeviceSession

BOOT_SECONDS = 300.0
SHUTDOWN_SECONDS = 45.0

OnProgress = Callable[[Progress], None]


def _expand_user(path: Path) -> Path:
    try:
        return path.expanduser()
    except RuntimeError:
        raise ValueError(f"{path.parts[0]} is not a user's home directory; a path in yours begins with ~/") from None


def _validate_url(text: str) -> str:
    url = URL(text.strip())
    if url.scheme not in ("http", "https") or not url.host:
        raise ValueError("it must begin with http:// or https://")
    if url.user or url.password or url.query_string or url.fragment:
        raise ValueError("it accepts no user, password, query or fragment; put a token in `token`")
    return str(url).rstrip("/")


ServiceUrl = Annotated[str, AfterValidator(_validate_url)]
# A path on the daemon's machine, which may begin with `~`.
UserPath = Annotated[Path, AfterValidator(_expand_user)]


def create_check(name: str, finding: str, problem: SimmuxError | None = None) -> Check:
    return Check(name=name, finding=finding, error=problem.to_proto() if problem else None)


class HostSettings(BaseModel):
    """A `[hosts.NAME]` table without its `kind`. Keep secrets in `SecretStr` fields."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    def get_rental_token(self, service_url: str) -> str | None:
        """Return the `token` setting if it may release older rentals at `service_url`, and otherwise None."""
        return None


@dataclass(frozen=True)
class HostContext:
    name: str
    home: Path
    # The instance id of this daemon, and those of the daemons that it reaches through peers.
    instance: str
    get_peer_instances: Callable[[], set[str]]
    # Whether the named host is running, and so releases its own ledger entries.
    is_renting: Callable[[str], bool] = lambda _: True


class ReportDevices(Protocol):
    def __call__(self, devices: Sequence[Device], problem: SimmuxError | None = None) -> None:
        """Replace the host's device list. Each `name` is the bare id, which the fleet prefixes with the host name."""


@dataclass(frozen=True)
class Delegate:
    """The peer daemon to which the calls for a device are forwarded."""

    channel: grpc.aio.Channel
    metadata: Sequence[tuple[str, str]]
    device: str

    def build_metadata(self, caller: Caller) -> tuple[tuple[str, str], ...]:
        """Return the metadata of a forwarded call, which keeps the name of `caller` and at most its scope."""
        actor, scope = quote(caller.name, " ()"), get_scope_name(caller.scope)
        return (*self.metadata, ("simmux-actor", actor), ("simmux-scope", scope))


@dataclass(frozen=True)
class ObservedInput:
    """An InputSink that calls `on_send` before it passes each event to `sink`."""

    sink: InputSink
    on_send: Callable[[], None]

    async def send(self, event: InputEvent) -> None:
        self.on_send()
        await self.sink.send(event)

    async def flush(self) -> None:
        await self.sink.flush()

    async def close(self) -> None:
        await self.sink.close()


class Host(ABC):
    """Each module in `registry.py` defines a `Settings` class and `create_host(context, settings) -> Host`."""

    # Whether the `agent` scope may start this host's billed devices.
    agents_may_rent = False

    @abstractmethod
    async def run(self, report: ReportDevices) -> None:
        """Connect, report the devices now and after each change, and run until cancelled.

        After a SimmuxError, the fleet shows it, marks the devices unreachable, and calls `run` again with backoff.
        """

    @abstractmethod
    async def boot(self, device_id: str, model: str, on_progress: OnProgress) -> str:
        """Return the id of the device (a new id, for a pool) once it is usable and reported as running."""

    @abstractmethod
    async def shutdown(self, device_id: str) -> None:
        """Return once the device is reported as off."""

    @abstractmethod
    def create_backend(self, device_id: str) -> DeviceBackend:
        """Called once for each boot of a device, when it is first used."""

    async def close(self) -> None:  # noqa: B027
        """Stop everything that this host started. Called once, after `run` was cancelled."""

    async def run_checks(self) -> list[Check]:
        """Return read-only diagnostics in addition to the connection state."""
        return []

    async def set_up(self, agent_device: bool, on_progress: OnProgress) -> None:
        """Install tools, with the user's consent. The fleet then restarts `run`."""
        raise SimmuxError(Reason.REASON_UNSUPPORTED, "This kind of host has nothing to install.")

    def get_end_cause(self, device_id: str) -> SimmuxError | None:
        """Return why the device stopped or was removed from the list, if the host knows."""
        return None

    def get_delegate(self, device_id: str) -> Delegate | None:
        return None

    def get_peer_instances(self) -> set[str]:
        return set()

    def get_agent_device_session(self, device_id: str) -> AgentDeviceSession | None:
        """Return the agent-device session of a running device, if it has one."""
        return None
