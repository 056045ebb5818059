"""Pins format version 1 of flows and waypoints exactly, because users commit these files."""

from tests.automation.agent import expect_error

FLOW = """{
  "version": 1,
  "name": "entrée",
  "description": "Signs in",
  "steps": [
    {"tap": "id:email"},
    {"type": "Zoë\\t{{ password }}\\n"},
    {"wait": "screen:menu", "timeout": 30.5}
  ]
}
"""

WAYPOINT = """{
  "version": 1,
  "name": "notes",
  "app": "dev.simmux.demo",
  "screen": {"name": "notes-screen Notes", "landmarks": ["id:back", "id:title", "id:note", "id:note-length", "id:clear-note"]},
  "steps": [
    {"tap": "id:guest", "on": "sign-in-screen Welcome"},
    {"tap": "id:open-notes", "on": "menu-screen simmux Demo"}
  ]
}
"""  # noqa: E501


def test_flow_saves_runs_and_nests(phone):
    agent = phone("iphone")
    assert agent.Flow(action="save", name="entrée", description="Signs in", steps=FLOW).file == FLOW
    flows = {"entrée": FLOW, "all": '[{"flow": "entrée"}, {"expect": "id:account"}]'}
    assert agent.Flow(action="run", name="all", flows=flows, vars={"password": "s3cr3t"}).text.endswith("Ran 4 steps.")
    assert agent.get_state()["screen"] == "menu"


def test_waypoint_round_trips_through_replay(phone):
    agent = phone("pixel")
    assert agent.Waypoint(action="goto", name="notes", file=WAYPOINT).text.endswith("Arrived at notes.")
    assert agent.Waypoint(action="mark", name="notes").file == WAYPOINT


def test_newer_format_version_is_rejected(phone):
    agent = phone("pixel")
    with expect_error("INVALID_ARGUMENT", "Upgrade simmux"):
        agent.Waypoint(action="goto", name="notes", file=WAYPOINT.replace('"version": 1', '"version": 2'))
    assert agent.get_inputs() == []
