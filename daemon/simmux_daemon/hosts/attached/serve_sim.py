"""A standalone serve-sim, attached by URL."""

from simmux_daemon.core.errors import create_unavailable_error
from simmux_daemon.hosts.attached.base import ServerHost, ServerSettings
from simmux_daemon.hosts.base import Host, HostContext
from simmux_daemon.hosts.sdk.listing import IOS, ListedDevice, Listing, make_simulator
from simmux_daemon.transport.endpoint import Message
from simmux_daemon.upstream.serve_sim.device import read_api

Settings = ServerSettings


def create_host(context: HostContext, settings: Settings) -> Host:
    return ServeSimHost(*settings.create_endpoint_and_runner("serve-sim"), attached=True)


class _Simulator(Message):
    device: str
    name: str
    runtime: str = ""
    state: str


class _Grid(Message):
    devices: list[_Simulator]


class ServeSimHost(ServerHost):
    platforms = (IOS,)

    async def list_server_devices(self) -> Listing:
        # Without `limit`, the response is not paginated.
        response = await self.endpoint.request("GET", "/grid/api")
        if response.is_route_missing and (api := await read_api(self.endpoint)) and api.device:
            # A server without the grid route has only the simulator that it streams.
            return Listing([ListedDevice(api.device, api.device, "Simulator", IOS, "iOS", True, has_power=False)])
        grid = response.parse_body(_Grid)
        if not grid.devices:
            # The list is empty when simctl fails or takes more than 3 s.
            remedy = "Check that `xcrun simctl list` works on its machine."
            return Listing([], {IOS: create_unavailable_error("serve-sim lists no simulators.", remedy)})
        return Listing([make_simulator(row.device, row.name, row.runtime, row.state) for row in grid.devices])
