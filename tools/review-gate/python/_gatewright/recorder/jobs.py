"""Hands the jobs of the second pass to the twins. This is `Repeats` in `second_pass`."""

from __future__ import annotations

import os
from contextlib import suppress

from _gatewright import request
from _gatewright.recorder import lanes
from _gatewright.recorder.head_start import HeadStart
from _gatewright.recorder.repeats import SECONDS_OF_A_LONG_RUN
from _gatewright.recorder.twin import Twin

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    import pytest

    from _gatewright.recorder.recorder import Recorder
    from _gatewright.recorder.repeats import Job, Repeat, Repeater
    from _gatewright.recorder.second_pass import Result
    from _gatewright.recorder.steps import Step

# A repeated test counts as hanging after this long, and so many times its own time besides.
_SECONDS_OF_PATIENCE = 5
_TIMES_AS_LONG = 4


class Jobs:
    def __init__(self, recorder: Recorder, repeater: Repeater, items: list[pytest.Item], steps: list[Step]) -> None:
        """Copies the process, so it is made before the tests. They then add themselves to `steps`."""
        self._recorder = recorder
        self._repeater = repeater
        self._steps = steps
        self.head_start = HeadStart(recorder, repeater, items, steps)
        self._programs_before_tests = recorder.processes.count
        self._twins: list[Twin] = []
        if hasattr(os, "fork"):
            with suppress(OSError):
                for _ in range(2 if lanes.are_possible() else 1):
                    self._twins.append(Twin(self._work, os.path.dirname(request.FOLDER)))
        if self.has_second_lane():
            self.head_start.begin(self._twins)

    def _work(self, job: Job | str) -> Iterator[object]:
        return self.head_start.work(job) if isinstance(job, str) else self._repeater.run(job)

    def close(self) -> None:
        self.head_start.abandon()
        for twin in self._twins:
            twin.close()

    def has_second_lane(self) -> bool:
        # The kernel does not say which lane has opened a file, so it is not asked there. C code would go unseen.
        is_watch_needed = self._recorder.native.has_c_code_read_for_a_test
        return len(self._twins) == 2 and not is_watch_needed and lanes.is_memory_enough()

    def run(self, positions: list[int], is_confined: bool = False, samples_memory: bool = False) -> list[Result]:
        return list(self._begin(0, [positions], is_confined, samples_memory))

    def begin_in_second_lane(self, positions: list[int], is_each_alone: bool) -> Iterator[Result]:
        if is_each_alone:
            return self._begin(1, [[position] for position in positions], is_confined=True, samples_memory=False)
        return self._begin(1, [positions], is_confined=True, samples_memory=True)

    def _begin(self, lane: int, batches: list[list[int]], is_confined: bool, samples_memory: bool) -> Iterator[Result]:
        """Each batch of positions runs in a process of its own."""
        if not self._twins or request.is_time_short():
            return iter(())
        # In another order, any test may be the one that sets the slowest fixture up.
        slowest = max(step.seconds for step in self._steps)
        steps = [self._steps[position] for batch in batches for position in batch]
        limits = [_SECONDS_OF_PATIENCE + _TIMES_AS_LONG * (step.seconds + slowest) for step in steps]
        watches_statuses = not is_confined and self._recorder.processes.count > self._programs_before_tests
        jobs: list[Job] = [
            {
                "functions": [self._steps[position].cases for position in batch],
                "folders": [] if is_confined else list(self._recorder.kernel.folders),
                "is_confined": is_confined,
                "samples_memory": samples_memory and self._is_long_run(),
                "watches_statuses": watches_statuses,
            }
            for batch in batches
        ]
        return (self._taken(repeat, watches_statuses) for repeat in self._twins[lane].run(jobs, limits))

    def _is_long_run(self) -> bool:
        return sum(step.seconds for step in self._steps) > SECONDS_OF_A_LONG_RUN

    def _taken(self, repeat: Repeat, has_watched_statuses: bool) -> Result:
        kernel = self._recorder.kernel
        kernel.incomplete_because = kernel.incomplete_because or repeat["gap"]
        if has_watched_statuses:
            self._credit_statuses(repeat["only_checked"])
        return repeat["passed"], repeat["tally"]

    def _credit_statuses(self, paths: set[str] | None) -> None:
        """In the first run another test may have started that child, so this counts for all who start one."""
        of_any_child = self._recorder.ledger.of_any_child
        if paths is None:
            of_any_child.add(("unseen_statuses", "the kernel did not show them"))
        for path in paths or ():
            # For Python source, being checked means only that it exists.
            of_any_child.add(("read" if path.endswith(".py") else "checked", path))
