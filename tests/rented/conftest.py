import pytest

from simmux_daemon.hosts.eas import session
from simmux_daemon.hosts.rental import host, reconciler
from tests.fakes.eas import start_fake_expo
from tests.fakes.simlock import start_fake_simlock
from tests.rented.harness import CANARY


@pytest.fixture(autouse=True)
def isolated_credentials(monkeypatch, tmp_path):
    """Hide the credentials of the user who runs the tests."""
    monkeypatch.setenv("HOME", str(tmp_path))
    for name in ("SIMMUX_HOME", "EXPO_TOKEN", "AGENT_DEVICE_DAEMON_BASE_URL", "AGENT_DEVICE_DAEMON_AUTH_TOKEN"):
        monkeypatch.delenv(name, raising=False)


@pytest.fixture
def expo():
    with start_fake_expo() as service:
        yield service


@pytest.fixture
def simlock():
    with start_fake_simlock() as service:
        yield service


@pytest.fixture(autouse=True)
def short_poll_intervals(monkeypatch):
    monkeypatch.setattr(session, "FIRST_POLL_SECONDS", 0.001)
    monkeypatch.setattr(host, "CLOCK_CHECK_SECONDS", 0.05)
    monkeypatch.setattr(reconciler, "FIRST_SWEEP_SECONDS", 0.01)
    monkeypatch.setattr(reconciler, "MAX_SWEEP_SECONDS", 0.1)


@pytest.fixture(autouse=True)
def log_without_secrets(caplog):
    caplog.set_level("INFO", "simmux_daemon")
    yield
    assert not [record for record in caplog.get_records("call") if CANARY in record.getMessage() or record.exc_info]
