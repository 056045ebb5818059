"""The verb table, checked against the API and against what is generated from it."""

import argparse
import json
import shlex
import subprocess
import tomllib

import pytest

from simmux.cli.commands.verbs import collect_arguments
from simmux.cli.main import build_parser, parse_arguments
from simmux.enums import get_enum_names
from simmux.errors import SimmuxError
from simmux.mcp.snippets import format_snippet
from simmux.v1 import automation_pb2
from simmux.verbs.arguments import validate_arguments
from simmux.verbs.page import format_page
from simmux.verbs.table import VERBS
from tests.fakes.system_path import get_system_path
from tests.harness import ROOT, SIMMUX, require_tool

METHODS = automation_pb2.DESCRIPTOR.services_by_name["AutomationService"].methods_by_name
KEPT_BY_THE_CLIENT = {"flow": {"list", "show", "delete"}, "waypoint": {"list", "forget"}}


def parse_verb_arguments(line):
    args = parse_arguments(shlex.split(line))
    return validate_arguments(VERBS[args.verb], collect_arguments(VERBS[args.verb], args))


def test_tools_page_is_current():
    written = (ROOT / "docs/tools.md").read_text(encoding="utf-8")
    assert written == format_page(), "run: python -m simmux.verbs.page > docs/tools.md"


@pytest.mark.parametrize("verb", [verb for verb in VERBS.values() if verb.name != "init"], ids=lambda verb: verb.name)
def test_each_parameter_and_choice_is_in_the_rpc(verb):
    fields = METHODS[verb.name.title().replace("_", "")].input_type.fields_by_name
    for param in (param for param in verb.params if param.name != "path"):
        enum = fields[param.name.replace("-", "_")].enum_type
        known = set(get_enum_names(getattr(automation_pb2, enum.name))) if enum else set()
        assert set(param.choices) - KEPT_BY_THE_CLIENT.get(verb.name, set()) <= known <= set(param.choices)


def test_every_example_in_the_help_is_accepted(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("steps.json", "login.json"):
        (tmp_path / name).write_text("[]")
    examples = [line for verb in VERBS.values() for line in verb.examples if "<" not in line]
    assert all(isinstance(parse_verb_arguments(line.removeprefix("simmux ")), dict) for line in examples)


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("app LAUNCH -d x com.shop", {"action": "launch", "bundle-id": "com.shop", "device": "x"}),
        ("app --bundle-id com.shop kill", {"action": "kill", "bundle-id": "com.shop"}),
        ("swipe 1,2 id:b --duration 50", {"from": "1,2", "to": "id:b", "duration": 50}),
        ("swipe --from 1,2 --to 3,4", {"from": "1,2", "to": "3,4"}),
        ("settings location -33.8,151.2", {"key": "location", "value": "-33.8,151.2"}),
        ("type --snapshot -- --help", {"text": "--help", "snapshot": True}),
        ("type '- milk'", {"text": "- milk"}),
        ("type -", {"text": "-"}),
        ("tap Row --index 0", {"target": "Row", "index": 0}),
        ("wait x --timeout 0", {"target": "x", "timeout": 0}),
        ("-d x key hide", {"action": "hide", "device": "x"}),
        ("device-open pixel", {"device": "pixel"}),
        ("""run [] --vars a=b=c --vars '{"n": 7}'""", {"steps": "[]", "vars": {"a": "b=c", "n": "7"}}),
    ],
)
def test_command_line_forms_are_parsed(line, expected, monkeypatch):
    monkeypatch.delenv("SIMMUX_DEVICE", raising=False)
    assert parse_verb_arguments(line) == expected


@pytest.mark.parametrize(
    ("verb", "given", "expected_text"),
    [
        ("tap", {}, "needs `target`"),
        ("tap", {"target": "a", "cuont": 2}, "does not take 'cuont'"),
        ("tap", {"target": "a", "count": 21}, "whole number from 1 to 20"),
        ("tap", {"target": "a", "count": True}, "whole number"),
        ("tap", {"target": "a", "count": 1.5}, "whole number"),
        ("wait", {"target": "a", "timeout": float("nan")}, "number from 0 to 600"),
        ("wait", {"target": "a", "gone": "false"}, "true or false"),
        ("key", {"action": "escape"}, "one of hide, enter"),
        ("type", {"text": "hunter2\ud800"}, "not valid Unicode"),
        ("type", {"text": ["hunter2"]}, "must be a string"),
        ("run", {"steps": [], "vars": {"password": ["hunter2"]}}, "object of strings"),
    ],
)
def test_invalid_argument_error_omits_the_value(verb, given, expected_text):
    with pytest.raises(SimmuxError, match=expected_text) as failure:
        validate_arguments(VERBS[verb], given)
    assert "hunter2" not in str(failure.value)


