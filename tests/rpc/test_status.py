import pickle
import re

import pytest

from simmux.errors import SimmuxError
from simmux.v1.errors_pb2 import Reason
from simmux_daemon.rpc.status import CODE_OF_REASON, to_status
from tests.harness import ROOT


def test_status_codes_match_proto_documentation():
    proto = (ROOT / "proto/simmux/v1/errors.proto").read_text()
    documented = {name: code for code, name in re.findall(r"// ([A-Z_]+)\..*\n(?:\s*//.*\n)*\s*(REASON_\w+)", proto)}
    assert documented == {Reason.Name(reason): code.name for reason, code in CODE_OF_REASON.items()}
    assert len(documented) == len(Reason.keys()) - 1


def test_long_error_fits_trailer_limit():
    _, summary, ((_, details),) = to_status(SimmuxError(Reason.REASON_NOT_SATISFIED, "語" * 9000, "語" * 9000))
    assert 3 * len(summary.encode()) + len(details) * 4 / 3 < 8000


def test_error_is_immutable():
    error = SimmuxError(Reason.REASON_TIMED_OUT, "message", "remedy", step="1")
    for field in ("reason", "message", "remedy", "metadata"):
        with pytest.raises(AttributeError):
            setattr(error, field, "changed")
    error.metadata["step"] = "2"
    copy = error.replace(message="changed", metadata={"message": "key equal to a parameter name"})
    assert (error.message, error.metadata) == ("message", {"step": "1"})
    assert (copy.reason, str(copy), list(copy.metadata)) == (error.reason, "changed\nremedy", ["message"])


def test_error_survives_pickling():
    error = SimmuxError(Reason.REASON_TIMED_OUT, "message", "remedy", step="1")
    assert pickle.loads(pickle.dumps(error)).to_proto() == error.to_proto()
