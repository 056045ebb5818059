"""Runs the UI server while trees are read, and uses the stock dump if it fails."""

import asyncio
import logging
import time
from collections.abc import Awaitable
from typing import Protocol

from simmux_daemon.core.errors import SimmuxError
from simmux_daemon.core.tasks import ChangeNotifier, cancel, enforce_timeout, spawn
from simmux_daemon.transport.adb.device import AdbDevice
from simmux_daemon.transport.control_socket import create_input_error
from simmux_daemon.ui.tree import Kind, Tree, TreeReader, create_tree_error, walk_nodes
from simmux_daemon.upstream.ui_server.session import UiServerSession

log = logging.getLogger(__name__)

# Includes the server's start. Each node is read on the app's main thread, which may be blocked.
READ_TIMEOUT_SECONDS = 10.0
# A device allows one UiAutomation client, so the server blocks other tools until it stops.
IDLE_TIMEOUT_SECONDS = 15.0
# How long the stock dump replaces a server that failed.
RETRY_DELAY_SECONDS = 60.0
# The focused field is read at this interval until two consecutive results are equal.
_FOCUS_POLL_SECONDS = 0.1
_MAX_FOCUS_READS = 10


class DumpReader(TreeReader, Protocol):
    """The reader of the stock dump, whose XML format the UI server shares."""

    async def parse_dump(self, xml: Awaitable[bytes]) -> Tree:
        """Await `xml`, concurrently with any other query that parsing it requires."""


class UiServerReader:
    def __init__(self, adb: AdbDevice, fallback: DumpReader) -> None:
        # Notified when the tree changes, but only while the server runs.
        self.changes = ChangeNotifier()
        self._adb, self._fallback = adb, fallback
        # Also held during a stock dump, which is a UiAutomation client too.
        self._lock = asyncio.Lock()
        self._session: UiServerSession | None = None
        self._idle_task: asyncio.Task[None] | None = None
        self._last_read_time = self._retry_time = 0.0

    async def read(self, rotation_degrees: int) -> Tree:
        async with self._lock:
            if time.monotonic() < self._retry_time:
                return await self._fallback.read(rotation_degrees)
            session = self._get_session()
            try:
                return await self._read_tree(session)
            except SimmuxError as error:
                if session.has_conflict:
                    raise self._create_conflict_error() from None
                failure = error
            finally:
                self._last_read_time = time.monotonic()
            # A server that replied with an error, such as between two screens, is used again for the next read.
            is_defective = not session.has_replied
            await session.close()
            tree = await self._fallback.read(rotation_degrees)
            # The stock dump worked, so the cause was not a disconnected device.
            log.warning("Using the stock UI dump on %s: %s", self._adb.serial, failure)
            if is_defective:
                self._retry_time = time.monotonic() + RETRY_DELAY_SECONDS
            return tree

    async def fill_empty_field(self, text: str) -> bool:
        """Set the focused field to `text` if it is empty. A result of False means that nothing was changed."""
        async with self._lock:
            if time.monotonic() < self._retry_time:
                return False
            session = self._get_session()
            try:
                return await self._is_focused_field_empty(session) and await self._set_text(session, text)
            finally:
                self._last_read_time = time.monotonic()

    async def close(self) -> None:
        await cancel(self._idle_task)
        if self._session:
            await self._session.close()

    def _get_session(self) -> UiServerSession:
        if not self._session or self._session.has_ended:
            self._session = UiServerSession(self._adb, self.changes.notify_all)
        if not self._idle_task or self._idle_task.done():
            self._idle_task = spawn(self._stop_when_idle(), "UI server idle timeout")
        return self._session

    async def _read_tree(self, session: UiServerSession) -> Tree:
        is_truncated = False

        async def request_xml() -> bytes:
            nonlocal is_truncated
            reply = await session.request_dump()
            if reply.error:
                raise create_tree_error(f"the UI server replied `{reply.error}`.")
            is_truncated = reply.is_truncated
            return reply.xml

        async with enforce_timeout(READ_TIMEOUT_SECONDS, "The UI server's dump"):
            tree = await self._fallback.parse_dump(request_xml())
        tree.is_truncated |= is_truncated
        return tree

    async def _is_focused_field_empty(self, session: UiServerSession) -> bool:
        previous_fields = None
        for _ in range(_MAX_FOCUS_READS):
            try:
                tree = await self._read_tree(session)
            except SimmuxError:
                # An error reply, such as between two screens, is transient.
                if not session.has_replied:
                    await session.close()
                    return False
            else:
                # Each window can have a focused field. `value` excludes a hint that is displayed as the text.
                nodes = [node for node in walk_nodes(tree.roots) if node.focused and node.kind is Kind.FIELD]
                if (fields := [(node.identifier, node.rect, node.value) for node in nodes]) == previous_fields:
                    return bool(nodes) and not tree.is_truncated and not any(node.value for node in nodes)
                previous_fields = fields
            await asyncio.sleep(_FOCUS_POLL_SECONDS)
        return False

    async def _set_text(self, session: UiServerSession, text: str) -> bool:
        try:
            async with enforce_timeout(READ_TIMEOUT_SECONDS, "The UI server's setText"):
                return not (await session.request_set_text(text)).error
        except SimmuxError as error:
            # The request may have been applied, so a paste could duplicate the text.
            await session.close()
            raise create_input_error(f"The text may not have been typed. {error.message}", "Check the field.") from None

    async def _stop_when_idle(self) -> None:
        while True:
            async with self._lock:
                remaining_seconds = self._last_read_time + IDLE_TIMEOUT_SECONDS - time.monotonic()
                if remaining_seconds <= 0 and self._session:
                    return await self._session.close()
            await asyncio.sleep(remaining_seconds)

    def _create_conflict_error(self) -> SimmuxError:
        return create_tree_error(
            f"another tool is the UiAutomation client of {self._adb.serial}, and Android allows only one.",
            "Stop that tool, such as Appium, Maestro or agent-device, and try again. `xy:` targets work meanwhile.",
        )
