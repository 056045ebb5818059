"""Compares video frames to detect whether the screen changed, and whether it is stable."""

import asyncio
import time
from collections import deque
from contextlib import ExitStack, suppress
from dataclasses import dataclass

from PIL import Image, ImageChops

from simmux.v1.device_pb2 import Orientation
from simmux_daemon.automation.state.timeouts import AutomationTimeouts
from simmux_daemon.core.errors import SimmuxError
from simmux_daemon.screen.screen import Screen, Thumbnail
from simmux_daemon.ui.geometry import Rect

# About two points per pixel on a phone, which is enough to detect one changed digit.
THUMBNAIL_EDGE = 480
# The grey-level difference that encoding alone can cause, for example at a keyframe.
NOISE_THRESHOLD = 16
# The maximum width of a caret or a scroll bar, in thumbnail pixels.
_MAX_HAIRLINE_WIDTH = 4
# The fraction of the screen's height that contains the clock.
_STATUS_BAR_FRACTION = 0.05
_COMPARISONS_PER_SECOND = 30
_THRESHOLD_TABLE = [0 if level <= NOISE_THRESHOLD else 255 for level in range(256)]
_ROTATIONS = {
    Orientation.ORIENTATION_LANDSCAPE_LEFT: 90,
    Orientation.ORIENTATION_PORTRAIT_UPSIDE_DOWN: 180,
    Orientation.ORIENTATION_LANDSCAPE_RIGHT: 270,
}


def has_changed(old: Image.Image, new: Image.Image, ignored_top_fraction: float = _STATUS_BAR_FRACTION) -> bool:
    """Return whether the images differ, ignoring a blinking caret and, by default, the status bar."""
    if old.size != new.size:
        return True
    changed = ImageChops.difference(old, new).point(_THRESHOLD_TABLE)
    changed.paste(0, (0, 0, changed.width, round(ignored_top_fraction * changed.height)))
    box = Rect.from_edges(*edges) if (edges := changed.getbbox()) else None
    return box is not None and (box.width > _MAX_HAIRLINE_WIDTH or box.height < 2 * box.width)


def has_changed_in_area(old: Thumbnail, new: Thumbnail, area: Rect, screen: Rect) -> bool:
    """Compare the parts of two thumbnails of `screen` that correspond to `area`, which is in points."""

    def crop_to_area(image: Image.Image) -> Image.Image:
        scale = image.width / screen.width
        return image.crop((area.x * scale, area.y * scale, area.right * scale, area.bottom * scale))

    return has_changed(crop_to_area(old.image), crop_to_area(new.image), ignored_top_fraction=0)


@dataclass(frozen=True)
class ActionResult:
    # None if neither a frame nor a tree was available for comparison.
    changed: bool | None
    is_stable: bool = True

    def __str__(self) -> str:
        if not self.is_stable:
            prefixes = {True: "The screen changed, and", False: "No element changed, and the picture"}
            return f"{'The picture' if self.changed is None else prefixes[self.changed]} is still moving."
        prefixes = {True: "The screen changed.", False: "The screen did not change."}
        return "Whether the screen changed is unknown." if self.changed is None else prefixes[self.changed]


