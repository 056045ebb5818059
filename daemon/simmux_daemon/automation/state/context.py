"""The per-RPC and per-verb state that a verb receives, and the operations that verbs share."""

import math
import time
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field

from simmux.v1.action_pb2 import Event, EventArea
from simmux.v1.automation_pb2 import Project
from simmux.v1.device_pb2 import Platform
from simmux.v1.screen_pb2 import InputEvent
from simmux_daemon.actions.redaction import Secrets
from simmux_daemon.auth.caller import Caller
from simmux_daemon.automation.elements.layout import Element
from simmux_daemon.automation.elements.view import View
from simmux_daemon.automation.state.app_monitor import Baseline
from simmux_daemon.automation.state.device_state import DeviceAutomation
from simmux_daemon.automation.state.motion import ActionResult
from simmux_daemon.automation.state.step_history import Step
from simmux_daemon.core.errors import Reason, SimmuxError, create_invalid_error
from simmux_daemon.device.event_log import EventLog
from simmux_daemon.ui.geometry import Point, Rect
from simmux_daemon.ui.readers.serve_emu import estimate_density

MAX_WAIT_SECONDS = 600
MAX_SETTLE_SECONDS = 60


def check_seconds(name: str, seconds: float, maximum: float) -> None:
    if not (math.isfinite(seconds) and 0 <= seconds <= maximum):
        raise create_invalid_error(f"`{name}` is {seconds:g}, and must be from 0 to {maximum:g} seconds.")


def check_project(project: Project) -> None:
    check_seconds("wait_timeout", project.wait_timeout, MAX_WAIT_SECONDS)
    check_seconds("settle_timeout", project.settle_timeout, MAX_SETTLE_SECONDS)


def create_not_satisfied_error(message: str, remedy: str = "") -> SimmuxError:
    return SimmuxError(Reason.REASON_NOT_SATISFIED, message, remedy)


def get_project_app_id(project: Project, platform: Platform.ValueType) -> str:
    return ("" if platform == Platform.PLATFORM_IOS else project.android_app_id.strip()) or project.app_id.strip()


def require_app_id(app_id: str) -> str:
    if not app_id:
        remedy = "Set the app's id in the project (`simmux init`), or launch it by its id."
        raise create_invalid_error("No app is named.", remedy)
    return app_id


@dataclass(frozen=True)
class CallContext:
    """The state of one RPC."""

    automation: DeviceAutomation
    events: EventLog
    caller: Caller
    # The project's app. Empty if none is configured.
    app_id: str
    settle_timeout: float
    wait_timeout: float
    # The values of this call's variables, which are masked in its output.
    variables: Secrets
    # Whether an action appends the log lines that it caused.
    shows_logs: bool = True

    @property
    def is_ios(self) -> bool:
        return self.automation.device.info.platform == Platform.PLATFORM_IOS

    @property
    def secrets(self) -> Secrets:
        return Secrets(self.automation.secrets, self.variables)

    async def resolve_app_id(self) -> str:
        return await self.automation.apps.resolve_app_id(self.app_id)


