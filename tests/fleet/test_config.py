import tomllib

import pytest
from google.protobuf.struct_pb2 import Struct

from simmux.errors import SimmuxError
from simmux.v1 import host_pb2
from simmux.v1.errors_pb2 import Reason
from simmux.v1.host_pb2 import HostState
from simmux_daemon.fleet.config import ConfigFile
from tests.harness import serve_in_process

# Nothing listens on port 1, so these hosts fail to connect immediately.
VALID_CONFIG = """\
# Zoë's machines
[daemon]
allowed_hosts = ["studio.example"]

# The one by the window
[hosts."büro"]
kind = "serve-sim"
url = "http://127.0.0.1:1"  # on the desk

# The loud one
[hosts.rack]
kind = "hub"
url = "http://127.0.0.1:1"
token = "hunter2-secret"
"""


def write_and_read_config(tmp_path, content):
    path = tmp_path / "config.toml"
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return ConfigFile(path).read()


def read_valid_config(tmp_path):
    config = write_and_read_config(tmp_path, VALID_CONFIG)
    assert not config.problems and not any(isinstance(host.settings, SimmuxError) for host in config.hosts.values())
    return config


@pytest.mark.parametrize(
    "saved",
    [
        "\ufeff" + VALID_CONFIG,
        VALID_CONFIG.replace("\n", "\r\n"),
        VALID_CONFIG.replace("[hosts", "[Hosts")
        .replace("kind", "Kind")
        .replace('"hub"', '"HUB"')
        .replace("url", "URL"),
        VALID_CONFIG.replace("allowed_hosts", "allowed-hosts").replace("serve-sim", "serve_sim"),
        "version = 1\n" + VALID_CONFIG.rstrip(),
        'version = "1"\n' + VALID_CONFIG,
    ],
    ids=["byte-order mark", "CRLF", "letter case", "hyphens", "version", "quoted version"],
)
def test_formatting_variants_parse_to_the_same_config(tmp_path, saved):
    assert write_and_read_config(tmp_path, saved) == read_valid_config(tmp_path)


@pytest.mark.parametrize("encoding", ["utf-16", "cp1252"])
def test_non_utf8_encoding_is_reported(tmp_path, encoding):
    (problem,) = write_and_read_config(tmp_path, VALID_CONFIG.encode(encoding)).problems
    assert "config.toml is not UTF-8" in problem.message


@pytest.mark.parametrize(
    ("old", "new", "expected_text"),
    [
        ('kind = "hub"', 'kind = "hubb"', "hosts.rack.kind is 'hubb'"),
        ('kind = "hub"', "", "hosts.rack.kind is missing"),
        ("token =", "tokn =", "hosts.rack.tokn is not a known key.\nDid you mean token?"),
        ('"hub"\nurl = "http://127.0.0.1:1"', '"hub"', "hosts.rack.url is missing"),
        ('"hunter2-secret"', '["hunter2-secret"]', "hosts.rack.token is invalid"),
        ('"hunter2-secret"', "“hunter2-secret”", "line 14"),
        ("token =", 'URL = "x"\ntoken =', "hosts.rack.URL is defined twice"),
    ],
)
def test_invalid_value_is_reported_and_disables_only_its_host(tmp_path, old, new, expected_text):
    valid_config = read_valid_config(tmp_path)
    config = write_and_read_config(tmp_path, VALID_CONFIG.replace(old, new))
    error = config.hosts["rack"].settings
    assert expected_text in str(error) and "config.toml" in error.message and error.remedy
    assert "hunter2" not in str(error)
    assert (config.hosts["büro"], config.daemon) == (valid_config.hosts["büro"], valid_config.daemon)


def test_newer_version_and_unknown_table_are_reported(tmp_path):
    problems = write_and_read_config(tmp_path, 'version = 2\n[host.mac]\nkind = "hub"\n').problems
    assert ["version is 2" in problems[0].message, "host is not a known table" in problems[1].message] == [True, True]


async def test_live_host_changes_preserve_comments(tmp_path):
    path = tmp_path / "config.toml"
    path.write_text(VALID_CONFIG, encoding="utf-8")
    settings = Struct()
    settings.update({"url": "http://127.0.0.1:1"})
    async with serve_in_process(tmp_path) as daemon, daemon.create_async_client() as client:
        hosts = client.host_service
        added = await hosts.AddHost(host_pb2.AddHostRequest(name="new", kind="serve-emu", settings=settings))
        assert added.host.problem.reason == Reason.REASON_HOST_UNAVAILABLE
        assert path.read_text(encoding="utf-8").startswith(VALID_CONFIG)
        for name, kind, reason in [
            ("NEW", "hub", Reason.REASON_ALREADY_EXISTS),
            ("a/b", "hub", Reason.REASON_INVALID_ARGUMENT),
            ("other", "toaster", Reason.REASON_INVALID_ARGUMENT),
        ]:
            with pytest.raises(SimmuxError) as caught:
                await hosts.AddHost(host_pb2.AddHostRequest(name=name, kind=kind, settings=settings))
            assert caught.value.reason == reason
        stopped = await hosts.StopHost(host_pb2.StopHostRequest(name="new"))
        assert stopped.host.state == HostState.HOST_STATE_STOPPED
        started = await hosts.StartHost(host_pb2.StartHostRequest(name="new"))
        assert started.host.state == HostState.HOST_STATE_FAILING
        await hosts.RemoveHost(host_pb2.RemoveHostRequest(name="büro"))
        assert [host.name for host in (await hosts.ListHosts(host_pb2.ListHostsRequest())).hosts] == ["rack", "new"]
    text = path.read_text(encoding="utf-8")
    assert list(tomllib.loads(text)["hosts"]) == ["rack", "new"]
    assert "# Zoë's machines" in text and "# The loud one\n[hosts.rack]" in text


