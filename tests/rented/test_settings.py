"""Settings, credentials and project ids, in the forms that users enter them."""

import json

import pytest
from pydantic import ValidationError

from simmux.errors import SimmuxError
from simmux.v1.errors_pb2 import Reason
from simmux_daemon.hosts import eas, simlock
from simmux_daemon.hosts.eas.account import find_credential, find_project_id
from simmux_daemon.hosts.simlock.settings import find_token
from tests.fakes.eas import PROJECT

OTHER_PROJECT = "00000000-1111-4222-8333-444444444444"
APP_JSON = json.dumps({"expo": {"extra": {"eas": {"projectId": PROJECT}}}})


def write_files(directory, files):
    for name, text in files.items():
        (directory / name).parent.mkdir(parents=True, exist_ok=True)
        (directory / name).write_text(text, encoding="utf-8")


@pytest.mark.parametrize(
    ("table", "expected_text"),
    [
        ({"project_id": None}, "set project_id"),
        ({"project_id": "my-app"}, "UUID"),
        ({"run_minutes": 116}, "115"),
        ({"run_minutes": 10, "idle_minutes": 10}, "less than run_minutes"),
        ({"max_sessions": 0}, "greater than"),
        ({"token": "two words"}, "no spaces"),
        ({"token": " "}, "not empty"),
        ({"api_url": "http://expo.test/graphql"}, "must be https"),
        ({"api_url": "https://me:secret@expo.test"}, "no user"),
    ],
)
def test_invalid_settings_are_rejected(table, expected_text):
    with pytest.raises(ValidationError, match=expected_text):
        eas.Settings(**{"project_id": PROJECT, **table})


def test_pasted_settings_are_normalized():
    settings = eas.Settings(
        project_id=f" {PROJECT.upper()} ", token=" abc\n", api_url="http://127.0.0.1:9/", run_minutes=5
    )
    assert (str(settings.project_id), settings.token.get_secret_value()) == (PROJECT, "abc")
    assert (settings.api_url, settings.idle_limit) == ("http://127.0.0.1:9/graphql", 4)
    assert not settings.agents_may_rent
    pasted = simlock.Settings(url="http://127.0.0.1:4700/v1/agent-device/", android_version=35)
    assert (pasted.url, pasted.android_version) == ("http://127.0.0.1:4700", "35")


def test_credential_sources_have_fixed_precedence(tmp_path, monkeypatch):
    with pytest.raises(SimmuxError, match="eas login") as caught:
        find_credential("")
    assert caught.value.reason == Reason.REASON_SETUP_NEEDED
    write_files(tmp_path, {".expo/state.json": '\ufeff{"uuid": "x",\r\n"auth": {"sessionSecret": "third"}}'})
    assert find_credential("").headers == {"expo-session": "third"}
    monkeypatch.setenv("EXPO_TOKEN", " second\n")
    assert find_credential("").headers == {"Authorization": "Bearer second"}
    assert find_credential("first").headers == {"Authorization": "Bearer first"}


def test_invalid_credential_never_falls_back_to_another_account(tmp_path, monkeypatch):
    write_files(tmp_path, {".expo/state.json": '{"auth": {"sessionSecret": "canary"'})
    with pytest.raises(SimmuxError, match=r"state\.json is not"):
        find_credential("")
    write_files(tmp_path, {".expo/state.json": '{"auth": {"sessionSecret": "valid"}}'})
    monkeypatch.setenv("EXPO_TOKEN", "canary\r\nX: y")
    with pytest.raises(SimmuxError, match="EXPO_TOKEN contains characters") as caught:
        find_credential("")
    assert "canary" not in str(caught.value)


def test_agent_device_variables_apply_only_to_same_simlock(monkeypatch):
    monkeypatch.setenv("AGENT_DEVICE_DAEMON_AUTH_TOKEN", "slk_a")
    monkeypatch.setenv("AGENT_DEVICE_DAEMON_BASE_URL", "http://127.0.0.1:4700/v1/agent-device/")
    assert (find_token("http://127.0.0.1:4700", ""), find_token("http://127.0.0.1:4700", "slk_b")) == ("slk_a", "slk_b")
    with pytest.raises(SimmuxError, match="no token"):
        find_token("http://127.0.0.1:4701", "")


@pytest.mark.parametrize(
    "files",
    [
        {"app.json": "\ufeff" + APP_JSON.replace(PROJECT, PROJECT.upper())},
        {
            "app.config.json": json.dumps({"extra": {"eas": {"projectId": PROJECT}}}),
            "app.json": APP_JSON.replace(PROJECT, OTHER_PROJECT),
        },
        {"apps/mobile/app.json": APP_JSON, "packages/ui/app.json": "{}"},
        {"app.config.ts": f"// projectId: '{OTHER_PROJECT}'\r\nf({{ u: 'https://u.test', projectId: '{PROJECT}' }})"},
    ],
)
def test_project_id_is_found(tmp_path, files):
    write_files(tmp_path, files)
    assert find_project_id(tmp_path) == PROJECT


@pytest.mark.parametrize(
    ("files", "expected_text"),
    [
        ({}, "no EAS project id"),
        ({"app.json": "{,}"}, "not valid JSON"),
        ({"apps/a/app.json": APP_JSON, "apps/b/app.config.js": f'projectId: "{OTHER_PROJECT}"'}, "several"),
    ],
)
def test_missing_or_ambiguous_project_id_is_rejected(tmp_path, files, expected_text):
    write_files(tmp_path, files)
    with pytest.raises(SimmuxError, match=expected_text):
        find_project_id(tmp_path)
