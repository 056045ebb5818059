import itertools

from hypothesis import given
from hypothesis import strategies as st

from simmux_daemon.core.lines import LineBuffer


@given(st.lists(st.text("ab\r\n", max_size=12).map(str.encode), max_size=8))
def test_lines_do_not_depend_on_chunk_boundaries(chunks):
    buffer = LineBuffer(max_line_bytes=5)
    lines = [*itertools.chain.from_iterable(map(buffer.feed, chunks)), *buffer.flush()]
    *terminated, last = b"".join(chunks).split(b"\n")
    assert lines == [line.rstrip(b"\r") for line in [*terminated, *filter(None, [last])] if len(line) <= 5]
