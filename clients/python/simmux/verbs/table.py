"""The verb definitions, from which the CLI commands, the MCP schemas and docs/tools.md are generated.

A verb calls the AutomationService RPC of the same name, with each parameter in the request field of the same name. A
verb that also uses the caller's files has a function in `handlers.py`.
"""

from typing import Any, Literal, NamedTuple

Kind = Literal["string", "boolean", "integer", "number", "steps", "vars"]


class Param(NamedTuple):
    name: str
    help: str
    kind: Kind = "string"
    choices: tuple[str, ...] = ()
    required: bool = False
    bounds: tuple[int, int] | None = None
    # If set, the CLI accepts this parameter by position only with that `action`.
    only_for_action: str = ""


class Verb(NamedTuple):
    name: str
    # One line, for the list of commands.
    summary: str
    details: str
    own_params: tuple[Param, ...]
    examples: tuple[str, ...]
    # Input counts as `destroys`: a tap can delete an account.
    effect: Literal["reads", "changes", "destroys"]
    # The values of `action` that change no device. "" stands for a call without one.
    passive_actions: tuple[str, ...] = ()
    accepts_targets: bool = False
    returns_image: bool = False
    creates_project: bool = False
    reports_version: bool = False
    claim_action: Literal["", "open", "close"] = ""
    cli_flag: Literal["", "json", "output", "stdin"] = ""
    # A positional parameter that users confuse with the device.
    device_like_param: str = ""

    @property
    def description(self) -> str:
        return f"{self.summary}. {self.details}".strip()

    @property
    def params(self) -> tuple[Param, ...]:
        return (*self.own_params, DEVICE, PROJECT)

    @property
    def positionals(self) -> list[Param]:
        return [param for name in POSITIONAL_ORDER for param in self.own_params if param.name == name]


POSITIONAL_ORDER = (
    *("action", "path", "bundle-id", "name", "uid", "target"),
    *("text", "direction", "from", "to", "key", "value"),
)
TARGETS = (
    "A target is a uid from a snapshot (e12); id:, label:, text:, kind: or screen: and a whole value; xy:X,Y in "
    "points; or a bare string, matched against id, label and value."
)

DEVICE = Param("device", "Any unique name or prefix")
PROJECT = Param("project", "The app's repository")

_SNAPSHOT = Param("snapshot", "Append the resulting screen", "boolean")
_STEPS = Param("steps", 'Objects with one verb and its flags: {"tap":"id:go"}', "steps")
_VARS = Param("vars", "Values for {{ name }}", "vars")
_DRY_RUN = Param("dry-run", "Check only", "boolean")
_DIRECTIONS = ("up", "down", "left", "right")


def _create_action_param(*choices: str, help: str = "", required: bool = True) -> Param:
    return Param("action", help, choices=choices, required=required)


def _define_verb(
    name: str,
    effect: Literal["reads", "changes", "destroys"],
    summary: str,
    details: str,
    *params: Param,
    examples: tuple[str, ...] = ("",),
    **options: Any,
) -> Verb:
    commands = tuple(f"simmux {name} {arguments}".strip() for arguments in examples)
    return Verb(name, summary, details, params, commands, effect, **options)


