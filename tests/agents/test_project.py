"""A project's files, in the forms that users save and agents name."""

import json
import os
import unicodedata

import pytest

from simmux.errors import SimmuxError
from simmux.files import MAX_FILE_BYTES
from simmux.project.app_ids import guess_app_ids
from simmux.project.settings import Project, initialize_project
from simmux.v1.errors_pb2 import Reason
from simmux.verbs.connection_manager import ConnectionManager
from simmux.verbs.session import Session
from simmux.verbs.table import VERBS
from tests.harness import read_files

FLOW = json.dumps({"version": 1, "description": "Ünï", "steps": [{"tap": "label:Café"}]}, ensure_ascii=False, indent=2)


@pytest.fixture
async def call_verb(daemon, project, monkeypatch):
    """Call a verb in this process, and return its text or raise its error."""
    monkeypatch.setenv("SIMMUX_ADDRESS", daemon.address)
    monkeypatch.setenv("SIMMUX_TOKEN", daemon.token)
    (project / "flows").mkdir()
    session = Session(ConnectionManager())

    async def call_verb(verb_name, **given):
        given = {name.replace("_", "-"): value for name, value in given.items()}
        outcome = await session.execute_verb(VERBS[verb_name], {"project": str(project), **given}, lambda _: None)
        if outcome.error:
            raise outcome.error
        return outcome.text

    yield call_verb
    await session.connection.close()


def test_init_detects_the_app_and_overwrites_nothing(tmp_path):
    (tmp_path / "android/app").mkdir(parents=True)
    (tmp_path / "android/app/build.gradle.kts").write_text('applicationId = "com.shop.droid"')
    (tmp_path / "ios/Shop.xcodeproj").mkdir(parents=True)
    targets = 'PRODUCT_BUNDLE_IDENTIFIER = com.shop.appTests;\nPRODUCT_BUNDLE_IDENTIFIER = "com.shop.app";'
    (tmp_path / "ios/Shop.xcodeproj/project.pbxproj").write_text(targets)
    initialize_project(tmp_path, 'Zoë\'s "phone"')
    project = Project.find(str(tmp_path / "ios"))
    assert (project.root, project.device) == (tmp_path.resolve(), 'Zoë\'s "phone"')
    assert (project.to_proto().app_id, project.to_proto().android_app_id) == ("com.shop.app", "com.shop.droid")
    before = read_files(tmp_path)
    assert "created" not in initialize_project(tmp_path, "another") and read_files(tmp_path) == before


def test_init_does_not_choose_between_unrelated_apps(tmp_path):
    (tmp_path / "Both.xcodeproj").mkdir()
    targets = "PRODUCT_BUNDLE_IDENTIFIER = com.one.a;\nPRODUCT_BUNDLE_IDENTIFIER = com.two.b;"
    (tmp_path / "Both.xcodeproj/project.pbxproj").write_text(targets)
    assert not any(guess_app_ids(tmp_path).values())


def test_windows_config_equals_a_clean_one(project):
    (project / "simmux.toml").write_bytes('\ufeffApp = "com.shop "\r\nWait-Timeout = 2.5\r\n'.encode())
    settings = Project(project).to_proto()
    assert (settings.app_id, settings.wait_timeout) == ("com.shop", 2.5)


@pytest.mark.parametrize(
    ("content", "expected_text"),
    [
        (b"app = com.shop", "line 1"),
        ('app = "x"'.encode("utf-16"), "not UTF-8"),
        (b'ap = "x"', "'ap' is not a setting"),
        (b'app = "x"\nAPP = "y"', "twice"),
        (b'wait_timeout = "5"', "number of seconds"),
        (b"settle_timeout = nan", "number of seconds"),
        (b"version = 2", "upgrade"),
        (b"app = " + b"[" * 5000, "simmux.toml"),
    ],
)
def test_invalid_config_reports_its_cause(project, content, expected_text):
    (project / "simmux.toml").write_bytes(content)
    with pytest.raises(SimmuxError, match=expected_text) as failure:
        Project(project)
    assert failure.value.reason == Reason.REASON_BAD_CONFIG


async def test_flow_is_saved_listed_nested_shown_and_deleted(call_verb, project):
    await call_verb("flow", action="save", name="login", steps=[{"type": "{{ pin }}"}], description="Sign\nin")
    await call_verb("flow", action="save", name="buy", steps=[{"flow": "LOGIN"}, {"back": True}])
    await call_verb("flow", action="save", name="draft", steps=[{"back": True}], dry_run=True)
    assert await call_verb("flow", action="list") == "buy  2 steps\nlogin  1 step  Sign in"
    assert "back" in await call_verb("flow", action="run", name="buy", vars={"pin": "4711"}, dry_run=True)
    assert json.loads(await call_verb("flow", action="show", name="login"))["version"] == 1
    assert "Replaced" in await call_verb("flow", action="save", name="Buy.json", steps=[{"back": True}])
    await call_verb("flow", action="delete", name="login", dry_run=True)
    await call_verb("flow", action="delete", name="buy")
    assert [path.name for path in (project / "flows").iterdir()] == ["login.json"]


