"""The steps since the app's launch, in the form that a waypoint stores and replays."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from simmux_daemon.automation.elements.view import View

MAX_STEPS = 500
MAX_CHARACTERS = 500_000

# Keys that only a waypoint's steps have: the screen of the step, a switch's state after it, a field's value before it.
SCREEN_KEY, CHECKED_KEY, INITIAL_VALUE_KEY = "on", "checked", "initial"
RECORDED_KEYS = (SCREEN_KEY, CHECKED_KEY, INITIAL_VALUE_KEY)
_KEYS_WITH_FALSY_VALUES = ("index", CHECKED_KEY, INITIAL_VALUE_KEY)

Step = dict[str, str | int | float | bool]


class StepHistory:
    def __init__(self, get_input_count: Callable[[], int]) -> None:
        self._get_input_count = get_input_count
        self.reset("", 0)

    def reset(self, app_id: str, pid: int) -> None:
        self.app_id, self.pid = app_id, pid
        self.steps: list[Step] = []
        self.has_overflowed = False
        self._character_count = 0
        self._has_gaps = False
        self._input_count_after_verb = self._get_input_count()

    @property
    def has_gaps(self) -> bool:
        """Whether a client sent input outside a verb, which the history lacks."""
        return self._has_gaps or self._get_input_count() != self._input_count_after_verb

    def record_gap(self) -> None:
        self._has_gaps = True

    @contextmanager
    def track_verb_input(self) -> Iterator[None]:
        """Attribute the input that is sent during the block to a verb."""
        self._has_gaps = self.has_gaps
        try:
            yield
        finally:
            self._input_count_after_verb = self._get_input_count()

    def record_step(self, step: Step, view: View | None) -> None:
        """Append `step` without its unset flags. Its secrets must already be placeholders."""
        (verb, argument), *flags = step.items()
        step = {verb: argument} | {key: value for key, value in flags if value or key in _KEYS_WITH_FALSY_VALUES}
        self._character_count += len(str(step))
        self.has_overflowed |= len(self.steps) >= MAX_STEPS or self._character_count > MAX_CHARACTERS
        if not self.has_overflowed:
            name = view.screen_name if view else ""
            self.steps.append(step | {SCREEN_KEY: name} if name else step)

    def prepend_step(self, step: Step) -> None:
        self.steps.insert(0, step)
