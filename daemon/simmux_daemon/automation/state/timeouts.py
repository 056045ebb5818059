"""The timeouts and intervals of automation, in seconds."""

from dataclasses import dataclass


@dataclass(frozen=True)
class AutomationTimeouts:
    # The maximum delay before the screen reacts, and the time without changes after which it is stable.
    reaction: float = 0.6
    stable_period: float = 0.25
    # Defaults that a project may override.
    settle: float = 3.0
    wait: float = 10.0
    expect: float = 2.0
    # The video stream stays open this long after a verb, because another verb usually follows.
    stream_idle: float = 60.0
    first_frame: float = 8.0
    tree_read: float = 45.0
    # A read that takes this long is slow, and `scroll` then omits its optional reads.
    slow_read: float = 0.5
    # After a read fails slowly, verbs for which the tree is optional skip it for this long.
    failure_backoff: float = 30.0
    # The interval between the tree reads of `wait` while the frame is unchanged.
    poll_interval: float = 0.4
    # The maximum wait for the device's verb lock.
    lock_wait: float = 120.0
