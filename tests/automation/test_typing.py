"""Typing: the clipboard, cancellation, and text that equals a field's hint."""

import pytest

from simmux.v1 import action_pb2
from simmux.v1 import automation_pb2 as pb
from tests.automation.trees import create_android_tree, create_xml_node
from tests.harness import wait_until


def test_clipboard_is_restored_after_pasted_text(phone):
    agent = phone("iphone", "notes")
    agent.client.action_service.SetClipboard(action_pb2.SetClipboardRequest(device=agent.device, text="copied ✓"))
    agent.Run(steps=[{"tap": "id:note"}, {"type": "Zoë"}, {"type": " Noël"}])
    assert agent.get_state()["fields"]["note"] == "Zoë Noël"
    agent.hub.wait_for_state("iphone", clipboard="copied ✓")


def test_cancelled_typing_stops_on_android(phone):
    agent = phone("pixel", "notes")
    agent.tap("id:note")

    def count_characters():
        return len(agent.get_state()["fields"]["note"])

    call = agent.stub.Type.future(pb.TypeRequest(device=agent.device, text="abcdefghi " * 10_000))
    wait_until(count_characters, interval=0.001)
    call.cancel()
    # A read-only verb returns only after the same caller's action has ended.
    agent.Screenshot(scale=64)
    count_at_cancellation = count_characters()
    # The key is queued behind all text that was sent.
    agent.Key(action="delete")
    assert count_characters() - count_at_cancellation <= 300
    assert count_characters() < 90_000


@pytest.mark.parametrize("reports_hint", [False, True])
def test_text_equal_to_hint_is_not_a_mismatch(harness, phone, reports_hint):
    agent = phone("pixel")
    agent.tap("id:email")

    def read_tree_with_hint():
        text = agent.get_state()["fields"]["email"] or "Email"
        return create_android_tree(create_xml_node("EditText", (0, 99, 400, 50), text=text, hint="Email", focused=True))

    harness.script.tree = read_tree_with_hint if reports_hint else None
    assert agent.Type(text="Email").text.endswith("unverifiable, as the text equals its hint.")
    assert agent.Type(text="s").verified
    assert agent.get_state()["fields"]["email"] == "Emails"
