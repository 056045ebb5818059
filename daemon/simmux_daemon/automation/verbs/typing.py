"""The `type` verb: sends text, and reads the field back to verify it."""

import re
import time
import unicodedata

from simmux.v1 import automation_pb2 as pb
from simmux.v1.device_pb2 import Capability
from simmux.v1.screen_pb2 import InputEvent
from simmux_daemon.actions.redaction import format_placeholder
from simmux_daemon.automation.elements.layout import Element, FieldKey
from simmux_daemon.automation.elements.view import View
from simmux_daemon.automation.state.context import VerbContext, create_not_satisfied_error
from simmux_daemon.automation.state.step_history import INITIAL_VALUE_KEY, Step
from simmux_daemon.core.errors import Reason, SimmuxError, create_invalid_error, create_limit_error
from simmux_daemon.screen.input.validation import MAX_TEXT_CHARACTERS
from simmux_daemon.ui.tree import Kind, TreeFeature

# An app can be slow to process long text. The field is reread while it changes, for at most this long.
READ_BACK_TIMEOUT_SECONDS = 20.0

# Text with more lines is assumed to be for one field, and is sent unsplit.
_MAX_SPLIT_LINES = 6


def check_type(request: pb.TypeRequest) -> None:
    if not request.text:
        raise create_invalid_error("There is no text to type.")
    if len(request.text) > MAX_TEXT_CHARACTERS:
        raise create_limit_error("The text", f"{MAX_TEXT_CHARACTERS} characters", "Type it in several parts.")


async def run_type(context: VerbContext, request: pb.TypeRequest) -> pb.TypeResponse:
    automation, text = context.automation, request.text
    before = await context.get_view_if_readable()
    if before and not _accepts_text(before):
        raise SimmuxError(Reason.REASON_TARGET_NOT_FOUND, "No field has the focus.", "Tap a field first.")
    key = automation.focus.find_focused_key(before) if before else None
    field = before.layout.fields[key] if before and key else None
    if field and field.node.password:
        _register_secret(context, field, text)
    context.event.summary = before.format_name(field) if before and field else ""
    automation.secret_fields.begin_typing(before.layout if before else None, text)
    has_unicode = automation.has_capability(Capability.CAPABILITY_UNICODE_TEXT)
    for parts in _split_at_control_keys(text) if has_unicode else [[text]]:
        await context.send_input([InputEvent(text=part) for part in parts if part], None)
    if before is None:
        _record_typing(context, None, {"type": text}, is_plain=False)
        return pb.TypeResponse(text="Typed; unverifiable, as the UI tree cannot be read.")
    after, key = await _read_back(context, before, key, text)
    old_field, field = (view.layout.fields.get(key) if key else None for view in (before, after))
    automation.focus.record_typing(field)
    is_password = bool(field and field.node.password)
    if field and is_password:
        _register_secret(context, field, text)
    automation.secret_fields.end_typing(after.layout, key, text)
    is_hint = bool(old_field and field and not is_password and _matches_hint(old_field, field, text))
    if after.layout.signature != before.layout.signature or is_password or is_hint:
        is_shown = is_hint or (field and old_field and field.value != old_field.value)
        reports_passwords = TreeFeature.PASSWORDS in before.layout.tree.features
        has_no_passwords = reports_passwords and not any(e.node.password for e in before.layout.elements)
        is_plain = bool(is_shown or has_no_passwords) and not is_password
        is_plain |= reports_passwords and _has_only_named_secrets(context, old_field, text)
        _record_typing(context, before, _create_step(before, old_field, field, text), is_plain)
    if old_field is None or field is None:
        if after.layout.signature == before.layout.signature:
            raise create_not_satisfied_error("Typed, and nothing on the screen changed.", "Tap the field first.")
        return pb.TypeResponse(text="Typed; unverifiable, as no field shows the text now.")
    if is_hint:
        name = after.format_name(field)
        return pb.TypeResponse(text=f"Typed into {name}; unverifiable, as the text equals its hint.")
    # A field whose value equals its hint is reported as empty.
    old, hint, new = old_field.node.value, old_field.node.hint, field.node.value
    if not old and not is_insertion("", new, text) and is_insertion(hint, new, text):
        old = hint
    return _verify_typed_text(context, before, after, old, field, text)


