"""The input of an Attach stream. It runs in its own task, so that input and video never block each other."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Coroutine
from contextlib import suppress

from simmux.v1.screen_pb2 import AttachRequest, AttachResponse, InputEvent, TouchPhase
from simmux_daemon.core.errors import SimmuxError, create_limit_error
from simmux_daemon.core.tasks import cancel, spawn
from simmux_daemon.screen.input.dispatcher import InputDispatcher, InputSession
from simmux_daemon.screen.input.validation import MAX_FINGER

MAX_EVENTS_PER_SECOND = 1000
# Limits both a burst above that rate and the queue of unsent events.
MAX_QUEUED_EVENTS = 2000
MAX_QUEUED_BYTES = 1024 * 1024


class InputStream:
    """`authorize` raises if the caller may not control the device. Errors go to `send_reply`; the stream continues."""

    def __init__(
        self,
        dispatcher: InputDispatcher,
        authorize: Callable[[], None],
        run_while_authorized: Callable[[Coroutine[object, object, None]], Awaitable[None]],
        on_sent: Callable[[InputEvent], None],
        send_reply: Callable[[AttachResponse], None],
    ) -> None:
        self._dispatcher, self._authorize, self._on_sent, self._send_reply = dispatcher, authorize, on_sent, send_reply
        self._run_while_authorized = run_while_authorized
        self._queue: asyncio.Queue[AttachRequest] = asyncio.Queue()
        self._queued_bytes = 0
        self._rate_tokens, self._refilled_at = float(MAX_QUEUED_EVENTS), time.monotonic()
        # Fingers whose gesture has failed. Their remaining events are dropped, to report the failure only once.
        self._failed_fingers: set[int] = set()
        self._has_unconfirmed_input = False
        self._send_task: asyncio.Task[None] | None = None
        self._confirm_task: asyncio.Task[None] | None = None

    def enqueue_request(self, request: AttachRequest) -> None:
        """Queue an `input` or `flush` request. Raise at a limit: dropping an event could leave a finger down."""
        now = time.monotonic()
        refill = (now - self._refilled_at) * MAX_EVENTS_PER_SECOND
        self._rate_tokens, self._refilled_at = min(self._rate_tokens + refill, MAX_QUEUED_EVENTS) - 1, now
        self._queued_bytes += request.ByteSize()
        if self._rate_tokens < 0:
            raise create_limit_error("The input rate", f"{MAX_EVENTS_PER_SECOND} events a second", "Send fewer moves.")
        if self._queue.qsize() >= MAX_QUEUED_EVENTS or self._queued_bytes > MAX_QUEUED_BYTES:
            limit = f"{MAX_QUEUED_EVENTS} events or {MAX_QUEUED_BYTES} bytes"
            raise create_limit_error("The input queue", limit, "Send it more slowly.")
        self._queue.put_nowait(request)
        self._send_task = self._send_task or spawn(self._send_queued_requests(), "input")

    async def drain_queue(self) -> None:
        """Return once all queued requests have been sent."""
        if self._send_task:
            self._queue.shutdown()
            await self._send_task

    async def close(self) -> None:
        await cancel(self._send_task, self._confirm_task)

    async def _send_queued_requests(self) -> None:
        async with self._dispatcher.open_session() as session:
            with suppress(asyncio.QueueShutDown):
                while True:
                    await self._handle_request(session, await self._queue.get())
            await self._wait_for_confirmation(session)

    async def _handle_request(self, session: InputSession, request: AttachRequest) -> None:
        self._queued_bytes -= request.ByteSize()
        if request.HasField("flush"):
            await self._wait_for_confirmation(session)
            self._send_reply(AttachResponse(flushed=request.flush))
        elif not self._continues_failed_gesture(event := request.input):
            try:
                await self._send_event(session, event)
            except SimmuxError as error:
                self._send_reply(AttachResponse(input_error=error.to_proto()))
                finger = event.touch.finger
                if event.HasField("touch") and finger <= MAX_FINGER and finger not in session.fingers:
                    self._failed_fingers.add(finger)

    async def _wait_for_confirmation(self, session: InputSession) -> None:
        if self._has_unconfirmed_input:
            self._start_confirmation(session)
        if self._confirm_task:
            await self._confirm_task

    def _continues_failed_gesture(self, event: InputEvent) -> bool:
        touch = event.touch
        if touch.phase == TouchPhase.TOUCH_PHASE_DOWN:
            self._failed_fingers.discard(touch.finger)
        return event.HasField("touch") and touch.finger in self._failed_fingers

    async def _send_event(self, session: InputSession, event: InputEvent) -> None:
        try:
            self._authorize()
        except SimmuxError:
            # Another client took over the device during a gesture.
            await session.release_all()
            raise
        # Only text takes long enough for a takeover to happen while it is being sent.
        await (self._run_while_authorized(session.send(event)) if event.HasField("text") else session.send(event))
        self._on_sent(event)
        self._has_unconfirmed_input = True
        if not session.fingers and not event.HasField("scroll"):
            self._start_confirmation(session)

    def _start_confirmation(self, session: InputSession) -> None:
        if not self._confirm_task or self._confirm_task.done():
            self._confirm_task = spawn(self._confirm_delivery(session), "confirm input")

    async def _confirm_delivery(self, session: InputSession) -> None:
        """Collect the source's errors in the background, so that the next event does not wait for a round trip."""
        while self._has_unconfirmed_input:
            self._has_unconfirmed_input = False
            try:
                await session.flush()
            except SimmuxError as error:
                self._send_reply(AttachResponse(input_error=error.to_proto()))
