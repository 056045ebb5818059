"""After a take-over, every route that changes the device rejects an agent, directly and through a peer."""

import pytest
from google.protobuf import json_format, message_factory

from simmux import gestures
from simmux.errors import SimmuxError
from simmux.v1 import action_pb2, automation_pb2, device_pb2, options_pb2, screen_pb2
from simmux.v1.errors_pb2 import Reason
from simmux.v1.options_pb2 import Scope
from tests.fakes.demo_builds import make_apk
from tests.harness import DEFAULT_TIMEOUT, Daemon, wait_until

APP = {"app_id": "dev.simmux.demo"}
STEPS = '[{"back": true}]'
# Every RPC with the agent scope is in one of these two tables.
READ_ONLY = {"GetClipboard", "WatchLogs", "Logs", "Doctor", "GetAgentDeviceAccess"}
REQUEST_FIELDS = {
    "BootDevice": {},
    "ShutdownDevice": {},
    "SendInput": {"events": [{"button": "BUTTON_HOME"}]},
    "UpdateSettings": {"settings": {"appearance": "APPEARANCE_DARK"}},
    "SetLocation": {},
    "SetPermission": {**APP, "permission": 1, "state": 1},
    "SendPush": {**APP, "payload": "{}"},
    "SetClipboard": {"text": "x"},
    "OpenUrl": {"url": "simmuxdemo://x"},
    **dict.fromkeys(("LaunchApp", "TerminateApp", "ResetApp", "UninstallApp"), APP),
    "InstallApp": {},
    "App": {"action": "APP_ACTION_RESET", "bundle_id": "dev.simmux.demo"},
    "Open": {"target": "simmuxdemo://x"},
    "Tap": {"target": "id:open-list"},
    "Type": {"text": "x"},
    "Swipe": {"direction": "DIRECTION_UP"},
    "Scroll": {},
    "Key": {"action": "KEY_ACTION_HOME"},
    "Back": {},
    "Settings": {"key": "appearance", "value": "dark"},
    "Permission": {"action": 1, "name": "camera", "project": APP},
    "Run": {"steps": STEPS},
    "Flow": {"action": "FLOW_ACTION_RUN", "name": "f", "flows": {"f": f'{{"version": 1, "steps": {STEPS}}}'}},
    "Waypoint": {"action": "WAYPOINT_ACTION_GOTO", "name": "w"},
    "DeviceOpen": {},
    "DeviceClose": {},
}
AGENT_METHODS = {
    method.name: method
    for module in (action_pb2, automation_pb2, device_pb2, screen_pb2)
    for service in module.DESCRIPTOR.services_by_name.values()
    for method in service.methods
    if method.GetOptions().Extensions[options_pb2.scope] == Scope.SCOPE_AGENT
}


@pytest.fixture(scope="module", params=["direct", "peer"])
def entry_daemon(request, daemon, tmp_path_factory):
    if request.param == "direct":
        yield daemon
        return
    config = f'[hosts.far]\nkind = "peer"\naddress = "{daemon.address}"\ntoken = "{daemon.token}"\n'
    with Daemon(tmp_path_factory.mktemp("near"), config) as near, near.create_client() as client:
        wait_until(client.devices)
        yield near


@pytest.fixture
def take_over(daemon, entry_daemon):
    daemon.hub.reset("pixel", "menu")
    with entry_daemon.create_client(actor="panel") as person:

        def get_holders():
            return [device.holder for device in person.devices() if device.holder]

        def take_over():
            person.automation_service.TakeOver(automation_pb2.TakeOverRequest(device="pixel"))
            wait_until(get_holders)

        yield take_over
        person.automation_service.HandBack(automation_pb2.HandBackRequest(device="pixel"))
        wait_until(lambda: not get_holders())


def call_rpc(client, method, fields):
    """Return the name of the reason for which the call failed, or an empty string."""
    request = json_format.ParseDict({"device": "pixel", **fields}, message_factory.GetMessageClass(method.input_type)())
    service = getattr(client, method.containing_service.name.replace("Service", "_service").lower())
    try:
        response = getattr(service, method.name)(iter([request]) if method.client_streaming else request)
        if method.server_streaming:
            with client.stream(response) as responses:
                list(responses)
    except SimmuxError as error:
        return Reason.Name(error.reason)
    return ""


def test_every_rpc_that_changes_a_device_rejects_an_agent(daemon, entry_daemon, take_over):
    assert AGENT_METHODS.keys() == REQUEST_FIELDS.keys() | READ_ONLY
    with entry_daemon.create_client() as person:
        service = person.automation_service
        service.App(automation_pb2.AppRequest(device="pixel", action="APP_ACTION_RELAUNCH", bundle_id=APP["app_id"]))
        mark = automation_pb2.WaypointRequest(device="pixel", action="WAYPOINT_ACTION_MARK", name="w", project=APP)
        *_, marked = service.Waypoint(mark)
    requests = REQUEST_FIELDS | {"Waypoint": REQUEST_FIELDS["Waypoint"] | {"file": marked.file, "project": APP}}
    take_over()
    with entry_daemon.create_client("agent", "robo") as agent:
        reasons = {name: call_rpc(agent, AGENT_METHODS[name], fields) for name, fields in requests.items()}
        assert reasons == dict.fromkeys(requests, "REASON_DEVICE_CLAIMED")
        with agent.attach("pixel") as screen:
            screen.send(*gestures.tap(0.5, 0.3))
            error = next(response.input_error for response in screen if response.HasField("input_error"))
            assert error.reason == Reason.REASON_DEVICE_CLAIMED
    with entry_daemon.create_client("agent", "panel") as namesake:
        assert call_rpc(namesake, AGENT_METHODS["Back"], {}) == "REASON_DEVICE_CLAIMED"
    assert daemon.hub.get_inputs("pixel") == []


def test_every_command_that_changes_a_device_rejects_an_agent(daemon, entry_daemon, take_over, tmp_path):
    take_over()
    host = "demo" if entry_daemon is daemon else "far"
    environment = {"SIMMUX_ACTOR": "robo", "SIMMUX_DEVICE": "pixel"}
    for argv in (
        ["input", "tap", 0.5, 0.3],
        ["shutdown"],
        ["boot"],
        ["app", "install", make_apk(tmp_path)],
        *(["host", action, host] for action in ("start", "stop", "remove")),
        ["stop"],
    ):
        result = entry_daemon.run_cli(*argv, env=environment)
        assert result.returncode == 3 and "panel (owner)" in result.stderr, (argv, result.stderr)
    assert entry_daemon.run_cli("input", "tap", 0.5, 0.3, "-d", "pixel", "--as", "robo").returncode == 3
    assert daemon.hub.get_inputs("pixel") == []
    assert entry_daemon.run_cli("input", "button", "home", "-d", "pixel").returncode == 0


def test_take_over_interrupts_input_in_progress(daemon, entry_daemon, take_over):
    events = gestures.swipe((0.5, 0.5), (0.5, 0.4), 20_000)
    with entry_daemon.create_client("agent", "robo") as agent:
        sending = agent.screen_service.SendInput.future(screen_pb2.SendInputRequest(device="pixel", events=events))
        daemon.hub.wait_for_state("pixel", DEFAULT_TIMEOUT, fingers=1)
        take_over()
        assert sending.exception(DEFAULT_TIMEOUT).reason == Reason.REASON_DEVICE_CLAIMED
    daemon.hub.wait_for_state("pixel", DEFAULT_TIMEOUT, fingers=0)
