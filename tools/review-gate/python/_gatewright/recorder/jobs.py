"""Hands the jobs of the second pass to the twins. This is `Repeats` in `second_pass`."""

from __future__ import annotations

import os
from contextlib import suppress

from _gatewright import request
from _gatewright.recorder import lanes
from _gatewright.recorder.twin import Twin

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from _gatewright.recorder.recorder import Recorder
    from _gatewright.recorder.repeats import Job, Repeater
    from _gatewright.recorder.second_pass import Result
    from _gatewright.recorder.steps import Step

# A repeated test counts as hanging after this long, and so many times its own time besides.
_SECONDS_OF_PATIENCE = 5
_TIMES_AS_LONG = 4
_SECONDS_OF_A_LONG_RUN = 20


class Jobs:
    def __init__(self, recorder: Recorder, repeater: Repeater, steps: list[Step]) -> None:
        """Copies the process, so it is made before the tests. They then add themselves to `steps`."""
        self._recorder = recorder
        self._steps = steps
        self._twins: list[Twin] = []
        if hasattr(os, "fork"):
            with suppress(OSError):
                for _ in range(2 if lanes.are_possible() else 1):
                    self._twins.append(Twin(repeater.run, os.path.dirname(request.FOLDER)))

    def close(self) -> None:
        for twin in self._twins:
            twin.close()

    def has_second_lane(self) -> bool:
        # The kernel does not say which lane has opened a file, so it is not asked there. C code would go unseen.
        is_watch_needed = self._recorder.native.has_c_code_read_for_a_test
        return len(self._twins) == 2 and not is_watch_needed and lanes.is_memory_enough()

    def run(self, positions: list[int], is_confined: bool = False, samples_memory: bool = False) -> list[Result]:
        return list(self._begin(0, positions, is_confined, samples_memory))

    def begin_in_second_lane(self, positions: list[int]) -> Iterator[Result]:
        return self._begin(1, positions, is_confined=True, samples_memory=True)

    def _begin(self, lane: int, positions: list[int], is_confined: bool, samples_memory: bool) -> Iterator[Result]:
        if not self._twins or request.is_time_short():
            return iter(())
        steps = [self._steps[position] for position in positions]
        # In another order, any test may be the one that sets the slowest fixture up.
        slowest = max(step.seconds for step in self._steps)
        limits = [_SECONDS_OF_PATIENCE + _TIMES_AS_LONG * (step.seconds + slowest) for step in steps]
        job: Job = {
            "functions": [step.cases for step in steps],
            "folders": list(self._recorder.kernel.folders),
            "is_confined": is_confined,
            "samples_memory": samples_memory and self._is_long_run(),
        }
        return (self._taken(*result) for result in self._twins[lane].run(job, limits))

    def _is_long_run(self) -> bool:
        """What the tests leave differently in reverse is no news in any later run. A long run can afford to look."""
        return sum(step.seconds for step in self._steps) > _SECONDS_OF_A_LONG_RUN

    def _taken(self, passed: list[bool], tally: bytes, gap: str | None) -> Result:
        kernel = self._recorder.kernel
        kernel.incomplete_because = kernel.incomplete_because or gap
        return passed, tally
