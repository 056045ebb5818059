"""Dispatches input from many streams to one device. Ending a stream releases its pressed fingers and keys."""

import asyncio
import logging
import time
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import asynccontextmanager, nullcontext

from simmux.v1.screen_pb2 import InputEvent, Key, Touch, TouchPhase
from simmux_daemon.core.errors import Reason, SimmuxError
from simmux_daemon.core.tasks import ChangeNotifier, enforce_timeout, run_shielded, spawn
from simmux_daemon.device.running import RunningDevice
from simmux_daemon.screen.input.validation import check_event, check_events
from simmux_daemon.screen.pipeline.timeouts import ScreenTimeouts

# The timeout for one event. Text adds time per character, because some sources type it key by key.
SEND_SECONDS = 30.0
SECONDS_PER_CHARACTER = 0.05
RELEASE_SECONDS, RELEASE_ATTEMPTS, RELEASE_RETRY_SECONDS = 2.0, 3, 0.3

log = logging.getLogger(__name__)


class InputDispatcher:
    def __init__(self, device: RunningDevice, timeouts: ScreenTimeouts) -> None:
        self.device, self.timeouts = device, timeouts
        # Events sent by all sessions. Screen reads from before the last increment may be stale.
        self.event_count = 0
        self.sessions: set[InputSession] = set()
        self.released = ChangeNotifier()
        # Prevents one stream's keys from interleaving with another's text.
        self.keyboard_lock = asyncio.Lock()
        self.close_error: SimmuxError | None = None

    @property
    def pressed_count(self) -> int:
        return sum(len(session.fingers) + len(session.keys) for session in self.sessions)

    @asynccontextmanager
    async def open_session(self) -> AsyncIterator[InputSession]:
        session = InputSession(self)
        self.sessions.add(session)
        try:
            yield session
        finally:
            if session.fingers or session.keys:
                await run_shielded(session.close(), "release pressed input")
            else:
                await session.close()

    async def send(self, events: Sequence[InputEvent], on_sent: Callable[[InputEvent], None] | None = None) -> None:
        """Validate all `events`, send them, and return once the source has confirmed delivery."""
        check_events(self.device, events)
        async with self.open_session() as session:
            for event in events:
                await session.send(event)
                if on_sent:
                    on_sent(event)
            await session.flush()

    async def close(self, cause: SimmuxError) -> None:
        """Release all pressed input, because the device may outlive the daemon."""
        self.close_error = cause
        await asyncio.gather(*(session.release_all() for session in self.sessions))