@pytest.mark.parametrize(
    ("file", "content"),
    [
        ("café.json", "\ufeff" + FLOW.replace("\n", "\r\n")),
        (unicodedata.normalize("NFD", "café.json"), FLOW),
        ("CAFÉ.JSON", FLOW.replace(": 1,", ": 1.0,").replace('"steps"', '"Steps"').replace('"tap"', '"Tap"')),
    ],
)
async def test_hand_edited_flow_runs(call_verb, project, file, content):
    (project / "flows" / file).write_bytes(content.encode())
    for name in ("café", unicodedata.normalize("NFD", "Café")):
        assert "label:Café" in await call_verb("flow", action="run", name=name, dry_run=True)
        assert "label:Café" in await call_verb("run", steps=[{"flow": name}], dry_run=True)
    assert "1 step  Ünï" in await call_verb("flow", action="list")


@pytest.mark.parametrize(
    ("content", "expected_text"),
    [
        (FLOW.encode("utf-16"), "not UTF-8"),
        (FLOW.encode("cp1252"), "not UTF-8"),
        (b" " * (MAX_FILE_BYTES + 1), "larger"),
    ],
    ids=["utf-16", "cp1252", "huge"],
)
async def test_unreadable_flow_affects_only_steps_that_nest_it(call_verb, project, content, expected_text):
    (project / "flows/bad.json").write_bytes(content)
    (project / "flows/good.json").write_text(FLOW, encoding="utf-8")
    assert "Café" in await call_verb("run", steps=[{"flow": "good"}], dry_run=True)
    assert expected_text in await call_verb("flow", action="list")
    with pytest.raises(SimmuxError, match=expected_text):
        await call_verb("run", steps=[{"flow": "bad"}], dry_run=True)


@pytest.mark.parametrize("name", ["../up", "a/b", "a\\b", "..", ".hidden", "C:x", "nul", "a\0b", "x" * 300, " "])
async def test_name_cannot_escape_its_directory(call_verb, project, name):
    before = read_files(project.parent)
    for verb_name, given in (
        ("flow", {"action": "save", "steps": [{"back": True}]}),
        ("waypoint", {"action": "forget"}),
    ):
        with pytest.raises(SimmuxError, match="cannot name"):
            await call_verb(verb_name, name=name, **given)
    assert read_files(project.parent) == before


async def test_links_and_pipes_are_rejected(call_verb, project):
    outside = project.parent / "outside"
    outside.mkdir()
    (outside / "private.json").write_text(FLOW, encoding="utf-8")
    (project / "flows/link.json").symlink_to(outside / "private.json")
    (project / "flows/dangling.json").symlink_to(outside / "new.json")
    (project / ".simmux").symlink_to(outside)
    os.mkfifo(project / "flows/pipe.json")
    before = read_files(outside)
    for verb_name, given, expected_text in (
        ("flow", {"action": "show", "name": "link"}, "leads out of"),
        ("flow", {"action": "save", "name": "link", "steps": [{"back": True}]}, "leads out of"),
        ("flow", {"action": "save", "name": "dangling", "steps": [{"back": True}]}, "leads out of"),
        ("run", {"steps": [{"flow": "link"}], "dry_run": True}, "leads out of"),
        ("waypoint", {"action": "mark", "name": "here"}, "leads out of"),
        ("screenshot", {"device": "iphone"}, "leads out of"),
        ("flow", {"action": "show", "name": "pipe"}, "not a file"),
    ):
        with pytest.raises(SimmuxError, match=expected_text):
            await call_verb(verb_name, **given)
    assert read_files(outside) == before


async def test_only_the_newest_unnamed_screenshots_are_kept(call_verb, project, monkeypatch):
    monkeypatch.setattr("simmux.project.screenshots.MAX_UNNAMED_SCREENSHOTS", 2)
    texts = [await call_verb("screenshot", device="iphone", name=name) for name in ("keep", None, None, None)]
    assert [os.path.lexists(text.rpartition("Saved ")[2]) for text in texts] == [True, False, True, True]
    assert (project / ".simmux/.gitignore").read_text() == "*\n"


async def test_version_mismatch_is_reported_with_related_errors(call_verb, monkeypatch):
    monkeypatch.setattr("simmux.verbs.connection_manager.__version__", "9.9")
    assert "9.9" not in await call_verb("devices")
    with pytest.raises(SimmuxError, match=r"this client is 9\.9"):
        await call_verb("run", steps=[{"levitate": True}], dry_run=True)


def test_named_directory_with_flows_is_its_own_project(project):
    (project / "other/flows").mkdir(parents=True)
    assert Project.find(str(project / "other")).root == project / "other"
