"""`watch` and `record`."""

import argparse
import os
import signal
import stat
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, suppress
from itertools import islice
from pathlib import Path
from types import FrameType

from simmux.cli.common import (
    add_device_flag,
    connect,
    is_standard_output,
    parse_positive_integer,
    print_error,
    print_line,
)
from simmux.cli.output import OutputFile, find_unused_path
from simmux.cli.player import PlayerStream
from simmux.client import Attachment
from simmux.errors import SimmuxError, create_invalid_error
from simmux.files import translate_write_errors, write_all
from simmux.v1 import screen_pb2
from simmux.v1.errors_pb2 import Reason

# The interval at which `--frames` requests a keyframe from a still screen. A request restarts the encoder.
KEYFRAME_REQUEST_SECONDS = 3.0
# The daemon flushes a recording every 250 ms, so `record` reads this much longer to include the last frames.
TAIL_SECONDS = 0.4

# The first chunk of a recording may contain only the MP4 header.
_MINIMUM_CHUNKS = 2
_ROTATION_FILTERS = {90: "transpose=clock", 180: "hflip,vflip", 270: "transpose=cclock"}
_WATCH_EXAMPLES = """examples:
  simmux watch -d iphone | ffplay -
  simmux watch -d iphone | ffplay -flags low_delay -vf setpts=0 -    with the least delay
  simmux watch -d pixel --frames 60 > clip.h264"""


def configure_watch(parser: argparse.ArgumentParser) -> None:
    parser.epilog = _WATCH_EXAMPLES
    add_device_flag(parser)
    parser.add_argument("--frames", type=parse_positive_integer, metavar="N", help="stop after N frames")
    parser.add_argument("--max-edge", type=parse_positive_integer, metavar="PX", help="scale down to this longest edge")
    parser.add_argument("--max-fps", type=parse_positive_integer, metavar="N", help="at most this many frames a second")
    parser.set_defaults(run=_run_watch)


def _run_watch(args: argparse.Namespace) -> None:
    if sys.stdout.isatty():
        raise SimmuxError(
            Reason.REASON_INVALID_ARGUMENT, "The video is binary.", "Pipe it to a player: simmux watch | ffplay -"
        )
    limits = screen_pb2.VideoLimits(max_edge=args.max_edge, max_fps=args.max_fps)
    with connect() as client, client.attach(args.device, limits) as screen:
        if args.frames or stat.S_ISREG(os.fstat(sys.stdout.fileno()).st_mode):
            _write_frames(screen, args.frames)
        else:
            _write_player_stream(screen)


def _write_frames(screen: Attachment, limit: int | None) -> None:
    """Write up to `limit` frames, without the additions for players."""
    is_still = threading.Event()

    def request_keyframes() -> None:
        while True:
            time.sleep(KEYFRAME_REQUEST_SECONDS)
            if is_still.is_set():
                screen.request(screen_pb2.AttachRequest(keyframe=True))

    def read_frames() -> Iterator[bytes]:
        for event in _read_events(screen):
            if event.HasField("frame"):
                yield event.frame.data
            elif event.status.state == screen_pb2.STREAM_STATE_STILL:
                is_still.set()
            elif event.HasField("status"):
                is_still.clear()

    if limit:
        threading.Thread(target=request_keyframes, daemon=True).start()
    for frame in islice(read_frames(), limit):
        _write_output(frame)


def _write_player_stream(screen: Attachment) -> None:
    _set_stop_handler(signal.default_int_handler)
    stream = PlayerStream()
    is_still = False
    try:
        for event in _read_events(screen):
            if event.HasField("format") and event.format.rotation_degrees != stream.rotation_degrees:
                stream.rotation_degrees = event.format.rotation_degrees
                if stream.rotation_degrees:
                    print_error(
                        f"The device is rotated; ffplay may need -vf {_ROTATION_FILTERS[stream.rotation_degrees]}"
                    )
            elif event.HasField("frame"):
                _write_output(stream.wrap_frame(event.frame.data))
            elif event.HasField("status"):
                is_still = event.status.state == screen_pb2.STREAM_STATE_STILL
            # A late viewer receives the STILL status before the frame.
            if is_still:
                _write_output(stream.mark_idle())
    finally:
        _write_output(stream.finish_stream())


