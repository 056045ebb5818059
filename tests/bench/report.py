"""The result rows of a benchmark, and their Markdown formatting."""

import os
import platform
import statistics
from dataclasses import dataclass
from pathlib import Path

import psutil


def is_quick():
    """Return whether each case runs once and briefly, instead of five times."""
    return os.environ.get("SIMMUX_BENCH_QUICK") == "1"


def is_writing_docs():
    """Return whether the results will be written to the docs."""
    return os.environ.get("SIMMUX_BENCH_WRITE") == "1"


def get_run_count():
    return 1 if is_quick() else 5


def get_percentile(values, fraction):
    ordered = sorted(values)
    return ordered[min(len(ordered) - 1, int(fraction * len(ordered)))]


def get_medians(samples):
    """Return the median of each key, over a list of dicts."""
    return {key: statistics.median(sample[key] for sample in samples) for key in samples[0]}


@dataclass
class Row:
    """One measurement. Set at most one target; without a target, the value is only reported."""

    case: str
    value: float
    unit: str = ""
    # The same measurement for the baseline, from the same run.
    baseline: float | None = None
    max_ratio: float | None = None
    maximum: float | None = None
    minimum: float | None = None

    @property
    def ratio(self):
        return self.value / self.baseline if self.baseline else None

    @property
    def is_met(self):
        if self.max_ratio is not None:
            return self.value <= self.max_ratio * self.baseline
        if self.maximum is not None:
            return self.value <= self.maximum
        return None if self.minimum is None else self.value >= self.minimum

    def format_cells(self):
        target = ""
        if self.max_ratio is not None:
            target = f"≤ {self.max_ratio:.3g}x"
        elif self.maximum is not None:
            target = f"≤ {self._format_amount(self.maximum)}"
        elif self.minimum is not None:
            target = f"≥ {self._format_amount(self.minimum)}"
        return [
            self.case,
            self._format_amount(self.value),
            "" if self.baseline is None else self._format_amount(self.baseline),
            "" if self.ratio is None else f"{self.ratio:.3g}x",
            target,
            {True: "yes", False: "**no**", None: ""}[self.is_met],
        ]

    def _format_amount(self, number):
        return f"{number:,.0f} {self.unit}".strip() if abs(number) >= 100 else f"{number:.3g} {self.unit}".strip()


def format_table(rows):
    lines = [
        ["Case", "simmux", "Baseline", "Ratio", "Target", "Met"],
        ["---"] * 6,
        *(row.format_cells() for row in rows),
    ]
    return "\n".join(f"| {' | '.join(cells)} |" for cells in lines)


def describe_hardware():
    cpuinfo = Path("/proc/cpuinfo")
    lines = cpuinfo.read_text().splitlines() if cpuinfo.exists() else []
    model = next(
        (line.partition(":")[2].strip() for line in lines if line.startswith("model name")), platform.machine()
    )
    memory = psutil.virtual_memory().total / 2**30
    return (
        f"{os.cpu_count()} cores of {model}, {memory:.0f} GiB, {platform.system()}, Python {platform.python_version()}"
    )