class MotionDetector:
    """Video is optional: without it, verbs rely on timeouts and tree comparison."""

    def __init__(self, screen: Screen, timeouts: AutomationTimeouts) -> None:
        self._screen, self._timeouts = screen, timeouts
        self._stream_stack = ExitStack()
        self._close_timer: asyncio.TimerHandle | None = None
        self._has_no_video = False
        self._recent_thumbnails: deque[tuple[float, Thumbnail]] = deque(maxlen=_COMPARISONS_PER_SECOND // 2)

    def keep_stream_open(self) -> None:
        if self._close_timer:
            self._close_timer.cancel()
        else:
            with suppress(SimmuxError):
                self._stream_stack.enter_context(self._screen.keep_stream_open())
        self._close_timer = asyncio.get_running_loop().call_later(self._timeouts.stream_idle, self.close_stream)

    def close_stream(self) -> None:
        if self._close_timer:
            self._close_timer.cancel()
        self._close_timer, self._has_no_video = None, False
        self._recent_thumbnails.clear()
        self._stream_stack.close()

    async def capture_thumbnail(self) -> Thumbnail | None:
        try:
            # After one failed capture, use a short timeout so that each step does not wait again.
            timeout = self._timeouts.stable_period if self._has_no_video else self._timeouts.first_frame
            async with asyncio.timeout(timeout):
                thumbnail = await self._screen.capture_thumbnail(THUMBNAIL_EDGE)
        except SimmuxError, TimeoutError:
            thumbnail = None
        self._has_no_video = thumbnail is None
        if thumbnail:
            self._recent_thumbnails.append((time.monotonic(), thumbnail))
        return thumbnail

    async def are_areas_stable(self, areas: list[Rect], screen: Rect, since: Thumbnail | None) -> bool:
        """Return whether `areas` match both `since` and a frame from `stable_period` ago. True without video."""
        if (now := await self.capture_thumbnail()) is None:
            return True
        cutoff = time.monotonic() - self._timeouts.stable_period
        earlier = next((item for captured_at, item in reversed(self._recent_thumbnails) if captured_at <= cutoff), None)
        references = (since, earlier)
        return all(old and not has_changed_in_area(old, now, area, screen) for old in references for area in areas)

    async def read_orientation(self) -> Orientation.ValueType:
        with suppress(SimmuxError, TimeoutError):
            async with asyncio.timeout(self._timeouts.stable_period):
                return (await self._screen.get_geometry()).orientation
        return Orientation.ORIENTATION_UNSPECIFIED

    async def read_rotation_degrees(self) -> int:
        return _ROTATIONS.get(await self.read_orientation(), 0)

    async def wait_for_change(self, reference: Thumbnail | None, timeout: float) -> Thumbnail | None:
        """Return the first thumbnail that differs from `reference`, or None after `timeout` seconds."""
        deadline = time.monotonic() + timeout
        latest = reference
        with suppress(SimmuxError):
            while reference and latest and (remaining := deadline - time.monotonic()) > 0:
                if await self._screen.wait_for_frame(latest.sequence, remaining):
                    if (latest := await self.capture_thumbnail()) and has_changed(reference.image, latest.image):
                        return latest
                    await asyncio.sleep(1 / _COMPARISONS_PER_SECOND)
        await asyncio.sleep(deadline - time.monotonic())
        return None

    async def wait_until_stable(self, timeout: float, latest: Thumbnail | None = None) -> bool:
        """Wait until the frame stops changing. Return False if it is still changing after `timeout` seconds."""
        deadline, latest = time.monotonic() + timeout, latest or await self.capture_thumbnail()
        while True:
            await asyncio.sleep(1 / _COMPARISONS_PER_SECOND)
            if (latest := await self.wait_for_change(latest, self._timeouts.stable_period)) is None:
                return True
            if time.monotonic() >= deadline:
                return False

    async def wait_for_result(self, before: Thumbnail | None, timeout: float) -> ActionResult:
        """Wait after an action until the screen is stable, or for `timeout` seconds, and compare it with `before`."""
        started_at = time.monotonic()
        while True:
            reaction_deadline = started_at + min(self._timeouts.reaction, timeout)
            change = await self.wait_for_change(before, reaction_deadline - time.monotonic())
            is_stable = change is None or await self.wait_until_stable(started_at + timeout - time.monotonic(), change)
            after = await self.capture_thumbnail()
            changed = has_changed(before.image, after.image) if before and after else None
            # After a transient change, such as a touch highlight, the app's response may still follow.
            if changed is not False or change is None or not is_stable:
                return ActionResult(changed, is_stable)
