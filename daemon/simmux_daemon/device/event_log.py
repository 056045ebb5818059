"""Per-device log of actions. Any caller with the view scope can read it, so it must never contain a secret."""

import itertools
import time
from collections import deque
from collections.abc import AsyncIterator, Iterator
from contextlib import contextmanager

from simmux.v1.action_pb2 import Event
from simmux_daemon.auth.caller import Caller
from simmux_daemon.core.errors import Reason, SimmuxError
from simmux_daemon.core.tasks import ChangeNotifier

MAX_EVENTS_PER_DEVICE = 500
# Each rented device has a new name, so the least recently used devices are evicted.
MAX_DEVICES = 256
MAX_SUMMARY_CHARACTERS = 200


class EventLog:
    def __init__(self) -> None:
        self._events: dict[str, deque[Event]] = {}
        self._sequence = itertools.count(1)
        self._change_notifier = ChangeNotifier()

    @contextmanager
    def track_event(self, device: str, caller: Caller, action: str, summary: str = "") -> Iterator[Event]:
        """Record the block as an event when it exits. The block may set `summary`, `points` and `area`."""
        event = Event(actor=caller.name, by_agent=caller.is_agent, action=action, summary=summary)
        event.time.GetCurrentTime()
        started_at = time.monotonic()
        try:
            yield event
        except SimmuxError as error:
            # Store only the reason: the message can contain typed text or a URL.
            event.failure = error.reason
            raise
        except Exception:
            event.failure = Reason.REASON_INTERNAL
            raise
        except BaseException:
            # The call was cancelled, or its deadline passed.
            event.failure = Reason.REASON_TIMED_OUT
            raise
        finally:
            event.duration_ms = round((time.monotonic() - started_at) * 1000)
            self._append_event(device, event)

    def record_event(self, device: str, caller: Caller, action: str, summary: str = "") -> None:
        """Record an action that has already succeeded."""
        with self.track_event(device, caller, action, summary):
            pass

    def list_events(self, device: str, sequence: int = 0) -> list[Event]:
        return [event for event in self._events.get(device, ()) if event.sequence > sequence]

    async def watch_events(self, device: str, sequence: int = 0) -> AsyncIterator[list[Event]]:
        """Yield the events after `sequence`, even if there are none, and then each batch of new events."""
        events = self.list_events(device, sequence)
        if not events:
            # A `sequence` from before a daemon restart must not filter out new events.
            sequence = max((event.sequence for event in self.list_events(device)), default=0)
        while True:
            yield events
            sequence = events[-1].sequence if events else sequence
            while not (events := self.list_events(device, sequence)):
                await self._change_notifier.wait()

    def _append_event(self, device: str, event: Event) -> None:
        event.sequence = next(self._sequence)
        event.summary = event.summary[:MAX_SUMMARY_CHARACTERS]
        events = self._events.pop(device, None) or deque(maxlen=MAX_EVENTS_PER_DEVICE)
        events.append(event)
        self._events[device] = events
        if len(self._events) > MAX_DEVICES:
            del self._events[next(iter(self._events))]
        self._change_notifier.notify_all()
