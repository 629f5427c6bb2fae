"""Repeats a run in other orders, to learn what its tests take over from each other."""

from __future__ import annotations

import marshal
import time

from _gatewright.recorder.facts import Trace
from _gatewright.recorder.once_only import Comparison

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator

    from _gatewright.recorder.facts import Tally
    from _gatewright.recorder.once_only import Stretch

    # It runs the steps at these positions in a fresh process. It stops early if that dies or hangs.
    Repeat = Callable[[list[int]], list[tuple[list[bool], Tally]]]

# The run in reverse goes on in a new process this often, after a test that has died or hung.
_MAX_RESTARTS = 3
# The search for the earlier tests that a test needs may take this long, and this share of the run's time besides.
_SECONDS_TO_SEARCH = 5
_SHARE_TO_SEARCH = 0.25
# The tests inside the stretches also run alone, if there are no more than this and they take no longer.
_MAX_RUNS_ALONE = 20
_SECONDS_ALONE = 5


class Step:
    """The cases of one test function that ran in a row."""

    def __init__(self, file: str, name: str) -> None:
        self.file = file
        self.name = name
        self.cases: list[int] = []
        self.passed: list[bool] = []
        self.seconds = 0.0
        self._tally = b""

    @property
    def tally(self) -> Tally:
        tally: Tally = marshal.loads(self._tally)
        return tally

    @tally.setter
    def tally(self, tally: Tally) -> None:
        # A large suite has millions of facts, which take far less memory this way.
        self._tally = marshal.dumps(tally)

    def has_ended_as_well(self, passed: list[bool]) -> bool:
        return all(now or not before for before, now in zip(self.passed, passed))


class Findings:
    def __init__(self) -> None:
        # What a step used only when it was repeated.
        self.more_by_position: dict[int, Trace] = {}
        self.stretches: list[tuple[Stretch, Trace]] = []
        # A step passes only after those from this position on.
        self.needs_by_position: dict[int, int] = {}
        self.unrepeatable: list[int] = []

    def add_more(self, position: int, forward: Tally, again: Tally) -> None:
        for fact in again.keys() - forward.keys():
            self.more_by_position.setdefault(position, Trace()).add(fact)


def experiment(steps: list[Step], repeat: Repeat) -> Findings:
    findings = Findings()
    comparison = Comparison(len(steps))
    differing = _run_in_reverse(steps, repeat, comparison, findings)
    findings.stretches += comparison.lasting_stretches().items()
    findings.stretches += _narrowed(comparison.stretches_in_memory(), steps, repeat, findings)
    _search_for_needs(steps, differing, repeat, findings)
    return findings


def _run_in_reverse(steps: list[Step], repeat: Repeat, comparison: Comparison, findings: Findings) -> list[int]:
    """Returns the positions of the steps that got to their end, and did not pass as they had."""
    differing = []
    left = list(reversed(range(len(steps))))
    for _ in range(1 + _MAX_RESTARTS):
        results = repeat(left) if left else []
        for position, (passed, tally) in zip(left, results):
            forward, has_ended_as_well = steps[position].tally, steps[position].has_ended_as_well(passed)
            comparison.add(position, forward, tally, has_ended_as_well)
            findings.add_more(position, forward, tally)
            if not has_ended_as_well:
                differing.append(position)
        findings.unrepeatable += left[len(results) : len(results) + 1]
        left = left[len(results) + 1 :]
    findings.unrepeatable += left
    for position in findings.unrepeatable:
        comparison.add(position, steps[position].tally, {}, has_ended_alike=False)
    return differing


def _narrowed(
    stretches: dict[Stretch, Trace], steps: list[Step], repeat: Repeat, findings: Findings
) -> list[tuple[Stretch, Trace]]:
    """A test that runs alone shows exactly what it needs. That is done if it is quick, as in most updates of a map.

    Returns the stretches that are still needed.
    """
    in_doubt: set[int] = set()
    for first, last in stretches:
        in_doubt.update(range(first + 1, last))
        if len(in_doubt) > _MAX_RUNS_ALONE:
            return list(stretches.items())
    # Alone, each may have to set up the fixture that made the slowest test slow.
    slowest = max(step.seconds for step in steps)
    if sum(steps[position].seconds + slowest for position in in_doubt) > _SECONDS_ALONE:
        return list(stretches.items())
    for position in sorted(in_doubt.difference(findings.unrepeatable)):
        for passed, tally in repeat([position]):
            if steps[position].has_ended_as_well(passed):
                findings.add_more(position, steps[position].tally, tally)
                in_doubt.remove(position)
    return [(ends, trace) for ends, trace in stretches.items() if not in_doubt.isdisjoint(range(*ends))]


def _search_for_needs(steps: list[Step], differing: list[int], repeat: Repeat, findings: Findings) -> None:
    """Tries each such step after the earlier ones of its file, and then after ever more of the files before that."""
    deadline = time.monotonic() + _SECONDS_TO_SEARCH + _SHARE_TO_SEARCH * sum(step.seconds for step in steps)
    file_starts = [at for at, step in enumerate(steps) if at == 0 or steps[at - 1].file != step.file]
    unexplained = set(differing)
    for files_back in _doubling(len(file_starts)):
        for index, (own_start, end) in enumerate(zip(file_starts, [*file_starts[1:], len(steps)])):
            in_file = unexplained.intersection(range(own_start, end))
            # The last try has reached the start of the run already.
            if not in_file or (files_back > 0 and files_back // 2 >= index):
                continue
            start = file_starts[max(index - files_back, 0)]
            positions = list(range(start, max(in_file) + 1))
            if time.monotonic() + sum(steps[position].seconds for position in positions) > deadline:
                continue
            for position, (passed, tally) in zip(positions, repeat(positions)):
                findings.add_more(position, steps[position].tally, tally)
                if position in in_file and steps[position].has_ended_as_well(passed):
                    unexplained.remove(position)
                    findings.needs_by_position[position] = start
    findings.unrepeatable += unexplained


def _doubling(limit: int) -> Iterator[int]:
    """Yields 0, 1, 2, 4 and so on, until the limit is reached."""
    number = 0
    while number < 2 * limit:
        yield number
        number = number * 2 or 1