def _split_at_control_keys(text: str) -> list[list[str]]:
    """Separate Enter and Tab from non-ASCII text, which is pasted: as pasted text they would not act as keys."""
    lines = [list(line) for line in re.findall(r"([^\r\n\t]*)([\r\n\t]*)", text) if any(line)]
    return [[text]] if text.isascii() or len(lines) > _MAX_SPLIT_LINES else lines


def _has_only_named_secrets(context: VerbContext, first_field: Element | None, text: str) -> bool:
    """Return whether `text` starts in a plain field, and everything after its first Tab or Enter is a variable."""
    later_parts = [part for part in re.split("[\r\n\t]", text)[1:] if part]
    is_first_plain = first_field is not None and not first_field.node.password
    return is_first_plain and bool(later_parts) and all(map(context.secrets.get_name, later_parts))


def _record_typing(context: VerbContext, view: View | None, step: Step, is_plain: bool) -> None:
    """Record `step`. Unless `is_plain`, its text may be a password, and is stored as a placeholder."""
    if is_plain:
        context.record_step(step, view)
    else:
        text = str(step["type"])
        body = text.rstrip("\r\n")
        stored = format_placeholder(context.secrets.get_name(body) or "text") + text[len(body) :]
        context.automation.history.record_step(step | {"type": stored}, view)


def describe_initial_value(view: View, field: Element, value: str) -> Step:
    """Return the step entry that makes a replay set `field` to `value`, or {} if `value` cannot be stored."""
    is_secret = field.node.password or view.shared_secrets.mask(value) != value
    return {} if value and (is_secret or len(value) > MAX_TEXT_CHARACTERS) else {INITIAL_VALUE_KEY: value}


def _create_step(before: View, old_field: Element | None, new_field: Element | None, text: str) -> Step:
    step: Step = {"type": text}
    if old_field is None:
        return step
    old, new = old_field.node.value, new_field.node.value if new_field else ""
    if old_field.node.password:
        # An empty password field may report its hint as its value.
        return step if old.startswith(("•", "●")) else step | {INITIAL_VALUE_KEY: ""}
    for typed in filter(None, (text, re.split("[\r\n\t]", text)[0])):
        if new == typed:
            # The text replaced a hint or a selection.
            return step | {INITIAL_VALUE_KEY: ""}
        if new != old + typed and is_insertion(old, new, typed) and describe_initial_value(before, old_field, old):
            # A replay cannot restore the caret, so it types the whole value.
            whole_text = new + text[len(typed) :]
            return {"type": whole_text, INITIAL_VALUE_KEY: ""} if len(whole_text) <= MAX_TEXT_CHARACTERS else step
    return step | (describe_initial_value(before, old_field, old) if not old or new.startswith(old) else {})


def _matches_hint(old_field: Element, new_field: Element, text: str) -> bool:
    """Some sources report an empty field's hint as its value, so typing the hint's text does not change the tree."""
    old, new, hint = old_field.node.value, new_field.node.value, new_field.node.hint
    if new:
        return new == old == text
    return bool(hint) and is_insertion(old, hint, text)


def _accepts_text(view: View) -> bool:
    layout = view.layout
    if layout.keyboard or layout.tree.is_truncated:
        return True
    if TreeFeature.FOCUS in layout.tree.features:
        # A list, or Flutter's root, has the focus when no field does. A focused leaf may be a custom text view.
        return any(
            e.node.focused and (e.kind in (Kind.FIELD, Kind.WEB) or not (e.is_control or e.node.children))
            for e in layout.elements
        )
    return any(field.is_visible for field in layout.fields.values())


