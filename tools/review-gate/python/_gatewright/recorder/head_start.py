"""Begins the second pass on a free core, while the tests still run for the first time.

Nothing is known yet of which tests are self-contained, so each process of it is isolated. What it leaves out is
repeated later, as usual. One twin runs the tests in reverse, and the other runs slow ones alone.
"""

from __future__ import annotations

from itertools import groupby

from _gatewright.outcomes import function_of
from _gatewright.recorder import isolation, landlock, second_pass
from _gatewright.recorder.announcements import Announcements
from _gatewright.recorder.early_alone import EarlyAlone
from _gatewright.recorder.early_reverse import EarlyReverse

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    import pytest

    from _gatewright.recorder.recorder import Recorder
    from _gatewright.recorder.repeats import Repeater
    from _gatewright.recorder.second_pass import Result
    from _gatewright.recorder.steps import Step
    from _gatewright.recorder.twin import Twin

# By then it shows whether the tests are so slow that each will run alone.
_STEPS_BEFORE_A_FORECAST = 50


class HeadStart:
    def __init__(self, recorder: Recorder, repeater: Repeater, items: list[pytest.Item], steps: list[Step]) -> None:
        """This is made before the process is copied. The tests then add themselves to `steps`."""
        self._recorder = recorder
        self._steps = steps
        groups = groupby(range(len(items)), lambda place: (items[place].path, function_of(items[place])))
        self._planned = [list(cases) for _, cases in groups]
        self._reverse = EarlyReverse(repeater, self._planned, [items[cases[0]].path for cases in self._planned])
        self._alone = EarlyAlone(repeater, self._planned)
        self._announcements = Announcements()
        self.has_begun = False

    def begin(self, twins: list[Twin]) -> None:
        if second_pass.is_small_run(len(self._planned)) or not landlock.is_available():
            return
        self._announcements.open_for_reading()
        self._recorder.native.announcements = self._announcements
        self._alone.begin(twins[0])
        self._reverse.begin(twins[1])
        self.has_begun = True

    def work(self, job: str) -> Iterator[object]:
        """This runs in each of the copies."""
        self._announcements.open_for_writing()
        self._recorder.files.before_opening = self._announcements.announce
        if not isolation.isolate(self._recorder.outside_acts):
            return iter(())
        return self._reverse.work() if job == EarlyReverse.JOB else self._alone.work()

    def note_step(self) -> None:
        """This is called after each step of the first run."""
        if not self.has_begun:
            return
        steps = self._steps
        is_in_vain = len(steps) == _STEPS_BEFORE_A_FORECAST and second_pass.are_slow_enough_to_run_alone(steps)
        if is_in_vain or self._has_c_code_read():
            self._reverse.cancel()
        if not self._has_c_code_read():
            self._alone.consider(steps)

    def take_runs_alone(self) -> dict[int, Result]:
        if not self._is_valid():
            self.abandon()
        return self._alone.finish(self._steps)

    def take_runs_in_reverse(self) -> list[dict[int, Result]]:
        results = self._reverse.finish(self._steps)
        self.abandon()
        return results

    def abandon(self) -> None:
        self._alone.abandon()
        self._reverse.abandon()
        self._recorder.native.announcements = None
        self._announcements.close()
        self.has_begun = False

    def _is_valid(self) -> bool:
        """A plugin can run other tests than it has collected, and `-x` can stop early."""
        return [step.cases for step in self._steps] == self._planned and not self._has_c_code_read()

    def _has_c_code_read(self) -> bool:
        """The kernel is not asked in the copies, so what C code reads there would go unseen."""
        return self._recorder.native.has_c_code_read_for_a_test
