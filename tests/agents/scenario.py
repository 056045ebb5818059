"""An end-to-end agent scenario, for any host whose device runs the demo app."""

import json
import tempfile
from pathlib import Path

from tests.agents.callers import AGENTS
from tests.fakes.demo_builds import make_apk, make_app
from tests.harness import read_files

APP = "dev.simmux.demo"
SECRET = "hunter2-Äpfel&quokka"
NOTE = "Zoë 日本語 👍"
ROW = 16
SIGN_IN = [
    {"tap": "id:email"},
    {"type": "zoe@example.com"},
    {"tap": "id:password"},
    {"type": "{{ password }}"},
    {"key": "hide"},
    {"tap": "id:sign-in"},
    {"expect": "id:open-notes"},
]


async def run_scenario(daemon, device, via, *, android, without=(), other_homes=()):
    """Open `device` (or a pool) through "mcp" or "cli", run the scenario, close it, and return the transcript.

    `without` lists the host's missing features: any of "logs", "rotate", "unicode", "reset" and "uninstall".
    """
    with tempfile.TemporaryDirectory() as temporary:
        project = Path(temporary).resolve()
        build = (make_apk if android else make_app)(project)
        (project / "app.json").write_text(json.dumps({"expo": {"ios": {"bundleIdentifier": APP}}}))
        async with AGENTS[via](daemon.build_cli_environment(SIMMUX_VAR_password=SECRET), project) as agent:
            assert APP in await agent("init", path=str(project))
            await agent("device_open", device=device)
            await _run_steps(agent, project, build, without)
            await agent("device_close")
        _assert_secret_is_nowhere(agent.transcript, [project, daemon.home, *other_homes])
    return agent.transcript


async def _run_steps(agent, project, build, without):
    await agent("app", action="launch") if "reset" in without else await agent("app", action="reset", launch=True)
    if "logs" not in without:
        await agent("logs", action="start")
    await agent("run", steps=SIGN_IN, logs="logs" not in without or None)

    await agent("tap", target="id:open-notes")
    await agent("tap", target="id:note")
    note = "Zoe" if "unicode" in without else NOTE
    typed = await agent("type", text=note, snapshot=True)
    assert "verified" in typed and note in typed, typed
    await agent("key", action="hide")
    await agent("back")

    await agent("tap", target="id:open-list")
    await agent("scroll", direction="down", until=f"id:row-{ROW}")
    if "rotate" not in without:
        assert "landscape" in await agent("settings", key="orientation", value="landscape")
        await agent("scroll", direction="down", until=f"id:row-{ROW}")
    detail = await agent("tap", target=f"label:Row {ROW}", snapshot=True)
    assert "#favorite" in detail and f"row {ROW} of" in detail, detail
    await agent("waypoint", action="mark", name="row")
    await agent("flow", action="save", name="sign in", steps=SIGN_IN)
    assert "{{ password }}" in (project / "flows/sign in.json").read_text()

    if "rotate" not in without:
        await agent("settings", key="orientation", value="portrait")
    if "uninstall" not in without:
        await agent("app", action="uninstall")
    await agent("app", action="install", path=build.name, launch=True)
    if "uninstall" not in without:
        await agent("wait", target="id:email")
        replay = await agent("waypoint", action="goto", name="row")
        arrived = await agent("snapshot")
        assert "#favorite" in arrived and f"row {ROW} of" in arrived, f"{replay}\n{arrived}"
    if "logs" not in without:
        log = await agent("logs", lines=2000, raw=True)
        assert "Signed in" in log, log
    if "rotate" not in without:
        await agent("settings", key="orientation", value="portrait")


def _assert_secret_is_nowhere(transcript, directories):
    # Check the secret's prefix and suffix, which no escaping changes.
    for fragment in (SECRET[:7], SECRET[-6:]):
        assert not [text for text in transcript if fragment in text]
        assert not [path for path, data in read_files(*directories).items() if fragment.encode() in data]