class InputSession:
    """One stream's input, and its pressed fingers and keys."""

    def __init__(self, dispatcher: InputDispatcher) -> None:
        self._dispatcher = dispatcher
        self._sink = dispatcher.device.backend.input
        # Each finger's last touch.
        self.fingers: dict[int, Touch] = {}
        self.keys: set[int] = set()
        self._release_lock = asyncio.Lock()
        self._active_at = 0.0
        self._expiry_timer: asyncio.TimerHandle | None = None

    async def send(self, event: InputEvent) -> None:
        if self.is_releasing:
            # `release_all` ends by clearing `fingers`, which would lose a finger pressed in the meantime.
            await self.release_all()
        if self._dispatcher.close_error:
            raise self._dispatcher.close_error
        check_event(self._dispatcher.device, event, set(self.fingers))
        self._active_at = time.monotonic()
        match event.WhichOneof("event"):
            case "pause_ms":
                await asyncio.sleep(event.pause_ms / 1000)
            case "touch":
                await self._send_touch(event)
            case "key":
                await self._send_key(event)
            case "scroll":
                # Sources implement a scroll as a drag.
                await self._wait_for_other_touches()
                await self._send_to_sink(event)
            case "rotate":
                # A pressed finger's coordinates are invalid after a rotation.
                await self.release_all()
                await self._send_to_sink(event)
            case "text" if not event.text:
                pass
            case _:
                await self._send_to_sink(event)
        if (self.fingers or self.keys) and not self._expiry_timer:
            self._release_if_idle()

    async def flush(self) -> None:
        async with enforce_timeout(SEND_SECONDS, "Confirming the input", reason=Reason.REASON_INPUT_FAILED):
            await self._sink.flush()

    async def release_all(self) -> None:
        """Release this session's fingers and keys. Never raises, because the client may have disconnected."""
        async with self._release_lock:
            if not self.fingers and not self.keys:
                return
            releases = [
                InputEvent(touch=Touch(phase=TouchPhase.TOUCH_PHASE_UP, x=touch.x, y=touch.y, finger=finger))
                for finger, touch in reversed(self.fingers.items())
            ]
            releases += [
                InputEvent(key=Key(usage=usage)) for usage in self.keys if not self._is_pressed_elsewhere(usage)
            ]
            await self._send_releases(releases)
            self.fingers.clear()
            self.keys.clear()
            self._dispatcher.released.notify_all()

    async def close(self) -> None:
        if self._expiry_timer:
            self._expiry_timer.cancel()
        await self.release_all()
        self._dispatcher.sessions.discard(self)

    async def _send_touch(self, event: InputEvent) -> None:
        touch = event.touch
        if touch.phase == TouchPhase.TOUCH_PHASE_DOWN:
            await self._wait_for_other_touches()
        # Record the finger before sending: a cancelled send may still have reached the device.
        self.fingers[touch.finger] = touch
        try:
            await self._send_to_sink(event)
        except SimmuxError:
            if touch.phase == TouchPhase.TOUCH_PHASE_DOWN:
                self._mark_released(touch.finger)
            raise
        if touch.phase == TouchPhase.TOUCH_PHASE_UP:
            self._mark_released(touch.finger)

    def _mark_released(self, finger: int) -> None:
        self.fingers.pop(finger, None)
        self._dispatcher.released.notify_all()

    async def _wait_for_other_touches(self) -> None:
        """Wait until no other session has a finger down: two streams' fingers would form an unintended pinch."""

        def is_free() -> bool:
            return not any(other.fingers for other in self._dispatcher.sessions if other is not self)

        if not is_free():
            operation, remedy = "Waiting for another client to release its touch", "Try again later."
            async with enforce_timeout(
                self._dispatcher.timeouts.touch_lock, operation, remedy, Reason.REASON_INPUT_FAILED
            ):
                await self._dispatcher.released.wait_until(is_free)

    async def _send_key(self, event: InputEvent) -> None:
        usage = event.key.usage
        if event.key.down:
            self.keys.add(usage)
            try:
                await self._send_to_sink(event)
            except SimmuxError:
                self.keys.discard(usage)
                raise
        else:
            if not self._is_pressed_elsewhere(usage):
                await self._send_to_sink(event)
            self.keys.discard(usage)

    def _is_pressed_elsewhere(self, usage: int) -> bool:
        others = self._dispatcher.sessions - {self}
        return any(usage in other.keys for other in others if not other.is_releasing)

    @property
    def is_releasing(self) -> bool:
        return self._release_lock.locked()

    async def _send_to_sink(self, event: InputEvent) -> None:
        seconds = SEND_SECONDS + SECONDS_PER_CHARACTER * len(event.text)
        self._dispatcher.event_count += 1
        try:
            async with (
                enforce_timeout(seconds, "Sending the input", reason=Reason.REASON_INPUT_FAILED),
                self._dispatcher.keyboard_lock if event.text or event.key.usage else nullcontext(),
            ):
                await self._sink.send(event)
        except SimmuxError as error:
            if error.reason == Reason.REASON_INPUT_FAILED:
                # The gesture has failed, and some sources keep a finger pressed after a lost connection.
                await self.release_all()
            raise

    async def _send_releases(self, releases: list[InputEvent]) -> None:
        self._dispatcher.event_count += len(releases)
        failure_count = 0
        while True:
            # A source finishes a text of any length first, so a timeout behind one does not count as a failure.
            is_behind_text = self._dispatcher.keyboard_lock.locked()
            try:
                async with enforce_timeout(RELEASE_SECONDS, "Releasing fingers and keys"):
                    for event in releases:
                        await self._sink.send(event)
                    await self._sink.flush()
                return
            except SimmuxError as error:
                if not is_behind_text:
                    failure_count += 1
                    log.warning("releasing input on %s failed: %s", self._dispatcher.device.name, error.message)
                if self._dispatcher.close_error or failure_count == RELEASE_ATTEMPTS:
                    return
            await asyncio.sleep(max(failure_count, 1) * RELEASE_RETRY_SECONDS)

    def _release_if_idle(self) -> None:
        self._expiry_timer = None
        if (remaining := self._active_at + self._dispatcher.timeouts.idle_input - time.monotonic()) <= 0:
            spawn(self.release_all(), "release idle input")
        elif self.fingers or self.keys:
            self._expiry_timer = asyncio.get_running_loop().call_later(remaining, self._release_if_idle)
