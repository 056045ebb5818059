"""Client-side handlers for verbs that do more than call their RPC, mostly with the project's files."""

import json
import os
import re
import shlex
from collections.abc import Awaitable, Callable
from pathlib import Path

from simmux.errors import SimmuxError, create_invalid_error
from simmux.project.file_store import FileStore
from simmux.project.settings import initialize_project, resolve_directory
from simmux.v1.errors_pb2 import Reason
from simmux.verbs.invocation import Invocation, read_secret_variables

# All flows are sent in one request, which the daemon limits to 4 MiB.
MAX_FLOWS_BYTES = 2 * 2**20


async def _handle_doctor(invocation: Invocation) -> None:
    checks = (await invocation.call_rpc()).checks
    invocation.add_output(await invocation.connection.get_version_note())
    if failed := [check for check in checks if check.HasField("error")]:
        raise SimmuxError(failed[0].error.reason, f"Failed: {', '.join(check.name for check in failed)}.")


async def _handle_init(invocation: Invocation) -> None:
    root = resolve_directory(invocation.arguments.get("path") or invocation.arguments.get("project") or ".")
    if root == root.parent:
        raise SimmuxError(Reason.REASON_INVALID_ARGUMENT, f"{root} is not a repository.", "Give its `path`.")
    invocation.add_output(initialize_project(root, invocation.arguments.get("device", "")))
    invocation.arguments["project"] = str(root)


async def _handle_app(invocation: Invocation) -> None:
    if invocation.action != "install":
        invocation.reject_arguments("path")
        await invocation.call_rpc()
        return
    from simmux.upload import install_async

    root = invocation.project.root if invocation.project else Path.cwd()
    path = root / os.path.expanduser(invocation.require_argument("path"))  # noqa: PTH111
    app = await install_async(
        await invocation.connection.get_client(), invocation.arguments.get("device", ""), path, invocation.on_progress
    )
    if (expected := invocation.arguments.get("bundle-id", app.id)) != app.id:
        raise SimmuxError(Reason.REASON_NOT_SATISFIED, f"Installed {app.id}, which is not {expected}.")
    await invocation.call_rpc(bundle_id=app.id)


async def _handle_type(invocation: Invocation) -> None:
    """Reject a secret's placeholder: typed literally, its read-back would look like the masked secret."""
    placeholders = {name.lower() for name in re.findall(r"\{\{ {0,8}([^{} ]+) {0,8}\}\}", invocation.arguments["text"])}
    if placeholders and placeholders & {name.lower() for name in read_secret_variables()}:
        remedy = 'Use `run`, with a step such as {"type": "{{ password }}"}. There, {{ "{{" }} is two braces.'
        raise create_invalid_error("`type` does not fill in variables, so nothing was typed.", remedy)
    await invocation.call_rpc()


async def _handle_flow(invocation: Invocation) -> None:
    store = invocation.require_project().flows
    if invocation.action != "save":
        invocation.reject_arguments("steps", "description")
    if invocation.action == "list":
        return invocation.add_output(_format_listing(store))
    if invocation.action == "save":
        invocation.require_argument("steps")
        path = store.get_path(invocation.require_argument("name"))
        if file := await _call_with_flows(invocation, name=store.get_name(path)):
            _save_file(invocation, store, path, file)
        return None
    path = store.find_path(invocation.require_argument("name"))
    if invocation.action == "delete":
        return _delete_file(invocation, path)
    text = store.read(path)
    if invocation.action == "show":
        return invocation.add_output(text.replace("\r\n", "\n"))
    await _call_with_flows(invocation, {store.get_name(path): text}, name=store.get_name(path))
    return None


async def _handle_waypoint(invocation: Invocation) -> None:
    project = invocation.require_project()
    store = project.waypoints
    if invocation.action == "list":
        invocation.add_output(_format_listing(store))
    elif invocation.action == "forget":
        _delete_file(invocation, store.find_path(invocation.require_argument("name")))
    elif invocation.action == "goto":
        path = store.find_path(invocation.require_argument("name"))
        await invocation.call_rpc(name=store.get_name(path), file=store.read(path))
    else:
        path = store.get_path(invocation.require_argument("name"))
        project.write_gitignore()
        _save_file(invocation, store, path, (await invocation.call_rpc(name=store.get_name(path))).file)


