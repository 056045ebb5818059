import json
import re
from urllib.parse import quote

from hypothesis import given
from hypothesis import strategies as st

from simmux import gestures
from simmux.v1 import action_pb2
from simmux.v1.action_pb2_grpc import ActionServiceStub
from simmux_daemon.actions.redaction import Secrets
from simmux_daemon.automation.state.placeholders import Variables, to_stored_text
from simmux_daemon.core.errors import create_invalid_error
from simmux_daemon.device import keycodes
from tests.automation.agent import APP, create_request, expect_error
from tests.harness import wait_until


def create_secrets(**values):
    secrets = Secrets()
    for name, value in values.items():
        secrets.add(name, value)
    return secrets


def test_secret_is_masked_in_each_encoding():
    value = 'Pä ss"w/0rd'
    for spelling in (value, value.upper(), quote(value, safe=""), json.dumps(value)[1:-1], 'Pa\u0308 ss"w/0rd'):
        assert create_secrets(pw=value).mask(f"<{spelling}>") == "<{{ pw }}>"


def test_nested_secrets_and_placeholders_mask_idempotently():
    secrets = create_secrets(password="password", longer="password123")
    assert secrets.mask(secrets.mask("password123 password")) == "{{ longer }} {{ password }}"


def test_short_secret_is_masked_only_as_whole_word():
    assert create_secrets(cvv="123").mask("CVV 123, order 41234") == "CVV {{ cvv }}, order 41234"


@given(st.lists(st.sampled_from(["{{", "}}", " ", "pw", "x", '"', "s3cret", "{{ x }}", '{{ "{{" }}'])).map("".join))
def test_stored_text_expands_back_to_itself(text):
    stored = to_stored_text(text, create_secrets(pw="s3cret"))
    assert "s3cret" not in stored
    assert Variables({"pw": "s3cret"}).expand_placeholders(stored) == text


def test_typed_variable_appears_in_no_output(phone, platform, caplog):
    secret, agent = f"t0p secret/{platform}", phone(platform)
    agent.Logs(action="start")
    steps = [
        {"tap": "id:email"},
        {"type": "{{ who }}", "snapshot": True},
        {"open": "simmuxdemo://x?token={{ who }}"},
        {"expect": "text:{{ who }}!", "timeout": 0},
    ]
    outputs = [agent.Run(steps=steps, vars={"who": secret}, dry_run=True)]
    with expect_error("NOT_SATISFIED", "text:{{ who }}!") as caught:
        agent.Run(steps=steps, vars={"who": secret}, logs=True)
    assert 'verified: "{{ who }}"' in agent.streamed[-1].text
    outputs += [*agent.streamed, caught.error]
    later = [agent.Snapshot(elements=True, all=True), agent.Measure(uid="id:link-url"), agent.Logs(raw=True)]
    actions = agent.client.stub(ActionServiceStub)
    with agent.client.stream(actions.WatchLogs(action_pb2.WatchLogsRequest(device=agent.device, app_id=APP))) as log:
        later.append(next(iter(log)))
    assert all("token={{ who }}" in str(each) for each in later)
    assert "nothing matches" in agent.get_snapshot_text(grep="t0p")
    outputs += [*later, agent.Waypoint(action="mark", name="w"), caplog.text]
    outputs.append(actions.ListEvents(action_pb2.ListEventsRequest(device=agent.device)))
    assert "t0p" not in str(outputs) + str(caught.error) and "secret/" not in str(outputs)
    agent.Logs(action="stop")


def test_flow_is_saved_with_placeholders(create_caller):
    steps = [{"type": "hunter22"}, {"type": "{{ pin }}"}]
    saved = create_caller("pixel").Flow(action="save", name="f", steps=steps, vars={"pw": "hunter22", "pin": "9876"})
    assert json.loads(saved.file)["steps"] == [{"type": "{{ pw }}"}, {"type": "{{ pin }}"}]
    assert saved.text == "Saved the flow f: 2 steps. It needs pw, pin."


def test_target_variable_is_masked_only_in_its_own_call(phone, create_caller, platform):
    agent = phone(platform, "menu")
    steps = [{"measure": "label:{{ tab }}"}, {"snapshot": "{{ tab }}"}]
    text = agent.Run(steps=steps, vars={"tab": "Settings"}).text
    assert text.count('"{{ tab }}"') == 2 and text.count("#open-settings") == 2 and "Settings" not in text
    for caller in (agent, create_caller(platform, "view")):
        assert re.search(r'"Settings".* #open-settings ', caller.get_snapshot_text(grep="settings"))


