"""A client wrapper that calls verbs by name, as an agent's tools do."""

import json
import re

import pytest

from simmux.errors import SimmuxError
from simmux.v1 import automation_pb2 as pb
from simmux.v1.automation_pb2_grpc import AutomationServiceStub
from simmux.v1.errors_pb2 import Reason

APP = "dev.simmux.demo"
_METHODS = pb.DESCRIPTOR.services_by_name["AutomationService"].methods_by_name


def create_request(method, device, app, fields):
    descriptor = _METHODS[method].input_type
    for name, value in fields.items():
        if (enum := descriptor.fields_by_name[name].enum_type) and isinstance(value, str):
            fields[name] = next(choice.number for choice in enum.values if choice.name.endswith(f"_{value.upper()}"))
    if isinstance(fields.get("steps"), list):
        fields["steps"] = json.dumps(fields["steps"])
    if "project" in descriptor.fields_by_name:
        fields.setdefault("project", pb.Project(app_id=app))
    return getattr(pb, descriptor.name)(device=device, **fields)


class Agent:
    """`agent.Tap(target="id:go")` returns the response, or the last one of a stream. `streamed` has all of them.

    The device's label is removed from `text`, unless `keeps_label` is set.
    """

    def __init__(self, client, device, app=APP):
        self.client, self.device, self.app_id = client, device, app
        self.stub = client.stub(AutomationServiceStub)
        self.streamed = []
        self.keeps_label = False

    def _remove_label(self, response):
        if hasattr(response, "text") and not self.keeps_label:
            response.text = response.text.removeprefix(f"[{self.device}] ")
        return response

    def __getattr__(self, method):
        def call_rpc(**fields):
            reply = getattr(self.stub, method)(create_request(method, self.device, self.app_id, fields), timeout=120)
            if not _METHODS[method].server_streaming:
                return self._remove_label(reply)
            self.streamed = []
            with self.client.stream(reply) as responses:
                for response in responses:
                    self.streamed.append(self._remove_label(response))
            return self.streamed[-1]

        return call_rpc

    def get_snapshot_text(self, **fields):
        return self.Snapshot(**fields).text

    def tap(self, target, **fields):
        return self.Tap(target=target, **fields).text

    def find_uid(self, identifier):
        return re.search(rf"^(e\d+) .*#{identifier} ", self.get_snapshot_text(), re.MULTILINE)[1]


class expect_error:
    """`with expect_error("TARGET_STALE") as caught:` sets `caught.error` to the SimmuxError."""

    def __init__(self, reason, expected_text=""):
        self.reason, self.expected_text = reason, expected_text

    def __enter__(self):
        return self

    def __exit__(self, error_type, error, traceback):
        if error is None:
            pytest.fail(f"did not raise {self.reason}")
        if isinstance(error, SimmuxError):
            assert Reason.Name(error.reason) == f"REASON_{self.reason}", str(error)
            assert self.expected_text in str(error)
            self.error = error
            return True
        return False