def _read_events(screen: Attachment) -> Iterator[screen_pb2.AttachResponse]:
    for event in screen:
        if event.status.state == screen_pb2.STREAM_STATE_STALLED:
            print_error(f"stalled: {event.status.cause.message}")
        yield event


def _set_stop_handler(handler: Callable[[int, FrameType | None], object]) -> None:
    """Include SIGINT, which a script's background job ignores by default."""
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, handler)
    # A closed terminal must not discard a recording. `nohup` ignores SIGHUP to keep it running.
    if sys.platform != "win32" and signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:
        signal.signal(signal.SIGHUP, handler)


def _write_output(data: bytes) -> None:
    """Unbuffered, so that nothing is left to block an exit when the reader has stopped reading."""
    with translate_write_errors("standard output"):
        write_all(sys.stdout.fileno(), data)


def configure_record(parser: argparse.ArgumentParser) -> None:
    add_device_flag(parser)
    parser.add_argument("-o", "--output", type=Path, required=True, metavar="FILE", help="an .mp4 file")
    parser.add_argument(
        "--seconds", type=parse_positive_integer, metavar="N", help="stop after N seconds (default: at Ctrl-C)"
    )
    parser.add_argument("--split", action="store_true", help="one size a file: start FILE-2.mp4, ... at rotations")
    parser.set_defaults(run=_run_record)


def _run_record(args: argparse.Namespace) -> None:
    def schedule_interrupt(seconds: float) -> None:
        timer = threading.Timer(seconds, signal.raise_signal, [signal.SIGINT])
        timer.daemon = True
        files.callback(timer.cancel)
        timer.start()

    def handle_stop_signal(*_: object) -> None:
        _set_stop_handler(signal.default_int_handler)
        schedule_interrupt(TAIL_SECONDS)

    if is_standard_output(args.output):
        raise create_invalid_error(
            "A recording goes to a file.", "Give -o FILE.mp4, or pipe the video from `simmux watch`."
        )
    _set_stop_handler(signal.default_int_handler)
    parts: dict[int, OutputFile] = {}
    request = screen_pb2.RecordRequest(device=args.device, split=args.split)
    with ExitStack() as files:
        output = files.enter_context(OutputFile(args.output, in_place=True))
        client = files.enter_context(connect())
        try:
            with suppress(KeyboardInterrupt), client.stream(client.screen_service.Record(request)) as chunks:
                for chunk in chunks:
                    if chunk.part not in parts:
                        if parts:
                            output.commit()
                            output = files.enter_context(OutputFile(find_unused_path(args.output), in_place=True))
                        else:
                            _set_stop_handler(handle_stop_signal)
                            if args.seconds:
                                schedule_interrupt(args.seconds)
                        parts[chunk.part] = output
                    if chunk.data:
                        output.write(chunk.data)
                        if output.write_count == 1:
                            print_line(
                                f"Recording to {output.path}" + ("" if args.seconds else "; Ctrl-C stops."), sys.stderr
                            )
                    if chunk.HasField("patch"):
                        output.overwrite_at(chunk.patch.offset, chunk.patch.data)
        except SimmuxError as error:
            _set_stop_handler(lambda *_: None)
            if error.reason != Reason.REASON_STORAGE_FAILED:
                # The stream ended, as when the device stops. What it delivered is a valid recording.
                output.commit()
            elif recovered := output.recover_partial_file(_MINIMUM_CHUNKS):
                raise error.replace(message=f"{error.message} The recording until then is in {recovered}.") from None
            raise
        _set_stop_handler(lambda *_: None)
        output.commit()
    if not parts:
        raise SimmuxError(Reason.REASON_SOURCE_STALLED, "No picture arrived, so nothing was recorded.")
    print(*(part.path for part in parts.values()), sep="\n")
