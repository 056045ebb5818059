"""What each parser costs at ten times its usual input: linear is 10, and quadratic 100."""

import timeit
from time import process_time

from tests.bench.report import Row, get_run_count
from tests.faults.parsers import PARSERS

MAX_GROWTH = 20


def measure_parser(parser, parts):
    data = parser.sample(parts)
    timer = timeit.Timer(lambda: parser.read(data), timer=process_time)
    number = max(1, int(0.02 / max(timer.timeit(1), 1e-5)))
    return min(timer.repeat(2 + get_run_count(), number)) / number, len(data)


def run():
    rows = []
    for name, parser in PARSERS.items():
        (typical, _), (large, size) = (measure_parser(parser, times * parser.typical_size) for times in (1, 10))
        case = f"{name}, {size / 1000:,.1f} kB in {large * 1000:.3g} ms"
        rows.append(Row(case, large / typical, "times", maximum=MAX_GROWTH))
    return rows
