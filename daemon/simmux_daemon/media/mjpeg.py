"""Parses an MJPEG body by each part's Content-Length: waiting for the next boundary would add a frame of latency."""

import re
from collections.abc import Iterator

from simmux_daemon.media.limits import MAX_PART_HEADER_BYTES, check_frame_size, create_corrupt_error

_END_OF_HEADER = b"\r\n\r\n"
_CONTENT_LENGTH = re.compile(rb"^content-length:[ \t]*(\d{1,12})[ \t]*\r$", re.IGNORECASE | re.MULTILINE)


class PartReader:
    """Splits a body into JPEG files, regardless of chunk boundaries."""

    def __init__(self) -> None:
        self._buffer = bytearray()
        self._length: int | None = None

    def feed(self, chunk: bytes) -> Iterator[bytes]:
        self._buffer += chunk
        while (length := self._read_part_length()) is not None and len(self._buffer) >= length:
            jpeg = bytes(memoryview(self._buffer)[:length])
            del self._buffer[:length]
            self._length = None
            yield jpeg

    def _read_part_length(self) -> int | None:
        if self._length is None:
            header_end = self._buffer.find(_END_OF_HEADER, 0, MAX_PART_HEADER_BYTES)
            if header_end < 0:
                if len(self._buffer) >= MAX_PART_HEADER_BYTES:
                    raise create_corrupt_error(
                        f"an MJPEG part's header is over the limit of {MAX_PART_HEADER_BYTES} bytes"
                    )
                return None
            end = header_end + len(_END_OF_HEADER)
            if not (match := _CONTENT_LENGTH.search(bytes(self._buffer[:end]))):
                raise create_corrupt_error("an MJPEG part has no Content-Length")
            check_frame_size(int(match[1]))
            self._length = int(match[1])
            del self._buffer[:end]
        return self._length
