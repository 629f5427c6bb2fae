"""Runs each test once more, in a fresh process: alone as far as that is cheap, and otherwise in reverse.

Where a second core is free, the self-contained tests run in two *lanes* at once. A lane is confined: it ends before a
test can act outside its process, and what it has not done is made up for afterwards. One lane can have a
`head_start`, and then little is left for the two.
"""

from __future__ import annotations

import itertools
from time import monotonic

from _gatewright.recorder.steps import pack

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator
    from typing import Protocol

    from _gatewright.recorder.steps import Step

    # Whether each case of a step passed, and its packed tally.
    Result = tuple[list[bool], bytes]

    class HeadStart(Protocol):
        """Its runs alone come first. Until it has ended, only confined jobs may run, and none in the second lane."""

        has_begun: bool

        def take_runs_alone(self) -> dict[int, Result]: ...

        def take_runs_in_reverse(self) -> list[dict[int, Result]]:
            """Ends it, and gives the results of each of its processes."""

        def abandon(self) -> None: ...

    class Repeats(Protocol):
        """Each job runs the steps at some positions. It gives fewer results if its process dies or hangs."""

        @property
        def head_start(self) -> HeadStart: ...

        def has_second_lane(self) -> bool: ...

        def run(
            self, positions: list[int], is_confined: bool = False, samples_memory: bool = False
        ) -> list[Result]: ...

        def begin_in_second_lane(self, positions: list[int], is_each_alone: bool) -> Iterator[Result]:
            """Returns at once. Taking the first result waits for the job."""


# After a test that has died or hung, the run in reverse goes on with the next file, in a new process, this often.
_MAX_RESTARTS = 5
# Every test runs alone if the starts add no more than this share of the run's time, or, in a small run, these seconds.
_SHARE_FOR_ALL_ALONE = 0.2
_SECONDS_FOR_ALL_ALONE = 3
_TESTS_IN_A_SMALL_RUN = 200
# Otherwise up to this many of the slowest do, for this share.
MAX_RUNS_ALONE = 20
_SHARE_FOR_SOME_ALONE = 0.05
# With a head start, a step is slow if it takes this long, and longer than a start.
SECONDS_OF_A_SLOW_STEP = 0.2
# A new process usually costs the first of these before it has set anything up, and at best the second.
_SECONDS_TO_FORK = 0.05
_SECONDS_TO_FORK_AT_BEST = 0.01
# If that makes the difference, this many tests are timed alone.
_TRIALS = 3
# Lanes take up to two more processes. They save time once their tests take this many times as long as a start.
_STARTS_FOR_LANES = 3


class SecondRun:
    def __init__(self, passed: list[bool] | None, tally: bytes, process: int, is_alone: bool) -> None:
        """`passed` is None if the step did not end. `process` is a number that the steps of one job share."""
        self.passed = passed
        self.tally = tally
        self.process = process
        self.is_alone = is_alone
        # The head start runs every step that it can, also one that is worth a run alone.
        self.also_alone: Result | None = None


NOT_REPEATED = SecondRun(None, pack({}), -1, is_alone=False)


def seconds_to_start(steps: list[Step]) -> float:
    """In a new process, any test may have to set up the slowest fixtures."""
    return _SECONDS_TO_FORK + max(step.seconds_for_fixtures for step in steps)


def is_small_run(steps: int) -> bool:
    return steps <= _TESTS_IN_A_SMALL_RUN


def are_slow_enough_to_run_alone(steps: list[Step]) -> bool:
    return len(steps) * seconds_to_start(steps) <= _SHARE_FOR_ALL_ALONE * sum(step.seconds for step in steps)


