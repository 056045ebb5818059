"""Selects the video quality that a viewer's link can carry.

A viewer steps down on a measured bitrate. It steps up only after padding has proven more capacity, because probing with
the larger video itself would freeze the viewer on each failure.
"""

from typing import NamedTuple

from simmux_daemon.screen.streaming.link_estimator import LATE_SECONDS, AckSample


class Rung(NamedTuple):
    bitrate: int
    edge: int
    fps: int


RUNGS = (
    Rung(2_800_000, 1600, 30),
    Rung(1_300_000, 1280, 30),
    Rung(650_000, 960, 24),
    Rung(300_000, 720, 15),
    Rung(120_000, 480, 8),
)
# A rung is selected if it uses at most TARGET_UTILIZATION of the link, and is left above MAX_UTILIZATION.
TARGET_UTILIZATION, MAX_UTILIZATION = 0.75, 0.9
SOURCE_HEADROOM = 1.2

# Padding doubles the bitrate in this time. When queueing is detected, it is OVERSHOOT times the link's capacity.
PROBE_DOUBLING_SECONDS = 1.5
OVERSHOOT = 1.4
# Padding is attached to frames. With longer gaps between frames, it is no longer a steady load.
MAX_PROBE_GAP_SECONDS, MAX_PROBE_STEP_SECONDS = 0.18, 0.3
FIRST_WAIT_SECONDS, MAX_PROBE_WAIT_SECONDS = 4.0, 12.0
# A step down within UPGRADE_PENALTY_SECONDS of a step up lengthens the wait before the next probe.
UPGRADE_PENALTY_SECONDS, MAX_PENALTY_WAIT_SECONDS = 30.0, 120.0


class BitrateLadder:
    def __init__(self) -> None:
        # Whether the link cannot carry the source's own video.
        self.is_constrained = False
        self._rung_index = 0
        self._wait_seconds = FIRST_WAIT_SECONDS
        self._next_probe_at = 0.0
        self._is_probe_idle = False
        self._probe_started_at: float | None = None
        self._upgraded_at = self._sent_at = -UPGRADE_PENALTY_SECONDS

    @property
    def rung(self) -> Rung:
        return RUNGS[self._rung_index]

    def compute_padding(self, frame_bytes: int, now: float, skipped: bool) -> int:
        """Return the padding bytes for the next frame. `skipped` means that source frames were just dropped."""
        gap, self._sent_at = now - self._sent_at, now
        if now < self._next_probe_at:
            return 0
        if self._probe_started_at is None:
            self._probe_started_at = now
        if gap <= MAX_PROBE_GAP_SECONDS:
            seconds = gap
        elif skipped:
            # The frame rate is limited. A burst of this duration arrives late exactly if the bitrate is too high.
            seconds = LATE_SECONDS
            self._probe_started_at = min(now, self._probe_started_at + max(0.0, gap - MAX_PROBE_STEP_SECONDS))
        else:
            # Do not pad a still screen. The probe resumes later, from a slightly lower bitrate.
            seconds = 0.0
            rewind_seconds = 0 if self._is_probe_idle else MAX_PROBE_STEP_SECONDS
            self._probe_started_at = min(now, self._probe_started_at + gap + rewind_seconds)
        self._is_probe_idle = not seconds
        return max(0, int(self._compute_probe_bitrate(now - self._probe_started_at) * seconds / 8) - frame_bytes)

    def step_down(self, link_bitrate: float, source_bitrate: float, now: float) -> bool:
        """React to congestion at the measured capacity `link_bitrate`. Return whether the video must change."""
        before = self.is_constrained, self._rung_index
        self.is_constrained |= link_bitrate < _compute_required_bitrate(source_bitrate)
        if self.rung.bitrate > MAX_UTILIZATION * link_bitrate:
            self._rung_index = max(self._rung_index, _select_rung_index(link_bitrate))
        if before == (self.is_constrained, self._rung_index):
            return False
        has_upgrade_failed = now - self._upgraded_at < UPGRADE_PENALTY_SECONDS
        penalty_seconds = min(4 * self._wait_seconds, MAX_PENALTY_WAIT_SECONDS)
        self._pause_probing(penalty_seconds if has_upgrade_failed else FIRST_WAIT_SECONDS, now)
        return True

    def step_up(self, sample: AckSample, source_bitrate: float, now: float) -> bool:
        """Update the probe with `sample`. Return whether it ended by proving capacity for a higher quality."""
        if self._probe_started_at is None or sample.sent_at < self._probe_started_at:
            if sample.is_late:
                self._probe_started_at = None
                self._next_probe_at = max(self._next_probe_at, now + FIRST_WAIT_SECONDS / 2)
            return False
        proven_bitrate = self._compute_probe_bitrate(sample.sent_at - self._probe_started_at) / OVERSHOOT
        if proven_bitrate >= _compute_required_bitrate(source_bitrate):
            self.is_constrained, self._rung_index, self._probe_started_at, self._upgraded_at = False, 0, None, now
            return True
        if not sample.is_late:
            return False
        self._pause_probing(max(self._wait_seconds, min(2 * self._wait_seconds, MAX_PROBE_WAIT_SECONDS)), now)
        # Apply the margin twice, because `proven_bitrate` is only an estimate.
        if (index := _select_rung_index(proven_bitrate * TARGET_UTILIZATION)) >= self._rung_index:
            return False
        self._rung_index, self._upgraded_at = index, now
        return True

    def _compute_probe_bitrate(self, seconds: float) -> float:
        return float(self.rung.bitrate * 2 ** (seconds / PROBE_DOUBLING_SECONDS))

    def _pause_probing(self, seconds: float, now: float) -> None:
        self._wait_seconds, self._next_probe_at, self._probe_started_at = seconds, now + seconds, None


def _compute_required_bitrate(source_bitrate: float) -> float:
    """Use the top rung as a floor: a still screen's bitrate does not predict its future bitrate."""
    return max(source_bitrate * SOURCE_HEADROOM, RUNGS[0].bitrate / TARGET_UTILIZATION)


def _select_rung_index(link_bitrate: float) -> int:
    target_bitrate = TARGET_UTILIZATION * link_bitrate
    return next((index for index, rung in enumerate(RUNGS) if rung.bitrate <= target_bitrate), len(RUNGS) - 1)
