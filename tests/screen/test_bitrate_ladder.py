"""The link estimator and the bitrate ladder, over minutes of simulated time."""

import math
from collections import deque

import pytest

from simmux_daemon.screen.streaming.bitrate_ladder import RUNGS, BitrateLadder
from simmux_daemon.screen.streaming.link_estimator import LinkEstimator

SOURCE_RATE, TICK = 8e6, 1 / 60


class Simulation:
    """A sender that drops the frames that it may not send, and a link with an unbounded queue."""

    def __init__(self, round_trip=0.08):
        self.link, self.ladder, self.round_trip = LinkEstimator(), BitrateLadder(), round_trip
        self.now = self._free_at = self._paused_until = 0.0
        self._acks, self._sequence = deque(), 0
        self.changes, self.max_fps = 0, 60

    @property
    def video(self):
        return self.ladder.rung if self.ladder.is_constrained else "source"

    def run(self, seconds, capacity, is_moving=lambda now: True):
        """Return the latency of each frame."""
        lags = []
        for tick in range(round(seconds / TICK)):
            self.now += TICK
            self._receive_acks()
            rate, fps = (
                (self.ladder.rung.bitrate, self.ladder.rung.fps) if self.ladder.is_constrained else (SOURCE_RATE, 60)
            )
            ticks = math.ceil(60 / min(fps, self.max_fps))
            if tick % ticks == 0 and is_moving(self.now) and self.link.can_send(self.now):
                lags.append(self._send_frame(int(rate / 8 * math.ceil(60 / fps) * TICK), capacity))
        return lags

    def pause_acks(self, seconds):
        self._paused_until = self.now + seconds

    def _send_frame(self, size, capacity):
        size += (
            self.ladder.compute_padding(size, self.now, skipped=self.max_fps < 60) if self.ladder.is_constrained else 0
        )
        self._sequence += 1
        self._free_at = max(self._free_at, self.now) + 8 * size / capacity
        wants_ack = self.ladder.is_constrained or self._sequence % 9 == 0 or self.link.needs_ack(size)
        self.link.record_sent(self._sequence, size, self.now, wants_ack)
        if wants_ack:
            self._acks.append((self._free_at + self.round_trip, self._sequence))
        return self._free_at + self.round_trip / 2 - self.now

    def _receive_acks(self):
        while self._acks and max(self._acks[0][0], self._paused_until) <= self.now:
            sample = self.link.record_ack(self._acks.popleft()[1], self.now)
            if sample.bitrate:
                self.changes += self.ladder.step_down(sample.bitrate, SOURCE_RATE, self.now)
            if self.ladder.is_constrained:
                self.changes += self.ladder.step_up(sample, SOURCE_RATE, self.now)


@pytest.mark.parametrize("round_trip", [0.001, 0.08, 0.2, 0.4])
def test_fast_link_gets_every_frame_at_any_latency(round_trip):
    viewer = Simulation(round_trip)
    viewer.run(2, 50e6)
    assert len(viewer.run(120, 50e6)) == 120 * 60
    assert (viewer.video, viewer.changes) == ("source", 0)


@pytest.mark.parametrize(("capacity", "rung_index"), [(6e6, 0), (2e6, 1), (1e6, 2), (5e5, 3), (2e5, 4)])
@pytest.mark.parametrize("wide_at_first", [True, False])
def test_slow_link_settles_on_a_rung_with_low_latency(capacity, rung_index, wide_at_first):
    viewer = Simulation()
    viewer.run(5 * wide_at_first, 50e6)
    viewer.run(40, capacity)
    changes, lags = viewer.changes, sorted(viewer.run(600, capacity))
    assert (viewer.video, viewer.changes) == (RUNGS[rung_index], changes)
    assert lags[int(0.95 * len(lags))] < 0.3


@pytest.mark.parametrize("is_moving", [lambda now: True, lambda now: now % 3 < 1], ids=["constant", "in bursts"])
def test_a_link_that_recovers_gets_the_source_again(is_moving):
    viewer = Simulation()
    viewer.run(60, 1e6)
    viewer.run(45, 50e6, is_moving)
    assert viewer.video == "source"


def test_viewer_with_limited_frame_rate_still_steps_up():
    viewer = Simulation()
    viewer.run(30, 1e6)
    viewer.max_fps = 2
    viewer.run(120, 1e6)
    assert viewer.video == RUNGS[2]
    viewer.run(45, 50e6)
    assert viewer.video == "source"


def test_partly_recovered_link_steps_up_partly():
    viewer = Simulation()
    viewer.run(30, 5e5)
    viewer.run(60, 3e6)
    assert viewer.video == RUNGS[1]


def test_viewer_pauses_do_not_change_the_video():
    viewer = Simulation()
    for seconds in (0.2, 0.5, 1, 5):
        viewer.run(10, 50e6)
        viewer.pause_acks(seconds)
    viewer.run(10, 50e6)
    assert viewer.changes == 0


def test_flapping_link_does_not_step_up_each_time():
    viewer = Simulation()
    for _ in range(30):
        viewer.run(12, 50e6)
        viewer.run(8, 2e6)
    assert viewer.changes < 20


def test_out_of_range_acknowledgements_are_harmless():
    link = LinkEstimator()
    assert link.record_ack(5, 0.0) is None
    link.record_sent(1, 1000, 0.0, True)
    assert link.record_ack(0, 0.1) is None and not link.can_send(10.0)
    assert link.record_ack(2**63, 10.0).is_late and link.can_send(10.0)
