"""Runs each bench_NAME.py's `run() -> list[Row]`, and prints the figures as Markdown."""

import argparse
import gc
import importlib
import os
import re
import sys
import time
import traceback
from pathlib import Path

import pytest

from tests.bench import report

BENCH_DIRECTORY = Path(__file__).parent
PERFORMANCE_PAGE = BENCH_DIRECTORY.parent.parent / "docs/performance.md"


def run_benchmark(name):
    """Return the benchmark's Markdown section, whose title is the first line of the module's docstring."""
    module = importlib.import_module(f"tests.bench.bench_{name}")
    title = (module.__doc__ or name).strip().splitlines()[0]
    # As `simmux serve` does, for the cases whose daemon shares this process.
    gc.freeze()
    rows = module.run()
    return f"{title}\n\n{report.format_table(rows)}"


def write_section(name, text):
    """Replace the text between the markers of `name` in the page, or add a new pair before the last marker."""
    page, marked = PERFORMANCE_PAGE.read_text(encoding="utf-8"), f"<!-- bench {name} -->\n{text}\n<!-- /bench -->"
    page, match_count = re.subn(rf"<!-- bench {name} -->.*?<!-- /bench -->", lambda _: marked, page, flags=re.DOTALL)
    if not match_count:
        page = page.replace("<!-- more benchmarks -->", f"{marked}\n\n<!-- more benchmarks -->")
    PERFORMANCE_PAGE.write_text(page, encoding="utf-8")


def main():
    known = sorted(path.stem.removeprefix("bench_") for path in BENCH_DIRECTORY.glob("bench_*.py"))
    parser = argparse.ArgumentParser(prog="python -m tests.bench", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"any of {', '.join(known)}; all by default")
    parser.add_argument("--quick", action="store_true", help="one short run of each case, not the median of five")
    parser.add_argument("--write", action="store_true", help="put the figures and the plot in docs/performance.md")
    args = parser.parse_args()
    if unknown := set(args.names) - set(known):
        parser.error(f"no benchmark named {', '.join(sorted(unknown))}")
    os.environ["SIMMUX_BENCH_QUICK"], os.environ["SIMMUX_BENCH_WRITE"] = str(int(args.quick)), str(int(args.write))

    machine = f"{report.describe_hardware()}. {'One short run' if args.quick else 'Median of five runs'}."
    print(machine, flush=True)
    if args.write:
        write_section("machine", machine)
    has_failed = False
    for name in args.names or known:
        started_at = time.monotonic()
        try:
            text = run_benchmark(name)
        except pytest.skip.Exception as skipped:
            print(f"\nSkipped {name}: it {skipped}.", flush=True)
            continue
        except Exception:
            traceback.print_exc()
            has_failed = True
            continue
        print(f"\n{text}", flush=True)
        print(f"({name} took {time.monotonic() - started_at:.0f} s)", file=sys.stderr)
        if args.write:
            write_section(name, text)
    return int(has_failed)


if __name__ == "__main__":
    sys.exit(main())
