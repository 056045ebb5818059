"""One real daemon with a phone on every kind of source, each behind a fault-injecting proxy."""

import os
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path

import psutil

from simmux.v1.device_pb2 import DeviceState
from tests.fakes import simlock as fake_simlock
from tests.fakes.demo_hub import IPHONE, PIXEL, WEBRTC, DemoHub, start_demo_hub
from tests.fakes.rented import start_background_loop
from tests.fakes.system_path import get_system_path
from tests.faults.proxy import FaultProxy
from tests.harness import Daemon, wait_until
from tests.hosts.harness import create_persistent_token, find_free_port, format_host_table

LOW_RESOLUTION_SETTINGS = {"max_dimension": 320, "video_fps": 15, "keyframe_cool_down": 0.1}
SECOND_IPHONE = IPHONE[:-1] + "2"
SECOND_PIXEL = f"{PIXEL}_2"
# A demo host that is the daemon's own child, which it must restart and must not leak.
OWN_HOST, OWN_PHONE = format_host_table("demo", "demo", phones="pixel", **LOW_RESOLUTION_SETTINGS), f"demo/{PIXEL}"


@dataclass
class Phone:
    """`device` is the name in the daemon. `hub` and `id` give direct access to the phone's state."""

    source: str
    device: str
    hub: DemoHub
    id: str
    # A thumbnail of each screen that it has shown.
    thumbnails: dict = field(default_factory=dict)

    def get_state(self):
        return self.hub.get_state(self.id)

    def count_pressed(self):
        state = self.get_state()
        return state["fingers"] + len(state["keys"])


@dataclass
class FaultEnvironment:
    daemon: Daemon
    peer: Daemon
    hub: DemoHub
    simlock: fake_simlock.FakeSimlock
    proxies: dict[str, FaultProxy]
    phones: list[Phone]


def wait_until_running(daemon, *devices):
    with daemon.create_client() as client:
        running = DeviceState.DEVICE_STATE_RUNNING
        wait_until(lambda: {item.name for item in client.devices() if item.state == running} >= set(devices))


def get_own_phone(daemon):
    wait_until_running(daemon, OWN_PHONE)
    wait_until(lambda: list(daemon.home.rglob("server-*.json")))
    return Phone("demo", OWN_PHONE, DemoHub.find_under(daemon.home), PIXEL)


def have_ended(processes):
    with suppress(psutil.NoSuchProcess):
        return not any(item.is_running() and item.status() != psutil.STATUS_ZOMBIE for item in processes)


def list_logged_errors(daemon):
    """Excludes gRPC's own log record about a message that a proxy corrupted."""
    return [line for line in daemon.read_log().splitlines() if " ERROR " in line and "grpc._common" not in line]


def build_isolated_environment(home):
    """Return an environment in which a daemon finds no SDK, so that no test uses a real simulator."""
    return {"HOME": str(home), "PATH": get_system_path(), "ANDROID_HOME": "", "ANDROID_SDK_ROOT": ""}


@contextmanager
def start_fault_environment(directory, extra_hosts=""):
    directory = Path(directory)
    flags = [f"--{name.replace('_', '-')}={value}" for name, value in LOW_RESOLUTION_SETTINGS.items()]
    with ExitStack() as stack:
        hub = stack.enter_context(start_demo_hub("--phones", "iphone:2,pixel:2,webrtc", *flags))
        simlock = stack.enter_context(fake_simlock.start_fake_simlock())
        loop = stack.enter_context(start_background_loop())
        config, listen = (
            format_host_table("hub", "hub", url=hub.url, token=hub.token),
            ["--listen", f"127.0.0.1:{find_free_port()}"],
        )
        peer = stack.enter_context(Daemon(directory / "peer", config, listen, build_isolated_environment(directory)))
        proxies = {
            "hub": FaultProxy(loop, hub.url),
            "mjpeg": FaultProxy(loop, hub.url, header_only_marker=b"/stream.avcc"),
            "simlock": FaultProxy(loop, simlock.url),
            "peer": FaultProxy(loop, peer.address),
        }
        for proxy in proxies.values():
            stack.callback(proxy.close)
        tables = [
            format_host_table("hub", "hub", url=proxies["hub"].url, token=hub.token),
            format_host_table("mjpeg", "hub", url=proxies["mjpeg"].url, token=hub.token),
            format_host_table("simlock", "simlock", url=proxies["simlock"].url, token=fake_simlock.TOKEN),
            format_host_table("peer", "peer", address=proxies["peer"].address, token=create_persistent_token(peer)),
            extra_hosts,
        ]
        python_path = filter(None, [str(Path(__file__).with_name("site")), os.environ.get("PYTHONPATH")])
        environment = {**build_isolated_environment(directory), "PYTHONPATH": os.pathsep.join(python_path)}
        daemon = stack.enter_context(Daemon(directory / "home", "".join(tables), env=environment))
        with daemon.create_client() as client:
            leased = client.boot("simlock/ios").name
        worker = simlock.get_lease(leased).worker
        phones = [
            Phone("AVCC", f"hub/{IPHONE}", hub, IPHONE),
            Phone("SEMU", f"hub/{PIXEL}", hub, PIXEL),
            Phone("WebRTC", f"hub/{WEBRTC}", hub, WEBRTC),
            Phone("MJPEG", f"mjpeg/{SECOND_IPHONE}", hub, SECOND_IPHONE),
            Phone("Simlock", leased, worker.hub, worker.id),
            Phone("peer", f"peer/hub/{SECOND_PIXEL}", hub, SECOND_PIXEL),
        ]
        wait_until_running(daemon, *(phone.device for phone in phones))
        yield FaultEnvironment(daemon, peer, hub, simlock, proxies, phones)