def test_bare_port_and_decomposed_accent_are_accepted(tmp_path):
    config = write_and_read_config(tmp_path, '[daemon]\nlisten = 7480\n[hosts."bu\u0308ro"]\nkind = "demo"\n')
    assert (config.daemon.listen, [host.kind for host in config.hosts.values()]) == ("7480", ["demo"])


@pytest.mark.parametrize(
    ("table", "expected_text"),
    [
        ('[hosts.mini.local]\nkind = "demo"', "hosts.mini.local is not a host name"),
        ('[hosts.küche]\nkind = "demo"', "non-ASCII keys"),
        (
            '[hosts.a]\nkind = "peer"\naddress = "127.0.0.1:1"\ntoken = "t"\nca_file = "~certs/ca"',
            "a.ca_file is invalid",
        ),
        ('[hosts.a]\nkind = "ssh"\ntarget = "mini"\nidentity_file = "~.ssh/id"', "a.identity_file is invalid"),
        ('[hosts.a]\nkind = "ssh"\ntarget = "mini"\nssh_config = "~.ssh/config"', "a.ssh_config is invalid"),
        ('[hosts.a]\nkind = "eas"\nproject_dir = "~code/app"', "a.project_dir is invalid"),
        ('[daemon]\ntls_cert = "~certs/cert.pem"', "daemon.tls_cert is invalid"),
    ],
)
def test_invalid_host_name_or_tilde_path_is_reported(tmp_path, table, expected_text):
    config = write_and_read_config(tmp_path, table)
    (error,) = [*config.problems, *(host.settings for host in config.hosts.values())]
    assert isinstance(error, SimmuxError) and expected_text in str(error)


@pytest.mark.parametrize("headers", [["hosts.MINI"], ["hosts.mini", "hosts.Mini"], ["hosts.mini.local"]])
def test_remove_host_matches_any_spelling_and_keeps_next_comment(tmp_path, headers):
    other_table = '# The loud one\n[hosts.rack]\nkind = "demo"\n'
    write_and_read_config(tmp_path, "".join(f'[{header}]\nkind = "demo"\n' for header in headers) + other_table)
    ConfigFile(tmp_path / "config.toml").remove_host("mini")
    assert (tmp_path / "config.toml").read_text() == other_table


@pytest.mark.parametrize("text", ['[[hosts]]\nkind = "demo"\n', 'hosts = {a = {kind = "demo"}}\n'])
def test_add_host_rejects_inline_and_array_hosts_tables(tmp_path, text):
    write_and_read_config(tmp_path, text)
    with pytest.raises(SimmuxError, match="hosts is written in a form"):
        ConfigFile(tmp_path / "config.toml").add_host("new", {"kind": "demo"})
    assert (tmp_path / "config.toml").read_text() == text


def test_editing_preserves_crlf_line_endings(tmp_path):
    original = VALID_CONFIG.replace("\n", "\r\n").encode()
    write_and_read_config(tmp_path, original)
    file = ConfigFile(tmp_path / "config.toml")
    file.add_host("new", {"kind": "demo"})
    assert file.path.read_bytes() == original + b'\r\n[hosts.new]\r\nkind = "demo"\r\n'
    file.remove_host("büro")
    content = file.path.read_bytes()
    assert content.count(b"\n") == content.count(b"\r\n") and list(file.read().hosts) == ["rack", "new"]


async def test_remove_host_finds_a_table_added_after_the_daemon_started(tmp_path):
    async with serve_in_process(tmp_path) as daemon, daemon.create_async_client() as client:
        write_and_read_config(tmp_path, VALID_CONFIG)
        await client.host_service.RemoveHost(host_pb2.RemoveHostRequest(name="RACK"))
        with pytest.raises(SimmuxError, match="No host is named"):
            await client.host_service.RemoveHost(host_pb2.RemoveHostRequest(name="rack"))
    assert list(ConfigFile(tmp_path / "config.toml").read().hosts) == ["büro"]
