"""Mutations of valid inputs. `parsers.py` can also be the target of a coverage-guided fuzzer."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from simmux.errors import SimmuxError
from simmux_daemon.fleet.config import MAX_CONFIG_BYTES, MAX_HOSTS, MAX_PROBLEMS, ConfigFile
from tests.faults.parsers import PARSERS, try_parse

EDGE_CASE_BYTES = [
    b"\\ud800",
    b"1e999",
    b"NaN",
    b"-",
    b"9" * 5000,
    b"null",
    b"[]",
    b"{}",
    b'"',
    b"\n",
    b"\0",
    b"[" * 2000,
]
EDITS = st.lists(
    st.tuples(st.floats(0, 1), st.integers(0, 8), st.binary(max_size=4) | st.sampled_from(EDGE_CASE_BYTES)), max_size=3
)


@pytest.mark.parametrize("name", PARSERS)
def test_sample_parses_at_ten_times_typical_size(name):
    assert PARSERS[name].read(PARSERS[name].sample(10 * PARSERS[name].typical_size))


@pytest.mark.parametrize("name", PARSERS)
@given(EDITS)
def test_mutated_input_is_parsed_or_rejected(name, edits):
    data = PARSERS[name].sample(6)
    for position, removed, inserted in edits:
        offset = int(position * len(data))
        data = data[:offset] + inserted + data[offset + removed :]
    assert try_parse(PARSERS[name], data) or edits


def write_config(tmp_path, text):
    (tmp_path / "config.toml").write_text(text)
    return ConfigFile(tmp_path / "config.toml")


@pytest.mark.parametrize("line", ["token hunter2", "hunter2 hunter2 = 1", "token = hunter2", '"hunter2"'])
def test_config_syntax_error_omits_pasted_token(tmp_path, line):
    error = write_config(tmp_path, f'[daemon]\n[hosts.a]\nkind = "hub"\n{line}\n').read().hosts["a"].settings
    assert "line 4" in error.message and "hunter2" not in str(error)


def test_config_limits_hosts_problems_and_bytes(tmp_path):
    many = write_config(tmp_path, "".join(f"[hosts.a{number}]\n" for number in range(MAX_HOSTS + 1))).read()
    assert len(many.hosts) == MAX_HOSTS and "the rest are ignored" in many.problems[0].message
    assert len(write_config(tmp_path, "[broken\n" * 5000).read().problems) == MAX_PROBLEMS

    full = write_config(tmp_path, "#" * (MAX_CONFIG_BYTES - 1))
    with pytest.raises(SimmuxError, match="over the limit"):
        full.add_host("more", {"kind": "demo"})
    assert not full.read().problems