@dataclass
class VerbContext:
    """The state of one verb, or of one step of a batch."""

    call: CallContext
    # Replaces the secrets in a recorded step with placeholders. See `Verb.escape_step`.
    escape_step: Callable[[Step, Secrets], Step] = lambda step, _: step
    # The verb's entry in the device's event log.
    event: Event = field(default_factory=Event)
    started_at: float = field(default_factory=time.monotonic)
    # Whether the verb has acted, and so may have crashed the app.
    has_acted: bool = False
    # Must complete before the verb acts.
    baseline_task: Awaitable[Baseline] | None = None

    @property
    def automation(self) -> DeviceAutomation:
        return self.call.automation

    @property
    def secrets(self) -> Secrets:
        return self.call.secrets

    async def resolve_app_id(self) -> str:
        """Return the project's app, else the last foreground app, else an empty string."""
        return (await self.baseline_task).app_id if self.baseline_task else await self.call.resolve_app_id()

    async def require_app(self, requested_app_id: str = "") -> str:
        return require_app_id(requested_app_id.strip() or await self.resolve_app_id())

    async def get_view(self) -> View:
        """Return a view that was read during this verb and after the last action."""
        return (await self.automation.tree_cache.read(self.started_at)).with_variables(self.call.variables)

    async def read_new_view(self) -> View:
        return (await self.automation.tree_cache.read(time.monotonic())).with_variables(self.call.variables)

    async def get_view_if_readable(self) -> View | None:
        """Return None if the tree is unreadable or in its failure backoff, for a verb that does not require it."""
        if not self.automation.tree_cache.is_failing:
            with suppress(SimmuxError):
                return await self.get_view()
        return None

    async def find_stable(self, select: Callable[[View], list[Element]]) -> tuple[View, list[Element]]:
        """Return the elements from `select` once they stop moving: the screen may change during or after a read."""
        motion = self.automation.motion
        selected = select(view := await self.get_view())
        if self.baseline_task:
            await self.baseline_task
        deadline = time.monotonic() + self.call.settle_timeout
        while not await motion.are_areas_stable([e.hit_rect for e in selected], view.layout.screen, view.thumbnail):
            if time.monotonic() > deadline:
                message = f"The {view.format_name(selected[0])} keeps moving, so nothing was sent."
                raise SimmuxError(Reason.REASON_TARGET_STALE, message, "Try again once it is stable, or use `xy:`.")
            await motion.wait_until_stable(self.automation.timeouts.poll_interval)
            rects = [each.rect for each in selected]
            selected = select(view := await self.read_new_view())
            # Accept an unchanged rectangle, because an element that plays a video never has stable pixels.
            if rects == [each.rect for each in selected]:
                break
        return view, selected

    async def get_screen_rect(self, view: View | None) -> Rect:
        """Return the upright screen in points, estimated from a screenshot if `view` is None."""
        if view:
            return view.layout.screen
        image = await self.automation.screen.capture_screenshot()
        short_side, long_side = sorted((image.width, image.height))
        if last_view := self.automation.tree_cache.last_view:
            density = short_side / min(last_view.layout.screen.width, last_view.layout.screen.height)
        elif self.call.is_ios:
            density = 3 if short_side > 1000 and long_side > 2 * short_side else 2
        else:
            density = await self.automation.actions.driver.read_density() or estimate_density(short_side, long_side)
        return Rect(0, 0, image.width / density, image.height / density)

    async def send_input(self, events: Sequence[InputEvent], before: View | None) -> ActionResult:
        return await self.run_action(lambda: self.automation.screen.input.send(events), before)

    async def run_action(self, action: Callable[[], Awaitable[object]], before: View | None = None) -> ActionResult:
        """Run `action`, wait for the screen to settle, and report whether it changed."""
        automation = self.automation
        if self.baseline_task:
            await self.baseline_task
        thumbnail = await automation.motion.capture_thumbnail()
        self.has_acted = True
        try:
            await action()
            result = await automation.motion.wait_for_result(thumbnail, self.call.settle_timeout)
        finally:
            # After settling, because another caller's read may have begun during the transition.
            automation.tree_cache.invalidate()
        changed = result.changed if result.is_stable else None
        # Fall back to the tree: a video always changes, a secure screen never does, and some changes are invisible.
        if not changed and before and (after := await self.get_view_if_readable()):
            changed = after.layout.signature != before.layout.signature
        return ActionResult(changed, result.is_stable)

    def record_points(self, screen: Rect, *points: Point, element: Element | None = None) -> list[tuple[float, float]]:
        """Store `points` in the verb's event, and return them as fractions of `screen`."""
        fractions = [(point.x / screen.width, point.y / screen.height) for point in points]
        del self.event.points[:]
        for x, y in fractions:
            self.event.points.add(x=x, y=y)
        if element:
            x, y, width, height = element.visible_rect
            area = Rect(x / screen.width, y / screen.height, width / screen.width, height / screen.height)
            self.event.area.CopyFrom(EventArea(**area._asdict()))
        return fractions

    def record_step(self, step: Step, view: View | None = None) -> None:
        """Append `step` to the history that a waypoint stores."""
        self.automation.history.record_step(self.escape_step(step, self.secrets), view)