_ALL_VERBS = (
    _define_verb(
        "doctor",
        "reads",
        "Check the daemon, host, tools, device, stream, input, tree and app",
        "Each failure reports its fix.",
        reports_version=True,
        examples=("-d iphone",),
    ),
    _define_verb(
        "devices",
        "reads",
        "List the devices on all hosts",
        "Marks the selected one and who holds each.",
        cli_flag="json",
    ),
    _define_verb(
        "init",
        "changes",
        "Make a repository a project",
        "Writes simmux.toml (app id, device, timeouts), flows/ and ignored state. Overwrites nothing.",
        Param("path", "The repository"),
        creates_project=True,
        examples=("", "~/code/shop -d pixel"),
    ),
    _define_verb(
        "app",
        "destroys",
        "Launch, stop, reset, inspect, install or remove an app",
        "relaunch keeps its data; reset discards it. install uploads the build, so it works on any host.",
        _create_action_param("launch", "relaunch", "kill", "reset", "state", "install", "uninstall"),
        Param("path", "To install: an .apk, .app or .ipa", only_for_action="install"),
        Param("bundle-id", "Default: the project's app"),
        Param("launch", "Launch after install or reset", "boolean"),
        _SNAPSHOT,
        examples=("relaunch --snapshot", "launch com.example.shop", "install build/Shop.app --launch"),
        device_like_param="bundle-id",
        passive_actions=("state",),
    ),
    _define_verb(
        "open",
        "destroys",
        "Open a deep link",
        "Reports which app came to the front.",
        Param("target", "A URL with a scheme", required=True),
        Param("expect-app", "Fail unless this app comes to the front"),
        _SNAPSHOT,
        examples=("'shop://cart?item=7' --expect-app com.example.shop",),
    ),
    _define_verb(
        "snapshot",
        "reads",
        "List what is on the screen",
        "Elements that take input or carry text (uid, type, label, value, #id, state, rectangle), then layout "
        "warnings. Cheaper than a screenshot.",
        Param("all", "Include containers and what is off screen", "boolean"),
        Param("grep", "Plain text to find in the whole tree, in any case"),
        examples=("", "--grep total"),
    ),
    _define_verb(
        "screenshot",
        "reads",
        "Take an upright image of the screen",
        "",
        Param("name", "Keep it in the project under this name"),
        Param("scale", "Longest edge in pixels; default 768", "integer", bounds=(64, 8192)),
        Param("full", "Full size", "boolean"),
        cli_flag="output",
        returns_image=True,
        device_like_param="name",
        examples=("", "checkout --full", "-o shot.png"),
    ),
    _define_verb(
        "measure",
        "reads",
        "Measure an element",
        "Rectangle, containers, neighbours and gaps, overlaps, truncation and hit area.",
        Param("uid", "A uid, or another target", required=True),
        accepts_targets=True,
        examples=("e12",),
    ),
    _define_verb(
        "tap",
        "destroys",
        "Tap an element or a point",
        "Reports what it hit and any screen change. Rejects a missing, ambiguous, stale, disabled or covered target.",
        Param("target", "A uid, id:X, label:X, text:X or xy:X,Y", required=True),
        Param("index", "Which of several matches, from 0", "integer", bounds=(0, 100_000)),
        Param("count", "How many taps", "integer", bounds=(1, 20)),
        _SNAPSHOT,
        accepts_targets=True,
        examples=("e12", "'label:Sign in' --snapshot", "xy:200,400 --count 2"),
    ),
    _define_verb(
        "type",
        "destroys",
        "Type into the focused field",
        "Tap it first. Reads it back: verified, mismatch, or unverifiable (a password). For a secret, use run.",
        Param("text", "Any Unicode", required=True),
        _SNAPSHOT,
        cli_flag="stdin",
        examples=("'Zoë 日本語'", "--stdin < letter.txt"),
    ),
    _define_verb(
        "swipe",
        "destroys",
        "Drag one finger",
        "Give direction, or from and to.",
        Param("direction", "The way the content moves", choices=_DIRECTIONS),
        Param("from", "A target, or X,Y"),
        Param("to", "A target, or X,Y"),
        Param("duration", "In ms; default 300", "integer", bounds=(1, 10_000)),
        _SNAPSHOT,
        accepts_targets=True,
        examples=("left", "200,600 200,200 --duration 500"),
    ),
    _define_verb(
        "scroll",
        "destroys",
        "Scroll a list",
        "Stops at the target, or reports that the list ended without it.",
        Param("direction", "The side to reveal; default down", choices=_DIRECTIONS),
        Param("until", "A target to stop at"),
        Param("times", "Pages, at most", "integer", bounds=(1, 100)),
        _SNAPSHOT,
        accepts_targets=True,
        examples=("down --until 'label:Row 40'",),
    ),
    _define_verb(
        "key",
        "destroys",
        "Press a key, or hide the keyboard",
        "hide never navigates.",
        _create_action_param("hide", "enter", "delete", "home"),
        _SNAPSHOT,
        examples=("hide",),
    ),
    _define_verb("back", "destroys", "Go back", "Fails if the screen does not change.", _SNAPSHOT),
    _define_verb(
        "wait",
        "reads",
        "Wait until a target appears, or disappears",
        "",
        Param("target", "A uid, id:X, label:X, text:X or screen:X", required=True),
        Param("gone", "Wait until it is gone", "boolean"),
        Param("timeout", "In seconds; default 10", "number", bounds=(0, 600)),
        _SNAPSHOT,
        accepts_targets=True,
        examples=("id:welcome", "Loading --gone --timeout 30"),
    ),
    _define_verb(
        "logs",
        "changes",
        "Collect and read the app's log",
        "After start, it survives restarts and actions show the lines that they caused. A crash is always reported.",
        _create_action_param("start", "stop", "status", help="Leave out to read", required=False),
        Param("grep", "Keep lines with this text"),
        Param("since", "The last so many seconds", "number", bounds=(0, 31_536_000)),
        Param("network", "Only requests and responses", "boolean"),
        Param("raw", "Whole lines, with time and tag", "boolean"),
        Param("lines", "Default 50", "integer", bounds=(1, 2000)),
        examples=("start", "--network --since 30"),
        passive_actions=("", "status"),
    ),
    _define_verb(
        "settings",
        "changes",
        "Read or change a device setting",
        "Prints what it read back. With no key, lists them all.",
        Param("key", "appearance, textsize, orientation, location, ..."),
        Param("value", "dark, extra-large, landscape, LAT,LON, on, ..."),
        examples=("", "appearance dark", "orientation landscape"),
    ),
    _define_verb(
        "permission",
        "changes",
        "Set a permission of the project's app",
        "",
        _create_action_param("allow", "deny", "reset"),
        Param("name", "camera, photos, location, notifications, ...", required=True),
        examples=("allow camera",),
    ),
    _define_verb(
        "run",
        "destroys",
        "Run a batch of steps in one call",
        "Checks them all first (no uids), and stops at the first failure, showing that screen. expect is a short "
        "wait. {{ name }} takes vars or SIMMUX_VAR_name, masked in all output.",
        _STEPS._replace(required=True),
        _VARS,
        _DRY_RUN,
        Param("logs", "Show each step's log lines", "boolean"),
        examples=(
            """--steps '[{"tap":"id:password"},{"type":"{{ password }}"},{"key":"enter"},{"expect":"id:home"}]'""",
            "--steps @steps.json --vars user=zoe --dry-run",
        ),
    ),
    _define_verb(
        "flow",
        "destroys",
        "Save, run, list, show or delete a named batch",
        'Kept in flows/NAME.json. The step {"flow":"login"} nests one. Secrets stay placeholders.',
        _create_action_param("save", "run", "list", "show", "delete"),
        Param("name", "The flow"),
        _STEPS._replace(help="To save: as in run"),
        Param("description", "To save: what it is for"),
        _VARS,
        _DRY_RUN,
        examples=("save login --steps @login.json --description 'Sign in'", "run login"),
        passive_actions=("save", "list", "show", "delete"),
    ),
    _define_verb(
        "waypoint",
        "destroys",
        "Mark a screen, and return to it later",
        "mark keeps the steps since the app was launched; goto replays them and checks that it arrived.",
        _create_action_param("mark", "goto", "list", "forget"),
        Param("name", "The waypoint"),
        _VARS,
        examples=("mark checkout", "goto checkout"),
        passive_actions=("mark", "list", "forget"),
    ),
    _define_verb(
        "device_open",
        "changes",
        "Boot a device if necessary, and claim it",
        "Later calls default to it. Opening a pool rents a billed device.",
        Param("model", "For a pool"),
        claim_action="open",
        examples=("iphone", "eas/android --as reviewer"),
    ),
    _define_verb(
        "device_close",
        "destroys",
        "Release a device",
        "Stops a billed device that this claim started.",
        claim_action="close",
    ),
)
VERBS = {verb.name: verb for verb in _ALL_VERBS}
