"""Records the source's frames as fragmented MP4, timed by their arrival.

A file starts at a keyframe of the current screen, because the cache would disclose earlier screen content.
"""

import asyncio
import time
from collections import deque
from collections.abc import Awaitable, Callable, Iterable, Iterator
from functools import partial
from typing import NamedTuple

from simmux.v1.screen_pb2 import Patch, RecordResponse
from simmux_daemon.core.errors import Reason, SimmuxError, create_limit_error
from simmux_daemon.core.tasks import ChangeNotifier, enforce_timeout, suppress_timeout
from simmux_daemon.media import mp4
from simmux_daemon.media.encoder import EncodedFrame
from simmux_daemon.screen.pipeline.feed import Feed
from simmux_daemon.screen.pipeline.packet import Packet, VideoFormat
from simmux_daemon.screen.pipeline.timeouts import ScreenTimeouts
from simmux_daemon.screen.pipeline.workers import run_in_worker
from simmux_daemon.screen.recording.frame_rotator import FrameRotator

MAX_UNSENT_BYTES = 64 * 1024 * 1024
# Well below gRPC's default message size limit.
FRAGMENT_BYTES = 1024 * 1024

SendResponse = Callable[[RecordResponse], Awaitable[None]]


class _Header(NamedTuple):
    format: VideoFormat
    rotation: int


class _Entry(NamedTuple):
    # The last packet is the frame to record. Any others are its reference frames.
    packets: tuple[Packet, ...]
    shown_at: float
    # Clockwise degrees by which to rotate and re-encode the frame, or None to keep the source's frame.
    rotation_offset: int | None
    # Set if this entry starts a new file.
    new_header: _Header | None = None


class _File:
    """Converts frames to the responses that make up one file."""

    def __init__(self, part: int, started_at: float) -> None:
        self.part, self._started_at = part, started_at
        self._fragment_count = self._size = 0
        # The next fragment's frames, each with its start tick.
        self._frames: list[tuple[int, EncodedFrame]] = []
        self._frames_size = 0
        self._last_start = -1
        # The last written sample: the file offset of its duration, its start tick and its duration.
        self._last_sample: tuple[int, int, int] | None = None

    def write_header(self, keyframe: bytes, header: _Header) -> RecordResponse:
        return self._append_data(mp4.build_header(keyframe, header.format.width, header.format.height, header.rotation))

    def has_room_for(self, frame: EncodedFrame) -> bool:
        """Players seek by fragment, so each keyframe starts a new fragment."""
        return not frame.keyframe and self._frames_size < FRAGMENT_BYTES

    def add_frame(self, frame: EncodedFrame, shown_at: float) -> None:
        self._last_start = self._to_tick(shown_at)
        self._frames.append((self._last_start, frame))
        self._frames_size += len(frame.data)

    def write_fragment(self, until: float) -> Iterator[RecordResponse]:
        """Yield the pending frames as a fragment whose last sample ends at the time `until`."""
        starts = [*(start for start, _ in self._frames), self._to_tick(until)]
        yield from self._end_last_sample(starts[0])
        if not self._frames:
            return
        samples = [
            mp4.Sample(mp4.to_sample_data(frame.data), frame.keyframe, min(end - start, mp4.MAX_DURATION))
            for (start, frame), end in zip(self._frames, starts[1:], strict=True)
        ]
        self._frames, self._frames_size = [], 0
        self._fragment_count += 1
        fragment = mp4.build_fragment(self._fragment_count, starts[0], samples)
        self._last_sample = (self._size + mp4.find_last_duration_offset(fragment), starts[-2], samples[-1].duration)
        yield self._append_data(fragment)

    def _end_last_sample(self, end: int) -> Iterator[RecordResponse]:
        if self._last_sample:
            offset, start, duration = self._last_sample
            if (new_duration := min(end - start, mp4.MAX_DURATION)) != duration:
                self._last_sample = (offset, start, new_duration)
                yield RecordResponse(part=self.part, patch=Patch(offset=offset, data=new_duration.to_bytes(4)))

    def _to_tick(self, shown_at: float) -> int:
        """Return the start tick for the next frame, given its monotonic time."""
        return max(self._last_start + 1, round((shown_at - self._started_at) * mp4.TIMESCALE))

    def _append_data(self, data: bytes) -> RecordResponse:
        self._size += len(data)
        return RecordResponse(part=self.part, data=data)