async def _read_back(
    context: VerbContext, before: View, expected: FieldKey | None, text: str
) -> tuple[View, FieldKey | None]:
    """Return the view after typing, and the key of the field that received `text`."""
    old = {key: field.node.value for key, field in before.layout.fields.items()}
    deadline, previous = time.monotonic() + READ_BACK_TIMEOUT_SECONDS, None
    while True:
        after = await context.read_new_view()
        new = {key: field.node.value for key, field in after.layout.fields.items()}
        changed = [key for key in new if key in old and new[key] != old[key]]
        matching = [key for key in changed if is_insertion(old[key], new[key], text)]
        candidates = matching or changed
        key = expected if expected in candidates or not candidates else candidates[0]
        is_password_changed = key in changed and key is not None and after.layout.fields[key].node.password
        if matching or is_password_changed or new == previous or time.monotonic() > deadline:
            return after, key
        previous = new
        motion = context.automation.motion
        await motion.wait_for_change(await motion.capture_thumbnail(), context.automation.timeouts.stable_period)


def is_insertion(old: str, new: str, text: str) -> bool:
    """Return whether typing `text` changes `old` to `new`, at any caret position and over any selection or hint."""
    old, new, text = (unicodedata.normalize("NFC", re.sub("\r\n?", "\n", each)) for each in (old, new, text))
    prefix_length, suffix_length = _count_common_prefix(old, new), _count_common_prefix(old[::-1], new[::-1])
    return new != old and new.find(text, max(0, len(new) - len(text) - suffix_length), prefix_length + len(text)) >= 0


def _count_common_prefix(first: str, other: str) -> int:
    return next((n for n, (a, b) in enumerate(zip(first, other, strict=False)) if a != b), min(len(first), len(other)))


def _verify_typed_text(
    context: VerbContext, before: View, after: View, old: str, field: Element, text: str
) -> pb.TypeResponse:
    prefix, new = f"Typed into {after.format_name(field)}", field.node.value
    context.event.summary = after.format_name(field)
    # Some password fields show no bullets, so an unchanged one fails only if it has no focus and no keyboard.
    if field.node.password and (new != old or field.node.focused or after.layout.keyboard):
        return pb.TypeResponse(text=f"{prefix}; unverifiable, as it is a password.")
    if is_insertion(old, new, text):
        return pb.TypeResponse(text=f"{prefix}; verified: {after.quote_text(new)}", verified=True)
    # In a single-line field, Enter submits and Tab moves the focus.
    line, *remaining_lines = re.split("[\r\n\t]", text)
    if remaining_lines and "\n" not in new and (not line or is_insertion(old, new, line)):
        unverified_note = "; what followed is unverifiable" if any(remaining_lines) else ""
        reply = f"{prefix}; verified up to Enter or Tab: {after.quote_text(new)}{unverified_note}"
        return pb.TypeResponse(text=reply, verified=not unverified_note)
    if remaining_lines and after.layout.signature != before.layout.signature and new == old:
        return pb.TypeResponse(text=f"{prefix}; unverifiable, as Enter seems to have sent it.")
    if new == old:
        message = f"Typed, and the {after.format_name(field)} did not change: a mismatch."
        raise create_not_satisfied_error(message, "Tap the field first.")
    if (masked := context.automation.secrets.mask_whole_values(text)) != text:
        # A truncated or reformatted secret must be masked too.
        context.automation.secrets.add(context.automation.secrets.get_name(text) or "text", new)
    message = f"{prefix}: a mismatch. Sent {after.quote_text(masked)} ({len(text)} characters), and it contains"
    remedy = "The app may format, limit or autocorrect its text."
    raise create_not_satisfied_error(f"{message} {after.quote_text(new)} ({len(new)}).", remedy)


def _register_secret(context: VerbContext, field: Element, text: str) -> None:
    secrets, body = context.automation.secrets, text.rstrip("\r\n")
    name = re.sub(r"\W+", "_", field.identifier, flags=re.ASCII).strip("_0123456789")[:40].lower()
    secrets.add(secrets.get_name(body) or name or "password", body)
    secrets.mark_typed(body)
