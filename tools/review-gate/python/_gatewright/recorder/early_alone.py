"""The part of the head start that runs a slow test alone, as soon as the first run has shown it to be slow."""

from __future__ import annotations

import math
import mmap
import os
import time

from _gatewright.recorder.second_pass import MAX_RUNS_ALONE, SECONDS_OF_A_SLOW_STEP, seconds_to_start

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from _gatewright.recorder.repeats import Cases, Repeater
    from _gatewright.recorder.second_pass import Result
    from _gatewright.recorder.steps import Step
    from _gatewright.recorder.twin import Twin

    # A step's position and its result. Each process begins with None, so that the twin goes on after it.
    Message = tuple[int, Result] | None

_SECONDS_BETWEEN_LOOKS = 0.02
_TIMES_AS_LONG = 4
# The shared memory has how many steps are queued, how many of them are taken, whether more may come, and the queue.
_QUEUED, _TAKEN, _IS_CLOSED, _QUEUE = range(4)


class EarlyAlone:
    JOB = "alone"

    def __init__(self, repeater: Repeater, planned: list[Cases]) -> None:
        self._repeater = repeater
        self._planned = planned
        self._shared = memoryview(mmap.mmap(-1, 8 * (_QUEUE + MAX_RUNS_ALONE))).cast("q")
        self._first_run = os.getpid()
        self._twin: Twin | None = None
        self._messages: Iterator[Message] = iter(())

    def begin(self, twin: Twin) -> None:
        self._twin = twin
        # A process may wait for its step all through the first run. `finish` ends one that hangs.
        self._messages = twin.run([self.JOB] * MAX_RUNS_ALONE, [math.inf])

    def consider(self, steps: list[Step]) -> None:
        """Queues the last of the steps if it is slow."""
        step, queued = steps[-1], self._shared[_QUEUED]
        if step.own_seconds < SECONDS_OF_A_SLOW_STEP or queued == MAX_RUNS_ALONE:
            return
        if step.is_self_contained and not step.has_failed and step.own_seconds > seconds_to_start(steps):
            self._shared[_QUEUE + queued] = len(steps) - 1
            self._shared[_QUEUED] += 1

    def finish(self, steps: list[Step]) -> dict[int, Result]:
        if self._twin is None:
            return {}
        self._shared[_IS_CLOSED] = True
        unfinished = self._shared[_QUEUE + max(self._shared[_TAKEN] - 1, 0) : _QUEUE + self._shared[_QUEUED]]
        self._twin.wait(_TIMES_AS_LONG * sum(steps[at].own_seconds + seconds_to_start(steps) for at in unfinished))
        self._twin.cancel()
        self._twin = None
        return dict(message for message in self._messages if message is not None)

    def abandon(self) -> None:
        """Returns once the twin is free for other jobs."""
        if self._twin is not None:
            self._twin.cancel()
        next(self._messages, None)
        self._twin, self._messages = None, iter(())

    def work(self) -> Iterator[Message]:
        shared = self._shared
        while shared[_TAKEN] == shared[_QUEUED]:
            if shared[_IS_CLOSED] or not self._is_first_run_alive():
                return
            time.sleep(_SECONDS_BETWEEN_LOOKS)
        position = shared[_QUEUE + shared[_TAKEN]]
        shared[_TAKEN] += 1
        yield None
        for repeat in self._repeater.run_isolated([self._planned[position]]):
            # The isolation may be the cause of a failure, so such a test is judged later.
            if not repeat["has_failed"]:
                yield position, (repeat["passed"], repeat["tally"])

    def _is_first_run_alive(self) -> bool:
        return os.path.exists(f"/proc/{self._first_run}")
