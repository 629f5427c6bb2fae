"""The part of the head start that runs all tests in reverse.

Its process ends at a test that acts outside it, or at the second failure in a row. A new one then goes on.
"""

from __future__ import annotations

import mmap
from time import monotonic

from _gatewright import spare_core
from _gatewright.recorder import lanes
from _gatewright.recorder.repeats import SECONDS_OF_A_LONG_RUN
from _gatewright.recorder.second_pass import seconds_to_start

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from pathlib import Path

    from _gatewright.recorder.repeats import Cases, Repeater
    from _gatewright.recorder.second_pass import Result
    from _gatewright.recorder.steps import Step
    from _gatewright.recorder.twin import Twin

    # A step's position and its result. Each process begins with None.
    Message = tuple[int, Result] | None

_MAX_PROCESSES = 32
_SECONDS_OF_PATIENCE = 30
_CORES_FOR_SNAPSHOTS_TOO = 3
# Waiting for the rest is quicker than two new lanes if it takes no longer than this many starts.
_STARTS_TO_WAIT = 3
# These are the places in the shared memory: the position that the copies have come to, and where the current one began.
_NOW, _BEGAN_AT = 0, 1
_PAST_THE_END = -1


class EarlyReverse:
    JOB = "reverse"

    def __init__(self, repeater: Repeater, planned: list[Cases], files: list[Path]) -> None:
        """Both lists have an entry for each step."""
        self._repeater = repeater
        self._planned = planned
        self._files = files
        self._positions = memoryview(mmap.mmap(-1, 16)).cast("q")
        self._positions[_NOW], self._positions[_BEGAN_AT] = len(planned), _PAST_THE_END
        self._twin: Twin | None = None
        self._messages: Iterator[Message] = iter(())

    def begin(self, twin: Twin) -> None:
        self._twin = twin
        if lanes.usable_cores() < _CORES_FOR_SNAPSHOTS_TOO:
            spare_core.take()
        self._messages = twin.run([self.JOB] * _MAX_PROCESSES, [_SECONDS_OF_PATIENCE])

    def cancel(self) -> None:
        spare_core.release()
        if self._twin is not None:
            self._twin.cancel()

    def finish(self, steps: list[Step]) -> list[dict[int, Result]]:
        """Returns the results of each process, by position."""
        if self._twin is None:
            return []
        allowance = _STARTS_TO_WAIT * seconds_to_start(steps)
        seconds_left = sum(step.own_seconds for step in steps[: self._positions[_NOW] + 1])
        if seconds_left < allowance:
            self._twin.wait(allowance + seconds_left)
        # After the last step it may be taking a snapshot, which must not be cut short.
        if self._positions[_NOW] != _PAST_THE_END:
            self.cancel()
        results: list[dict[int, Result]] = []
        for message in self._messages:
            if message is None:
                results.append({})
            else:
                position, result = message
                results[-1][position] = result
        self._twin = None
        return results

    def abandon(self) -> None:
        """Returns once the twin is free for other jobs."""
        self.cancel()
        next(self._messages, None)
        self._twin, self._messages = None, iter(())

    def work(self) -> Iterator[Message]:
        first = self._next_position()
        if first < 0:
            spare_core.release()
            return
        yield None
        started = monotonic()
        self._positions[_NOW] = self._positions[_BEGAN_AT] = first
        has_last_failed = False
        for repeat in self._repeater.run_isolated(self._planned[first::-1]):
            # The first of the two may have left something behind that fails all others.
            if repeat["has_failed"] and has_last_failed:
                return
            has_last_failed = repeat["has_failed"]
            # The isolation may be the cause of a failure, so such a test is judged later.
            if not has_last_failed:
                yield self._positions[_NOW], (repeat["passed"], repeat["tally"])
            self._positions[_NOW] -= 1
            if not lanes.is_memory_enough():
                self._positions[_NOW] = _PAST_THE_END
                return
        spare_core.release()
        if monotonic() - started > SECONDS_OF_A_LONG_RUN:
            self._repeater.sample_memory()

    def _next_position(self) -> int:
        """Passes over the step that has ended the last process. If that was its first, its whole file is like it."""
        last, began_at = self._positions
        position = last - 1
        while last == began_at and position >= 0 and self._files[position] == self._files[last]:
            position -= 1
        return position