def test_identifier_containing_secret_is_not_masked(phone):
    agent = phone("webrtc", "notes")
    agent.Run(steps=[{"tap": "id:note"}, {"type": "{{ word }}"}, {"key": "hide"}], vars={"word": "clear"})
    (button,) = agent.Snapshot(grep="clear-note", elements=True).elements
    assert (button.label, button.identifier, button.selector) == ("{{ word }}", "clear-note", "id:clear-note")
    with expect_error("TARGET_NOT_FOUND", 'tap "id:clear-notes"') as failure:
        agent.Run(steps=[{"tap": "id:clear-notes"}])
    assert '"{{ word }}" #clear-note' in failure.error.message


def test_edited_field_stays_masked_until_replaced(phone, platform):
    agent, secret = phone(platform), f"qzx9-{platform}"
    agent.Run(steps=[{"tap": "id:email"}, {"type": "{{ token }}"}], vars={"token": secret})
    for _ in range(len(secret) - 3):
        assert '="{{ token }}"' in agent.Key(action="delete", snapshot=True).text
    assert agent.get_state()["fields"]["email"] == "qzx"
    outputs = [agent.Type(text="abc"), agent.Snapshot(elements=True, all=True), agent.Measure(uid="id:email")]
    assert "qzx" not in str([*outputs, agent.Waypoint(action="mark", name="w")])
    assert "nothing matches" in agent.get_snapshot_text(grep="qzx")
    agent.Run(steps=[{"key": "delete"}] * 6)
    assert agent.Type(text="plain").text.endswith('verified: "plain"')
    assert '="plai"' in agent.Key(action="delete", snapshot=True).text


def test_field_stays_masked_after_interrupted_typing(phone):
    agent, secret = phone("iphone", "notes"), "wvu7" * 5000
    request = create_request("Run", agent.device, APP, {"steps": [{"tap": "id:note"}, {"type": "{{ key }}"}]})
    request.vars["key"] = secret
    call = agent.stub.Run(request)
    wait_until(lambda: agent.get_state()["fields"]["note"].startswith("wvu7"))
    call.cancel()
    snapshot = agent.Snapshot(elements=True)
    assert len(agent.get_state()["fields"]["note"]) < len(secret)
    assert '="{{ key }}"' in snapshot.text and "wvu" not in str(snapshot)


def test_masking_persists_across_reboot(phone, platform):
    agent, secret = phone(platform), f"mnb5@{platform}.example"
    steps = [{"tap": "id:email"}, {"type": "{{ user }}\tpass-{{ user }}\n"}, {"tap": "id:open-notes"}]
    steps += [{"tap": "id:note"}, {"type": "{{ pin }}"}, {"key": "delete"}]
    agent.Run(steps=steps, vars={"user": secret, "pin": "73915"})
    agent.client.shutdown(agent.device)
    agent.client.boot(agent.device)
    assert '"{{ user }}" #account' in agent.Wait(target="id:account").text
    assert '="{{ pin }}"' in agent.tap("id:open-notes", snapshot=True)


def test_long_prefix_and_suffix_of_typed_secret_are_masked():
    secrets = create_secrets(pin="48213977", url="https://example.com")
    secrets.mark_typed("48213977\n")
    text = "4821397, x48213y, 13977, 4821, https://example.org"
    assert Secrets(secrets).mask(text) == "{{ pin }}, x{{ pin }}y, {{ pin }}, 4821, https://example.org"
    assert to_stored_text(text, secrets) == text
    error = secrets.mask_error(create_invalid_error('"4821397" #row-48213 "id:row-48213"'))
    assert error.message == '"{{ pin }}" #row-48213 "id:row-48213"'


def test_fragment_masking_handles_long_repetitive_text():
    secrets = create_secrets(key="a" * 50_000 + "b")
    secrets.mark_typed("a" * 50_000 + "b")
    assert secrets.mask("a" * 500_000) == "{{ key }}" * 10


def test_edited_secret_is_masked_on_the_next_screen(phone):
    steps = [{"tap": "id:email"}, {"type": "{{ pin }}"}, {"key": "delete"}]
    steps += [{"tap": "id:password"}, {"type": "abcd1234\n"}, {"wait": "id:account"}, {"snapshot": {}}]
    text = phone("pixel").Run(steps=steps, vars={"pin": "48213977"}).text
    assert 'text "{{ pin }}" #account' in text and "48213" not in text


def test_secret_edited_without_a_tree_read_is_masked(phone):
    agent = phone("pixel")
    steps = [{"tap": "id:password"}, {"type": "abcd1234"}, {"tap": "id:email"}, {"type": "{{ code }}"}]
    agent.Run(steps=steps, vars={"code": "65027418"})
    agent.client.send_input(agent.device, *gestures.press(keycodes.BACKSPACE))
    agent.client.send_input(agent.device, *gestures.tap(*agent.hub.get_center("pixel", "sign-in")))
    agent.hub.wait_for_state("pixel", screen="menu")
    text = agent.get_snapshot_text()
    assert 'text "{{ code }}" #account' in text and "65027" not in text