class SecondPass:
    def __init__(self, steps: list[Step], repeats: Repeats) -> None:
        self._steps = steps
        self._repeats = repeats
        self._alone: set[int] = set()
        self._runs: dict[int, SecondRun] = {}
        self._process_numbers = itertools.count()

    def run(self) -> dict[int, SecondRun]:
        """Returns the second run of each step that has had one, by its position."""
        due = [at for at in reversed(range(len(self._steps))) if not self._steps[at].has_failed]
        contained = [at for at in due if self._steps[at].is_self_contained]
        head_start = self._repeats.head_start
        for position, result in head_start.take_runs_alone().items():
            self._alone.add(position)
            self._keep([position], [result])
        if self._can_afford_all_alone(len(due), contained):
            self._alone.update(due)
            head_start.abandon()
        else:
            # After a head start, a run alone comes on top of a test's turn in reverse, and the run has to wait for it.
            self._alone.update(_slowest(self._steps, SECONDS_OF_A_SLOW_STEP if head_start.has_begun else 0))
            if head_start.has_begun:
                self._take_runs_in_reverse(contained)
        due, contained = ([at for at in each if at not in self._runs] for each in (due, contained))
        if not self._are_lanes_worthwhile(contained):
            self._run_in_turn(due, samples_memory=True)
            return self._runs
        self._run_in_turn([at for at in due if not self._steps[at].is_self_contained])
        if self._alone.issuperset(contained):
            self._run_alone_in_lanes(contained)
        else:
            self._run_in_lanes(contained)
        self._run_in_turn([at for at in contained if at not in self._runs])
        return self._runs

    def _can_afford_all_alone(self, count: int, contained: list[int]) -> bool:
        """Only a run alone proves that a test needs no other, so it is preferred wherever it is cheap."""
        allowance = _SHARE_FOR_ALL_ALONE * sum(step.seconds for step in self._steps)
        if is_small_run(count):
            allowance = max(allowance, _SECONDS_FOR_ALL_ALONE)
        usual = seconds_to_start(self._steps)
        if count <= MAX_RUNS_ALONE or len(contained) < _TRIALS:
            return count * usual <= allowance
        for_fixtures = usual - _SECONDS_TO_FORK
        if count * (for_fixtures + _SECONDS_TO_FORK_AT_BEST) > allowance:
            return False
        return count * max(for_fixtures, self._time_a_start(contained)) <= allowance

    def _time_a_start(self, contained: list[int]) -> float:
        """A test that is alone also fills the caches that it uses, which only a trial shows."""
        trials = contained[:: len(contained) // _TRIALS][:_TRIALS]
        self._alone.update(trials)
        started = monotonic()
        self._run_alone(trials, is_confined=True)
        return (monotonic() - started - sum(self._steps[at].own_seconds for at in trials)) / _TRIALS

    def _take_runs_in_reverse(self, contained: list[int]) -> None:
        """Each result counts, even that of a failed step, since it may have filled a cache for the next."""
        self._run_alone([at for at in contained if at not in self._runs], is_confined=True)
        for results in self._repeats.head_start.take_runs_in_reverse():
            process = next(self._process_numbers)
            for position, (passed, tally) in results.items():
                alone = self._runs.get(position)
                self._runs[position] = SecondRun(passed, tally, process, is_alone=False)
                if alone is not None and alone.passed is not None:
                    self._runs[position].also_alone = alone.passed, alone.tally

    def _are_lanes_worthwhile(self, contained: list[int]) -> bool:
        is_long = self._seconds_of(contained) > _STARTS_FOR_LANES * seconds_to_start(self._steps)
        has_many_starts = len(self._alone.intersection(contained)) > MAX_RUNS_ALONE
        return (is_long or has_many_starts) and self._repeats.has_second_lane()

    def _run_in_turn(self, positions: list[int], samples_memory: bool = False) -> None:
        self._run_alone(positions, is_confined=False)
        left = [at for at in positions if at not in self._alone]
        for _ in range(1 + _MAX_RESTARTS):
            if not left:
                return
            done = self._keep(left, self._repeats.run(left, samples_memory=samples_memory))
            left = left[done:]
            # The tests of one file tend to hang for one cause, and each would have to be waited for.
            left = [at for at in left if self._steps[at].file != self._steps[left[0]].file]

    def _run_in_lanes(self, positions: list[int]) -> None:
        """The second lane takes the earliest steps, up to half of the time. Either may have to set any fixture up."""
        first = [at for at in positions if at not in self._alone]
        second: list[int] = []
        seconds_for_starts = seconds_to_start(self._steps) * (len(positions) - len(first))
        seconds_left = (sum(self._steps[at].own_seconds for at in positions) + seconds_for_starts) / 2
        while first and seconds_left > 0:
            second.append(first.pop())
            seconds_left -= self._steps[second[-1]].own_seconds
        second.reverse()
        results = self._repeats.begin_in_second_lane(second, is_each_alone=False)
        self._run_alone(positions, is_confined=True)
        if first:
            self._keep(first, self._repeats.run(first, is_confined=True, samples_memory=True))
        self._keep(second, results)

    def _run_alone_in_lanes(self, positions: list[int]) -> None:
        """The lanes take turns, from the slowest step down, so that they end at about the same time."""
        by_time = sorted(positions, key=lambda position: -self._steps[position].own_seconds)
        results = self._repeats.begin_in_second_lane(by_time[1::2], is_each_alone=True)
        self._run_alone(by_time[::2], is_confined=True)
        self._keep(by_time[1::2], results)

    def _run_alone(self, positions: list[int], is_confined: bool) -> None:
        for position in sorted(self._alone.intersection(positions)):
            self._keep([position], self._repeats.run([position], is_confined))

    def _keep(self, positions: list[int], results: Iterable[Result]) -> int:
        """Returns the number of results."""
        process, before = next(self._process_numbers), len(self._runs)
        for position, (passed, tally) in zip(positions, results):
            self._runs[position] = SecondRun(passed, tally, process, is_alone=position in self._alone)
        return len(self._runs) - before

    def _seconds_of(self, positions: list[int]) -> float:
        return sum(self._steps[position].seconds for position in positions)


def _slowest(steps: list[Step], least_seconds: float) -> list[int]:
    """A test that runs alone shows exactly what it needs, so no stretch holds it. That is best spent on the slowest."""
    cost_of_each = seconds_to_start(steps)
    affordable = int(_SHARE_FOR_SOME_ALONE * sum(step.seconds for step in steps) / cost_of_each)
    own_seconds = [step.own_seconds for step in steps]
    slowest = sorted(range(len(steps)), key=lambda position: -own_seconds[position])
    return [
        at for at in slowest[: min(affordable, MAX_RUNS_ALONE)] if own_seconds[at] > max(cost_of_each, least_seconds)
    ]