def test_snippets_start_the_same_server_without_a_token(monkeypatch):
    monkeypatch.setenv("SIMMUX_ADDRESS", "127.0.0.1:1")
    monkeypatch.setenv("SIMMUX_TOKEN", "smx_private")
    server = json.loads(format_snippet("cursor", ["--compact"]))["mcpServers"]["simmux"]
    command = [server["command"], *server["args"]]
    assert server.items() <= tomllib.loads(format_snippet("codex", ["--compact"]))["mcp_servers"]["simmux"].items()
    assert server.items() <= json.loads(format_snippet("vscode", ["--compact"]))["servers"]["simmux"].items()
    assert json.loads(format_snippet("opencode", ["--compact"]))["mcp"]["simmux"]["command"] == command
    assert shlex.split(format_snippet("claude", ["--compact"]))[-len(command) :] == command
    printed = subprocess.run([*command, "--print-config"], capture_output=True, text=True, check=True).stdout
    assert "127.0.0.1:1" in printed and "smx_private" not in printed


@pytest.mark.parametrize(
    ("shell", "script", "expected"),
    [
        (
            "bash",
            'source "$0"; COMP_WORDS=(simmux app re); COMP_CWORD=2; _shtab_simmux; echo "${COMPREPLY[@]}"',
            ["relaunch", "reset"],
        ),
        ("fish", "source $argv[1]; complete -C 'simmux tap --sn' | cut -f1", ["--snapshot"]),
        (
            "zsh",
            "fpath=(${0:h} $fpath); autoload compinit; compinit -u -D; autoload +X _simmux && echo $_comps[simmux]",
            ["_simmux"],
        ),
    ],
)
def test_real_shells_load_the_completions(shell, script, expected, tmp_path):
    path = tmp_path / "_simmux"
    path.write_bytes(subprocess.run([*SIMMUX, "completion", shell], capture_output=True, check=True).stdout)
    environment = {"HOME": str(tmp_path), "PATH": get_system_path()}
    done = subprocess.run([require_tool(shell), "-c", script, path], env=environment, capture_output=True, text=True)
    assert done.stdout.split() == expected, done.stderr


def test_codex_snippet_works_in_a_stripped_environment(tmp_path):
    shell = {"HOME": str(tmp_path), "XDG_DATA_HOME": str(tmp_path / "data"), "ANDROID_HOME": "/sdk"}
    shell |= {"SSH_AUTH_SOCK": "/agent", "SIMMUX_VAR_pin": "secret-value"}
    printed = subprocess.check_output([*SIMMUX, "mcp", "--print-config", "codex"], env=shell, text=True)
    server = tomllib.loads(printed)["mcp_servers"]["simmux"]
    inherited = {name: shell[name] for name in ("HOME", *server["env_vars"]) if name in shell} | server["env"]
    command = [server["command"], "-c", "from simmux import discovery; print(discovery.get_home_directory())"]
    assert subprocess.check_output(command, env=inherited) == subprocess.check_output(command, env=shell)
    assert {"ANDROID_HOME", "SSH_AUTH_SOCK", "SIMMUX_VAR_pin"} <= inherited.keys() and "secret-value" not in printed


def list_single_value_flags(parser, command=()):
    for action in parser._actions:
        if isinstance(action, argparse._SubParsersAction):
            for name, subparser in action.choices.items():
                yield from list_single_value_flags(subparser, (*command, name))
        elif action.option_strings and action.nargs != 0 and not isinstance(action, argparse._AppendAction):
            value = next(iter(action.choices or ["1h" if action.dest == "expires" else "1"]))
            yield [*command, action.option_strings[0], value, f"{action.option_strings[-1]}={value}"]


def test_every_single_value_flag_is_rejected_when_repeated(capsys):
    command_lines = list(list_single_value_flags(build_parser(complete=True)))
    assert len(command_lines) > 100
    across_subcommands = [["input", "-d", "a", "tap", "0", "0", "-d", "b"], ["-d", "a", "back", "-d", "b"]]
    for argv in command_lines + across_subcommands:
        with pytest.raises(SystemExit) as caught:
            parse_arguments(argv)
        assert caught.value.code == 1 and "more than once" in capsys.readouterr().err, argv
