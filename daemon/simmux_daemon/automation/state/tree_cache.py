"""Serializes a device's tree reads, and shares a result only among the verbs that started before the read."""

import asyncio
import time
from collections.abc import Callable, Hashable
from dataclasses import dataclass

from simmux.v1.device_pb2 import Capability
from simmux_daemon.automation.elements.layout import Layout
from simmux_daemon.automation.elements.uids import UidRegistry
from simmux_daemon.automation.elements.view import View
from simmux_daemon.automation.state.motion import MotionDetector
from simmux_daemon.automation.state.secret_fields import SecretFields
from simmux_daemon.automation.state.timeouts import AutomationTimeouts
from simmux_daemon.core.errors import Reason, SimmuxError, create_unsupported_error
from simmux_daemon.core.tasks import cancel, enforce_timeout, spawn
from simmux_daemon.device.running import RunningDevice
from simmux_daemon.ui.tree import walk_nodes

# The layout of a larger tree is computed in a thread.
INLINE_NODES = 300


@dataclass(frozen=True)
class _CachedRead:
    view: View
    # Both are sampled before the read, so a change during the read invalidates the result.
    started_at: float
    revision: Hashable


class TreeCache:
    def __init__(
        self,
        device: RunningDevice,
        motion: MotionDetector,
        secret_fields: SecretFields,
        get_input_revision: Callable[[], Hashable],
        timeouts: AutomationTimeouts,
    ) -> None:
        """`get_input_revision` changes whenever any client sends the device input or an action."""
        self._device, self._motion, self._secret_fields, self._timeouts = device, motion, secret_fields, timeouts
        self._get_input_revision = get_input_revision
        self._invalidation_count = 0
        self._uids = UidRegistry()
        self._latest: _CachedRead | None = None
        self._read_task: asyncio.Task[View] | None = None
        self._last_view_without_dialog: View | None = None
        self._backoff_until = 0.0
        self.is_slow = False

    @property
    def is_failing(self) -> bool:
        """Whether a recent read failed slowly. Verbs for which the tree is optional then skip it."""
        return time.monotonic() < self._backoff_until

    @property
    def last_view(self) -> View | None:
        """The most recent view. It may be stale, so use it only for the screen's size."""
        return self._latest.view if self._latest else None

    async def close(self) -> None:
        await cancel(self._read_task)

    def invalidate(self) -> None:
        self._invalidation_count += 1

    async def read(self, not_before: float) -> View:
        """Return a view whose read began after the monotonic time `not_before` and after the last action."""
        # Android has one UiAutomation connection, so a read in progress has to end first.
        if self._read_task and not self._read_task.done():
            await asyncio.wait([self._read_task])
        latest = self._latest
        if latest and latest.started_at > not_before and latest.revision == self._get_revision():
            return latest.view
        # A read that is still in progress here started during this call, so it can be shared.
        if not self._read_task or self._read_task.done():
            self._read_task = spawn(self._read_source(), "read the UI tree")
        return await asyncio.shield(self._read_task)

    def _get_revision(self) -> Hashable:
        return self._get_input_revision(), self._invalidation_count

    async def _read_source(self) -> View:
        if (reader := self._device.backend.tree) is None:
            raise create_unsupported_error(Capability.CAPABILITY_UI_TREE, remedy="Use `screenshot` and `xy:` targets.")
        started_at, revision = time.monotonic(), self._get_revision()
        thumbnail, rotation = await self._motion.capture_thumbnail(), await self._motion.read_rotation_degrees()
        requested_at = time.monotonic()
        try:
            reason = Reason.REASON_TREE_UNAVAILABLE
            async with enforce_timeout(self._timeouts.tree_read, "Reading the UI tree", reason=reason):
                tree = await reader.read(rotation)
        except SimmuxError:
            was_slow = time.monotonic() - requested_at >= self._timeouts.slow_read
            self._backoff_until = time.monotonic() + self._timeouts.failure_backoff if was_slow else 0.0
            raise
        self._backoff_until, self.is_slow = 0.0, time.monotonic() - requested_at >= self._timeouts.slow_read
        is_large = sum(1 for _ in walk_nodes(tree.roots)) > INLINE_NODES
        layout = await asyncio.to_thread(Layout, tree) if is_large else Layout(tree)
        secrets = self._secret_fields.collect_secrets(layout)

        def create_view() -> View:
            view = View(layout, self._uids, secrets)
            # Populate the cached properties here, which for a large tree is off the event loop.
            _ = view.layout_report, layout.signature
            return view

        view = await asyncio.to_thread(create_view) if is_large else create_view()
        if layout.dialog is None:
            self._last_view_without_dialog = view
        elif layout.dialog is layout.elements[0]:
            view.view_behind_dialog = self._last_view_without_dialog
        view.thumbnail = thumbnail
        self._latest = _CachedRead(view, started_at, revision)
        return view
