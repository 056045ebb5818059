"""One workstation, accessed in three ways: by a daemon on it, over SSH, and through that daemon as a peer.

Android on the `local` host needs a real adb server, so `real_adb_local/scenarios.py` has that case.
"""

import pytest

from simmux.v1 import host_pb2
from simmux.v1.device_pb2 import DeviceState
from tests.fakes.demo_hub import IPHONE, PIXEL, SPARE_IPHONE, SPARE_PIXEL
from tests.fakes.workstation import start_sshd
from tests.harness import wait_until
from tests.hosts.conformance import Conformance, Phone, find_listed_device
from tests.hosts.harness import add_temporary_host, create_persistent_token, wait_for_host_state


@pytest.fixture
def ids():
    return IPHONE, SPARE_IPHONE


@pytest.fixture
def phone(workstation, ids):
    return Phone(workstation.demo, ids[0])


@pytest.fixture
def device(prefix, ids):
    return f"{prefix}/{ids[0]}"


@pytest.fixture
def bootable_device(prefix, ids):
    return f"{prefix}/{ids[1]}"


class TestLocal(Conformance):
    @pytest.fixture
    def daemon(self, remote_daemon):
        return remote_daemon

    @pytest.fixture
    def prefix(self):
        return "local"


class TestSsh(Conformance):
    @pytest.fixture(scope="class", params=[(IPHONE, SPARE_IPHONE), (PIXEL, SPARE_PIXEL)], ids=["ios", "android"])
    @classmethod
    def ids(cls, request):
        return request.param

    @pytest.fixture
    def daemon(self, local_daemon):
        return local_daemon

    @pytest.fixture(scope="class")
    @classmethod
    def prefix(cls, local_daemon, workstation):
        with start_sshd(workstation) as server, add_temporary_host(local_daemon, "mac", "ssh", **server.settings):
            wait_for_host_state(local_daemon, "mac", host_pb2.HOST_STATE_READY)
            yield "mac"


class TestPeer(Conformance):
    @pytest.fixture
    def daemon(self, local_daemon):
        return local_daemon

    @pytest.fixture(scope="class")
    @classmethod
    def prefix(cls, local_daemon, remote_daemon):
        # The peer sees the SSH host's changes to the phones only at its next listing.
        with remote_daemon.create_client() as client:
            wait_until(
                lambda: find_listed_device(client, f"local/{SPARE_IPHONE}").state == DeviceState.DEVICE_STATE_OFF
            )
        with add_temporary_host(
            local_daemon, "studio", "peer", address=remote_daemon.address, token=create_persistent_token(remote_daemon)
        ):
            wait_for_host_state(local_daemon, "studio", host_pb2.HOST_STATE_READY)
            yield "studio/local"
