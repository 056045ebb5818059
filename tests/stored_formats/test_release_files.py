"""Files that release 0.1.0 (commit bb748f4) wrote. Never edit or regenerate them: users have such files."""

import json
import shutil
import tomllib
from pathlib import Path

import pytest
from pydantic import SecretStr

import simmux
from simmux.v1.auth_pb2 import WhoAmIRequest
from simmux.v1.options_pb2 import Scope
from simmux_daemon.fleet.config import ConfigFile
from simmux_daemon.hosts.rental.ledger import Ledger
from tests.fakes.demo_hub import IPHONE, DemoHub
from tests.harness import Daemon

RELEASE_FILES = Path(__file__).parent / "release_0_1_0"
TOKEN_SECRETS = {
    "view": "smx_t_zJFZvmEARM3kHP7vYIYcB7_30gODGEeHcnmy2sVuQ",
    "control": "smx_VmxkEzACpwXmCExNxQ8RzFAeLCWtsjp6Dec31Zia4Jo",
    "agent": "smx_4H6nQ3NfvwhBzcCovnxxpqCPdIoR1R4vj-_T3_n0Rsw",
    "admin": "smx_SR7N6zdg1et-XpoNhnaBMAF-dEY6DboqtaUucs7aFwM",
}


@pytest.fixture(scope="module")
def daemon(tmp_path_factory):
    home = tmp_path_factory.mktemp("home")
    shutil.copy(RELEASE_FILES / "home/tokens.json", home)
    with Daemon(home, args=["--demo"]) as daemon:
        yield daemon


@pytest.fixture
def run_in_project(daemon, tmp_path):
    """Run a command without `-d`, so that the device comes from simmux.toml."""
    project = shutil.copytree(RELEASE_FILES / "project", tmp_path / "project")

    def run_command(*arguments):
        result = daemon.run_cli(*arguments, cwd=project, env={"SIMMUX_VAR_password": "s3cr3t-value"})
        assert result.returncode == 0, result.stdout + result.stderr
        return result.stdout

    run_command("app", "reset", "dev.simmux.demo")
    run_command("app", "launch", "dev.simmux.demo")
    return run_command


def test_config_keeps_every_value_of_all_nine_host_kinds():
    path = RELEASE_FILES / "home/config.toml"
    config = ConfigFile(path).read()

    def dump_table(host):
        values = host.settings.model_dump(mode="json", exclude_unset=True)
        secrets = {key: value.get_secret_value() for key, value in host.settings if isinstance(value, SecretStr)}
        return {"kind": host.kind, **values, **secrets}

    expected = tomllib.loads(path.read_text(encoding="utf-8"))["hosts"]
    assert {name: dump_table(host) for name, host in config.hosts.items()} == expected
    assert not config.problems and len({host.kind for host in config.hosts.values()}) == 9


def test_ledger_is_rewritten_with_the_same_entries(tmp_path):
    original = RELEASE_FILES / "home/ledger.json"
    ledger = Ledger(Path(shutil.copy(original, tmp_path)))
    for entry in ledger.read():
        ledger.put_entry(entry)
    assert json.loads(ledger.path.read_bytes()) == json.loads(original.read_bytes())


@pytest.mark.parametrize("scope", TOKEN_SECRETS)
def test_token_authenticates_with_its_name_and_scope(daemon, scope):
    with simmux.Client(daemon.address, TOKEN_SECRETS[scope]) as client:
        token = client.auth_service.WhoAmI(WhoAmIRequest()).token
    assert (token.name, Scope.Name(token.scope)) == (f"{scope}-token", f"SCOPE_{scope.upper()}")


def test_nested_flow_runs(daemon, run_in_project):
    assert "Signs in as Zoë" in run_in_project("flow", "list")
    assert "Ran 4 steps" in run_in_project("flow", "run", "open-account")
    assert DemoHub.find_under(daemon.home).get_state(IPHONE)["screen"] == "menu"


def test_waypoint_replays(daemon, run_in_project):
    assert "Arrived at notes" in run_in_project("waypoint", "goto", "notes")
    assert DemoHub.find_under(daemon.home).get_state(IPHONE)["fields"]["note"] == "Zoë"
