"""Splits a byte stream into lines, with bounded memory."""


class LineBuffer:
    """Lines are returned without their line ending. A line longer than `max_line_bytes` is dropped."""

    def __init__(self, max_line_bytes: int) -> None:
        self._max_line_bytes = max_line_bytes
        self._pending = bytearray()
        self._is_dropping = False

    def feed(self, chunk: bytes) -> list[bytes]:
        """Return the lines that `chunk` completes."""
        *terminated, remainder = chunk.split(b"\n")
        lines = []
        for piece in terminated:
            self._append(piece)
            if not self._is_dropping:
                lines.append(bytes(self._pending.rstrip(b"\r")))
            self._pending.clear()
            self._is_dropping = False
        self._append(remainder)
        return lines

    def flush(self) -> list[bytes]:
        """Return the last line, if the stream ended without a line ending."""
        return self.feed(b"\n") if self._pending else []

    def _append(self, piece: bytes) -> None:
        if self._is_dropping or len(self._pending) + len(piece) > self._max_line_bytes:
            self._pending.clear()
            self._is_dropping = True
        else:
            self._pending += piece