class Recorder:
    def __init__(self, feed: Feed, timeouts: ScreenTimeouts, split: bool) -> None:
        self._feed, self._timeouts, self._splits_files = feed, timeouts, split
        self._changed = ChangeNotifier()
        self._failure: SimmuxError | None = None

        # Whether the recording has every frame since the source's last keyframe.
        self._has_complete_gop = False
        self._header: _Header | None = None
        self._rotation = 0
        self._rotation_offset: int | None = None
        self._unsent: deque[_Entry] = deque()
        self._unsent_bytes = 0

        self._file: _File | None = None
        # The header of a file that is waiting for its first frame.
        self._pending_header: _Header | None = None
        self._rotator: FrameRotator | None = None

    async def run(self, send: SendResponse) -> None:
        """Record until cancelled. Raise when the device stops."""
        with self._feed.users.hold_reference():
            self._feed.add_listener(self)
            try:
                await self._wait_for_first_frame()
                while True:
                    failure, now = self._failure, time.monotonic()
                    await self._send_pending(send, now)
                    if failure:
                        raise failure
                    await asyncio.sleep(now + self._timeouts.fragment - time.monotonic())
            finally:
                self._feed.remove_listener(self)

    async def _wait_for_first_frame(self) -> None:
        feed = self._feed
        current = await feed.get_current_packet()
        if not self._header and current.keyframe:
            self._queue_keyframe(current, time.monotonic())
        if not self._header:
            feed.request_keyframe()
            reason = Reason.REASON_SOURCE_STALLED
            async with enforce_timeout(self._timeouts.first_frame, "Getting a keyframe", reason=reason):
                async with suppress_timeout(self._timeouts.recording_keyframe):
                    await self._changed.wait_until(lambda: self._header or feed.cause)
                if feed.cache and not (self._header or feed.cause):
                    self._start_from_cache()
                await self._changed.wait_until(lambda: self._header or feed.cause)
            feed.raise_if_stalled()

    def _start_from_cache(self) -> None:
        """Re-encode the current frame and its successors until the source's next keyframe."""
        feed = self._feed
        self._header = _Header(feed.cache[-1].format, feed.rotation_degrees)
        self._has_complete_gop, self._rotation, self._rotation_offset = True, feed.rotation_degrees, 0
        self._queue_entry(_Entry(tuple(feed.cache), time.monotonic(), self._rotation_offset, self._header))

    # FeedListener methods.

    def on_packet(self, packet: Packet) -> None:
        if packet.provisional:
            # A provisional frame may predate the recording.
            self._has_complete_gop = False
        elif packet.keyframe:
            self._queue_keyframe(packet, packet.received_at)
        elif self._has_complete_gop:
            self._queue_entry(_Entry((packet,), packet.received_at, self._rotation_offset))
        else:
            self._feed.request_keyframe()

    def on_feed_change(self) -> None:
        feed = self._feed
        self._failure = self._failure or feed.close_error
        self._changed.notify_all()
        if not (self._header and self._has_complete_gop) or feed.rotation_degrees == self._rotation:
            return
        self._rotation = feed.rotation_degrees
        rotation_offset = (feed.rotation_degrees - self._header.rotation) % 360
        can_rotate_now = bool(feed.cache) and not self._splits_files
        if can_rotate_now:
            self._rotation_offset = rotation_offset
            self._queue_entry(_Entry(tuple(feed.cache), time.monotonic(), rotation_offset))
        if not (can_rotate_now and rotation_offset):
            # Returning to the source's frames, or starting a file, requires a keyframe.
            feed.request_keyframe()

    def _queue_keyframe(self, packet: Packet, shown_at: float) -> None:
        header, new_header = _Header(packet.format, self._feed.rotation_degrees), None
        if not self._header or (self._splits_files and header != self._header):
            self._header = new_header = header
            self._changed.notify_all()
        self._has_complete_gop, self._rotation = True, header.rotation
        self._rotation_offset = (header.rotation - self._header.rotation) % 360 or None
        self._queue_entry(_Entry((packet,), shown_at, self._rotation_offset, new_header))

    def _queue_entry(self, entry: _Entry) -> None:
        if self._unsent_bytes > MAX_UNSENT_BYTES and not self._failure:
            remedy = "The recording so far plays. Record over a faster link, or on the device's own machine."
            self._failure = create_limit_error("The recording's backlog", f"{MAX_UNSENT_BYTES} bytes", remedy)
        if not self._failure:
            self._unsent.append(entry)
            self._unsent_bytes += len(entry.packets[-1].wire)

    # Output.

    async def _send_pending(self, send: SendResponse, now: float) -> None:
        """Send the frames that arrived by `now`. More may arrive meanwhile."""

        async def send_all(responses: Iterable[RecordResponse]) -> None:
            for response in responses:
                await send(response)

        while self._unsent and self._unsent[0].shown_at <= now:
            entry = self._unsent.popleft()
            self._unsent_bytes -= len(entry.packets[-1].wire)
            self._pending_header = entry.new_header or self._pending_header
            if not (frame := await self._get_output_frame(entry)):
                continue
            if self._file and not self._file.has_room_for(frame):
                await send_all(self._file.write_fragment(entry.shown_at))
            if header := self._pending_header:
                self._pending_header = None
                self._file = _File(self._file.part + 1 if self._file else 0, entry.shown_at)
                await send(self._file.write_header(frame.data, header))
            assert self._file
            self._file.add_frame(frame, entry.shown_at)
        if self._file:
            await send_all(self._file.write_fragment(self._unsent[0].shown_at if self._unsent else time.monotonic()))

    async def _get_output_frame(self, entry: _Entry) -> EncodedFrame | None:
        if entry.rotation_offset is None:
            self._rotator = None
            return EncodedFrame(entry.packets[-1].data, entry.packets[-1].keyframe)
        rotator = self._rotator = self._rotator or FrameRotator()
        next_at = self._unsent[0].shown_at if self._unsent else None
        return await run_in_worker(
            partial(rotator.encode_rotated, entry.packets, entry.rotation_offset, entry.shown_at, next_at)
        )
