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

# After a test that has died or hung, the run in reverse goes on with the next file, in a new process, this often.
_MAX_RESTARTS = 5
# The search for the earlier tests that a test needs may take this long, and this share of the run's time besides.
_SECONDS_TO_SEARCH = 5
_SHARE_TO_SEARCH = 0.25
# The tests of a run also run alone, if there are no more than this and they take no longer.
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

    def add_need(self, position: int, start: int) -> None:
        self.needs_by_position[position] = min(start, self.needs_by_position.get(position, start))

    def add_more(self, position: int, forward: Tally, again: Tally) -> None:
        for fact in again.keys() - forward.keys():
            self.more_by_position.setdefault(position, Trace()).add(fact)


def experiment(steps: list[Step], repeat: Repeat) -> Findings:
    findings = Findings()
    comparison = Comparison(len(steps))
    differing = _run_in_reverse(steps, repeat, comparison, findings)
    _find_handed_over_files(steps, comparison, findings)
    has_run_alone = _run_alone(steps, repeat, findings, differing)
    findings.stretches += comparison.lasting_stretches().items()
    for (first, last), trace in comparison.stretches_in_memory().items():
        if not has_run_alone.issuperset(range(first, last + 1)):
            findings.stretches.append(((first, last), trace))
    _search_for_needs(steps, differing, repeat, findings)
    return findings


def _run_in_reverse(steps: list[Step], repeat: Repeat, comparison: Comparison, findings: Findings) -> list[int]:
    """Returns the positions of the steps that got to their end, and did not pass as they had."""
    differing = []
    left = list(reversed(range(len(steps))))
    starts_left = 1 + _MAX_RESTARTS
    while left:
        results = repeat(left) if starts_left > 0 else []
        starts_left -= 1
        for position, (passed, tally) in zip(left, results):
            forward, has_ended_as_well = steps[position].tally, steps[position].has_ended_as_well(passed)
            comparison.add(position, forward, tally, has_ended_as_well)
            findings.add_more(position, forward, tally)
            if not has_ended_as_well:
                differing.append(position)
        del left[: len(results)]
        # The tests of one file tend to hang for one cause, and each would have to be waited for.
        stopped_in = steps[left[0]].file if left else None
        while left and steps[left[0]].file == stopped_in:
            findings.unrepeatable.append(left[0])
            comparison.add(left[0], steps[left[0]].tally, {}, has_ended_as_well=False)
            del left[0]
    return differing


def _find_handed_over_files(steps: list[Step], comparison: Comparison, findings: Findings) -> None:
    """A test that reads what an earlier one wrote passes in reverse too, since the first run's file is still there."""
    writers: dict[object, int] = {}
    for position, step in enumerate(steps):
        tally = step.tally
        for fact in tally:
            kind, path = fact
            if kind == "wrote" and not comparison.has_moved(fact):
                writers[path] = position
            elif kind.startswith("read") and path in writers and ("wrote", path) not in tally:
                findings.add_need(position, writers[path])


def _run_alone(steps: list[Step], repeat: Repeat, findings: Findings, differing: list[int]) -> set[int]:
    """A test that runs alone shows exactly what it needs. That is done if it is quick, as in most updates of a map.

    Returns the positions of those that passed so, and adds the others to `differing`.
    """
    # Alone, each may have to set up the fixture that made the slowest test slow.
    slowest = max(step.seconds for step in steps)
    if len(steps) > _MAX_RUNS_ALONE or sum(step.seconds + slowest for step in steps) > _SECONDS_ALONE:
        return set()
    # The first and the last have each begun a run already.
    in_question = set(range(len(steps))).difference(findings.unrepeatable, differing)
    have_passed = in_question & {0, len(steps) - 1}
    for position in sorted(in_question - have_passed):
        for passed, tally in repeat([position]):
            if steps[position].has_ended_as_well(passed):
                findings.add_more(position, steps[position].tally, tally)
                have_passed.add(position)
            else:
                differing.append(position)
    return have_passed


def _search_for_needs(steps: list[Step], differing: list[int], repeat: Repeat, findings: Findings) -> None:
    """Tries each such step after the earlier ones of its file, and then after ever more of the files before that.

    Each try goes on to the end of the file, and the first is made whatever it costs. So tests that create, use and
    delete something outside the process, such as a row, leave it as a usual run does.
    """
    deadline = time.monotonic() + _SECONDS_TO_SEARCH + _SHARE_TO_SEARCH * sum(step.seconds for step in steps)
    file_starts = [at for at, step in enumerate(steps) if at == 0 or steps[at - 1].file != step.file]
    unexplained = set(differing)
    for files_back in _doubling(len(file_starts)):
        for index, (own_start, end) in enumerate(zip(file_starts, [*file_starts[1:], len(steps)])):
            in_file = unexplained.intersection(range(own_start, end))
            start = file_starts[max(index - files_back, 0)]
            has_tried_all = files_back // 2 >= index
            if not in_file or (files_back > 0 and (has_tried_all or _ends_after(deadline, steps[start:end]))):
                continue
            positions = list(range(start, end))
            for position, (passed, tally) in zip(positions, repeat(positions)):
                findings.add_more(position, steps[position].tally, tally)
                if position in in_file and steps[position].has_ended_as_well(passed):
                    unexplained.remove(position)
                    findings.add_need(position, start)
    findings.unrepeatable += unexplained


def _ends_after(deadline: float, steps: list[Step]) -> bool:
    return time.monotonic() + sum(step.seconds for step in steps) > deadline


def _doubling(limit: int) -> Iterator[int]:
    """Yields 0, 1, 2, 4 and so on, until the limit is reached."""
    number = 0
    while number < 2 * limit:
        yield number
        number = number * 2 or 1