async def _handle_device_open(invocation: Invocation) -> None:
    from simmux.verbs import agent_device

    invocation.result.opened_device = (await invocation.call_rpc()).device.name
    if launcher := await agent_device.create_launcher(
        await invocation.connection.get_client(), invocation.result.opened_device
    ):
        invocation.add_output(
            f"agent-device's own CLI, bound to this device until you close it: {shlex.quote(str(launcher))}"
        )


async def _handle_device_close(invocation: Invocation) -> None:
    invocation.result.closed_device = (await invocation.call_rpc()).device


async def _call_with_flows(invocation: Invocation, known_flows: dict[str, str] | None = None, **fields: object) -> str:
    """Call the RPC with the flows that steps may nest. An unreadable flow is reported only if a step needs it."""
    flows, read_errors = dict(known_flows or {}), []
    if invocation.project and any(
        "flow" in text.lower() for text in (invocation.arguments.get("steps", ""), *flows.values())
    ):
        store, remaining_bytes = invocation.project.flows, MAX_FLOWS_BYTES
        for path in store.list_paths():
            try:
                text = store.read(path)
            except (SimmuxError, OSError) as error:
                read_errors.append(str(error))
                continue
            if (size := len(text.encode())) > remaining_bytes:
                read_errors.append(f"{path} was left out: all flows together may take {MAX_FLOWS_BYTES:,} bytes.")
            else:
                flows.setdefault(store.get_name(path), text)
                remaining_bytes -= size
    try:
        return str(getattr(await invocation.call_rpc(flows=flows, **fields), "file", ""))
    except SimmuxError as error:
        if error.reason == Reason.REASON_NOT_FOUND:
            raise error.replace(remedy="\n".join(filter(None, [error.remedy, *read_errors[:5]]))) from None
        raise


def _save_file(invocation: Invocation, store: FileStore, path: Path, file: str) -> None:
    """Write `file`, and show the daemon's success text only if that succeeds."""
    daemon_lines, invocation.result.lines = invocation.result.lines, []
    action_text = "Replaced" if path.exists() else "Wrote"
    store.write(path, file)
    invocation.result.lines = [*daemon_lines, f"{action_text} {path}"]


def _delete_file(invocation: Invocation, path: Path) -> None:
    if invocation.arguments.get("dry-run"):
        invocation.add_output(f"Would delete {path}")
    else:
        path.unlink()
        invocation.add_output(f"Deleted {path}")


def _format_listing(store: FileStore) -> str:
    lines = [f"{store.get_name(path)}  {_summarize_file(store, path)}".rstrip() for path in store.list_paths()]
    return "\n".join(lines) or f"No {store.file_kind}s yet."


def _summarize_file(store: FileStore, path: Path) -> str:
    try:
        content = json.loads(store.read(path))
    except SimmuxError as error:
        return f"unreadable: {error.message}"
    except (OSError, ValueError, RecursionError) as error:
        return f"unreadable: {error}"
    fields = {key.lower(): value for key, value in content.items()} if isinstance(content, dict) else {"steps": content}
    if not isinstance(steps := fields.get("steps"), list):
        return "unreadable: it has no list of steps"
    description = " ".join(str(fields.get("description") or "").split())[:200]
    return f"{len(steps)} step{'' if len(steps) == 1 else 's'}  {description}"


HANDLERS: dict[str, Callable[[Invocation], Awaitable[object]]] = {
    "doctor": _handle_doctor,
    "init": _handle_init,
    "app": _handle_app,
    "type": _handle_type,
    "run": _call_with_flows,
    "flow": _handle_flow,
    "waypoint": _handle_waypoint,
    "device_open": _handle_device_open,
    "device_close": _handle_device_close,
}
