import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from simmux.errors import SimmuxError
from simmux.v1 import automation_pb2 as pb
from simmux_daemon.automation.batch.documents import parse_file
from simmux_daemon.automation.batch.planner import Planner
from simmux_daemon.automation.state.placeholders import Variables
from simmux_daemon.automation.verbs.table import VERBS
from tests.automation.agent import expect_error


def plan_requests(steps, flows=None, **variables):
    text = steps if isinstance(steps, str) else json.dumps(steps)
    return [
        step.request for step in Planner(flows or {}, Variables(variables)).plan_steps(parse_file(text, "It")["steps"])
    ]


def test_step_converts_to_its_verb_request():
    steps = [
        {"tap": "id:go", "count": 2, "snapshot": True},
        {"snapshot": True, "grep": "x"},
        {"settings": True, "key": "appearance", "value": "dark"},
        {"key": "hide"},
        {"app": "launch", "bundle-id": "a.b"},
        {"scroll": "down", "times": "{{n}}"},
        {"back": None},
    ]
    assert plan_requests(steps, N="3") == [
        pb.TapRequest(target="id:go", count=2, snapshot=True),
        pb.SnapshotRequest(grep="x"),
        pb.SettingsRequest(key="appearance", value="dark"),
        pb.KeyRequest(action=pb.KEY_ACTION_HIDE),
        pb.AppRequest(action=pb.APP_ACTION_LAUNCH, bundle_id="a.b"),
        pb.ScrollRequest(direction=pb.DIRECTION_DOWN, times=3),
        pb.BackRequest(),
    ]


def test_bom_crlf_and_key_case_are_normalized():
    saved = '\ufeff{\r\n "Steps": [{"Key": "Hide"},\r\n {"TYPE": 1.50}, {"open": "a://b", "Expect_App": "a.b"}]}\r\n'
    clean = [{"key": "hide"}, {"type": "1.50"}, {"open": "a://b", "expect-app": "a.b"}]
    assert plan_requests([{"flow": "CAFE\u0301"}], {"café": saved}) == plan_requests(clean)


def test_variable_value_is_not_expanded_recursively():
    assert plan_requests([{"type": "{{ a }}"}], a="{{ b }}", b="no")[0].text == "{{ b }}"


@pytest.mark.parametrize(
    ("steps", "expected_text"),
    [
        ('[{"tap": "a"},]', "line 1, column 14"),
        ('[{"tap": "a", "Tap": "b"}]', "same key twice"),
        ('{"version": 2, "steps": []}', "format version 2"),
        ('[{"type": "\\ud800"}]', "unpaired surrogate"),
        ("[" * 900_000, "nested too deeply"),
        ([], "at least one step"),
        (["back"], "Step 1: A step is an object"),
        ([{"back": True}, {"tapp": "a"}], "Step 2: It has no verb. Is `tap` meant?"),
        ([{"tap": "a", "type": "b"}], "2 verbs"),
        ([{"tap": "a", "device": "other"}], "no flag 'device'"),
        ([{"tap": "a", "count": -1}], "whole number"),
        ([{"scroll": "sideways"}], "up, down, left, right"),
        ([{"scroll": "down", "until": "e3"}], "uid"),
        ([{"key": True}], "hide, enter, delete, home"),
        ([{"settings": "appearance", "value": "blue"}], "light, dark"),
        ([{"app": "install"}], "cannot upload"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_invalid_step_error_names_the_cause(steps, expected_text):
    with expect_error("INVALID_ARGUMENT", expected_text):
        plan_requests(steps)


def test_limits_apply_to_expanded_flows_and_variables():
    doubling = {f"f{n}": json.dumps([{"flow": f"f{n + 1}"}] * 50) for n in range(6)} | {"f6": '[{"back": true}]'}
    with expect_error("LIMIT_EXCEEDED", "number of steps"):
        plan_requests([{"flow": "f0"}], doubling)
    with expect_error("LIMIT_EXCEEDED", "nesting"):
        plan_requests([{"flow": "f0"}], {f"f{n}": json.dumps([{"flow": f"f{n + 1}"}]) for n in range(20)})
    with expect_error("LIMIT_EXCEEDED", "once filled in"):
        plan_requests([{"type": "{{a}}" * 10_000}], a="x" * 10_000)


KEYS = st.sampled_from([*VERBS, "flow", "count", "timeout", "from", "to", "value", "name", "gone", "index"])
VALUES = (
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=6) | st.sampled_from([[], {}, [1], "up"])
)


@given(st.lists(st.dictionaries(KEYS, VALUES, max_size=3), max_size=3))
def test_arbitrary_steps_are_planned_or_rejected(steps):
    try:
        assert len(plan_requests(steps)) == len(steps)
    except SimmuxError as error:
        assert error.message
