"""The user's repository: `simmux.toml`, `flows/`, and the ignored `.simmux/`."""

import json
import os
from pathlib import Path
from typing import Any

from simmux.errors import SimmuxError, create_invalid_error
from simmux.files import read_text, write_atomically
from simmux.project.file_store import FileStore
from simmux.v1 import automation_pb2
from simmux.v1.errors_pb2 import Reason

CONFIG_FILE = "simmux.toml"
STATE_DIRECTORY = ".simmux"
FORMAT_VERSION = 1

# Maps a key to its Project field, its maximum in seconds (0 for text), an example, and the comment that `init` writes.
_SETTINGS: dict[str, tuple[str, int, object, str]] = {
    "app": ("app_id", 0, "com.example.app", "The bundle id or package name of the app under test."),
    "android_app": ("android_app_id", 0, "com.example.app", "Its package name on Android, if that differs."),
    "device": ("", 0, "iPhone 17", "The device to use when none is named."),
    "wait_timeout": ("wait_timeout", 600, 10, "How long `wait` waits, in seconds."),
    "settle_timeout": ("settle_timeout", 60, 3, "How long an action waits for a stable screen, in seconds."),
}


def resolve_directory(text: str) -> Path:
    path = Path(os.path.expanduser(text)).absolute()  # noqa: PTH111 (Path's raises on an unknown user)
    if not os.path.isdir(path):  # noqa: PTH112 (Path's raises on a name that is too long)
        raise create_invalid_error(
            f"{str(path)[:300]} is not a directory.", "Give the app's repository, as an absolute path."
        )
    return path.resolve()


class Project:
    def __init__(self, root: Path) -> None:
        self.root = root
        self.flows = FileStore(root, "flows", "flow")
        self.waypoints = FileStore(root, f"{STATE_DIRECTORY}/waypoints", "waypoint")
        self._settings = _read_settings(root / CONFIG_FILE) if (root / CONFIG_FILE).exists() else {}
        self.device: str = self._settings.get("device", "")

    @classmethod
    def find(cls, named_directory: str) -> Project | None:
        """Find the nearest project at or above `named_directory`, which needs no `init`, or the working directory."""
        start = resolve_directory(named_directory) if named_directory else Path.cwd()
        for candidate in (start, *start.parents):
            if (candidate / CONFIG_FILE).exists():
                return cls(candidate)
            if (candidate / ".git").exists() or (
                named_directory and candidate == start and (candidate / "flows").is_dir()
            ):
                break
        return cls(start) if named_directory else None

    def to_proto(self) -> automation_pb2.Project:
        return automation_pb2.Project(
            **{field: self._settings[key] for key, (field, *_) in _SETTINGS.items() if field and key in self._settings}
        )

    def get_screenshot_store(self, suffix: str, subdirectory: str = "") -> FileStore:
        return FileStore(self.root, f"{STATE_DIRECTORY}/screenshots/{subdirectory}", "screenshot", suffix)

    def write_gitignore(self) -> bool:
        """Write `.simmux/.gitignore` if it is missing, and return whether it was."""
        ignore = self.root / STATE_DIRECTORY / ".gitignore"
        if os.path.lexists(ignore):
            return False
        self.waypoints.list_paths()  # Rejects a state directory that links outside the project.
        write_atomically(ignore, "*\n", 0o666)
        return True


def initialize_project(root: Path, device: str) -> str:
    from simmux.project.app_ids import guess_app_ids

    config, flows = root / CONFIG_FILE, root / "flows"
    created = {CONFIG_FILE: not os.path.lexists(config), "flows/": not os.path.lexists(flows)}
    if created[CONFIG_FILE]:
        write_atomically(config, _format_template({**guess_app_ids(root), "device": device}), 0o666)
    if created["flows/"]:
        flows.mkdir()
    project = Project(root)
    created[f"{STATE_DIRECTORY}/ (waypoints and screenshots; git ignores it)"] = project.write_gitignore()
    app = project.to_proto().app_id
    lines = [f"Project {root}", *(f"  {'created' if is_new else 'kept'} {name}" for name, is_new in created.items())]
    return "\n".join([*lines, f"The app is {app}." if app else f"Set `app` in {config} to the app's id."])


def _format_template(values: dict[str, str]) -> str:
    blocks = [f"version = {FORMAT_VERSION}"]
    for key, (_, _, example, comment) in _SETTINGS.items():
        line = f"{key} = {json.dumps(values.get(key) or example, ensure_ascii=False)}"
        blocks.append(f"# {comment}\n{line if values.get(key) else f'# {line}'}")
    return "\n\n".join(blocks) + "\n"


def _read_settings(path: Path) -> dict[str, Any]:
    import tomllib

    def create_config_error(message: str, remedy: str) -> SimmuxError:
        return SimmuxError(Reason.REASON_BAD_CONFIG, f"{path}: {message}", remedy)

    try:
        document = tomllib.loads(read_text(path))
    except (ValueError, RecursionError) as error:
        raise create_config_error(f"{error}.", 'Write lines such as: app = "com.example.app"') from None
    settings = {key.lower().replace("-", "_"): value for key, value in document.items()}
    if len(settings) < len(document):
        raise create_config_error("a key is there twice, in two spellings.", "Keep one.")
    if settings.pop("version", FORMAT_VERSION) not in (FORMAT_VERSION, str(FORMAT_VERSION)):
        raise create_config_error(
            f"`version` is not {FORMAT_VERSION}.", "If a newer simmux wrote it, upgrade this one."
        )
    for key, value in settings.items():
        if key not in _SETTINGS:
            raise create_config_error(f"{key[:60]!r} is not a setting.", f"There are: {', '.join(_SETTINGS)}.")
        if max_seconds := _SETTINGS[key][1]:
            if type(value) not in (int, float) or not 0 < value <= max_seconds:
                raise create_config_error(
                    f"`{key}` must be a number of seconds, above 0 and up to {max_seconds}.", "Use no quotes."
                )
        elif isinstance(value, str):
            settings[key] = value.strip()
        else:
            raise create_config_error(f"`{key}` must be text.", "Put it in quotes.")
    return settings
