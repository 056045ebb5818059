"""A screen's timeouts, in seconds."""

from dataclasses import dataclass


@dataclass(frozen=True)
class ScreenTimeouts:
    # The source and the decoder stay open this long after their last user.
    linger: float = 3.0
    # A screen without new frames for this long is still.
    still: float = 1.0
    # A connection that delivers no frame in this time is stalled.
    first_frame: float = 20.0
    # After a decoding error, callers wait this long for a valid keyframe before they fail.
    recovery: float = 5.0
    # A viewer whose oldest queued frame is this old skips to the current frame.
    viewer_lag: float = 1.5
    # A recording waits this long for the source's keyframe, and then encodes its own.
    recording_keyframe: float = 2.5
    # The interval between a recording's fragments.
    fragment: float = 0.25
    # A stream's pressed fingers and keys are released after this long without input.
    idle_input: float = 60.0
    # A touch waits this long for another stream to release its fingers.
    touch_lock: float = 2.0
