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
    Repeat = Callable[[list[int]], Iterator[tuple[list[bool], Tally]]]
    # A position, whether each case passed or None if the step did not end, what it used, and whether it ran alone.
    SecondRun = tuple[int, list[bool] | None, Tally, bool]

# After a test that has died or hung, the run in reverse goes on with the next file, in a new process, this often.
_MAX_RESTARTS = 5
# The search for the earlier tests that a test needs may take this long, and this share of the run's time besides.
_SECONDS_TO_SEARCH = 5
_SHARE_TO_SEARCH = 0.25
# At most this many tests run alone. That may cost this long, or this share of the run's time, for their set-up.
_MAX_RUNS_ALONE = 20
_SECONDS_TO_SET_UP_ALONE = 3
_SHARE_TO_SET_UP_ALONE = 0.05
# This is about what a new process costs before it has set anything up.
_SECONDS_TO_FORK = 0.05


class Step:
    """The cases of one test function that ran in a row."""

    def __init__(self, file: str, name: str) -> None:
        self.file = file
        self.name = name
        self.cases: list[int] = []
        self.passed: list[bool] = []
        self.seconds = 0.0
        # The part of that which went into setting shared fixtures up.
        self.seconds_for_fixtures = 0.0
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
    differing = []
    are_exact = set()
    for position, passed, tally, was_alone in _second_runs(steps, repeat):
        forward = steps[position].tally
        has_ended_as_well = passed is not None and steps[position].has_ended_as_well(passed)
        findings.add_more(position, forward, tally)
        if was_alone and has_ended_as_well:
            comparison.add_cold(position, forward, tally)
            are_exact.add(position)
        else:
            comparison.add(position, forward, {} if was_alone else tally, has_ended_as_well)
        if passed is None:
            findings.unrepeatable.append(position)
        elif not has_ended_as_well:
            differing.append(position)

    findings.stretches += comparison.lasting_stretches().items()
    for stretch, trace in comparison.stretches_in_memory().items():
        findings.stretches += [(part, trace) for part in _without(stretch, are_exact)]
    _find_handed_over_files(steps, comparison, findings)
    _search_for_needs(steps, differing, repeat, findings)
    return findings


def _second_runs(steps: list[Step], repeat: Repeat) -> Iterator[SecondRun]:
    """Runs each step once more, either alone or with the others in reverse. They are yielded last to first."""
    # Each result is read before the next run begins.
    alone = {position: list(repeat([position])) for position in _worth_running_alone(steps)}
    in_reverse = _run_in_reverse(steps, [at for at in reversed(range(len(steps))) if at not in alone], repeat)
    for position in reversed(range(len(steps))):
        passed: list[bool] | None
        if position not in alone:
            passed, tally = next(in_reverse)
        elif alone[position]:
            passed, tally = alone[position][0]
        else:
            passed, tally = None, {}
        yield position, passed, tally, position in alone


def _worth_running_alone(steps: list[Step]) -> list[int]:
    """A test that runs alone shows exactly what it needs, so no stretch holds it. That is best spent on the slowest."""
    # Alone, each may have to set up the slowest fixtures.
    cost_of_each = _SECONDS_TO_FORK + max(step.seconds_for_fixtures for step in steps)
    if len(steps) <= _MAX_RUNS_ALONE and len(steps) * cost_of_each <= _SECONDS_TO_SET_UP_ALONE:
        return list(range(len(steps)))
    affordable = int(_SHARE_TO_SET_UP_ALONE * sum(step.seconds for step in steps) / cost_of_each)
    own_seconds = [step.seconds - step.seconds_for_fixtures for step in steps]
    slowest = sorted(range(len(steps)), key=lambda position: -own_seconds[position])
    return sorted(at for at in slowest[: min(affordable, _MAX_RUNS_ALONE)] if own_seconds[at] > cost_of_each)


def _run_in_reverse(steps: list[Step], left: list[int], repeat: Repeat) -> Iterator[tuple[list[bool] | None, Tally]]:
    """Yields one result for each position in `left`."""
    starts_left = 1 + _MAX_RESTARTS
    while left:
        done = 0
        for result in repeat(left) if starts_left > 0 else ():
            done += 1
            yield result
        starts_left -= 1
        del left[:done]
        # The tests of one file tend to hang for one cause, and each would have to be waited for.
        stopped_in = steps[left[0]].file if left else None
        while left and steps[left[0]].file == stopped_in:
            del left[0]
            yield None, {}


def _without(stretch: Stretch, positions: set[int]) -> Iterator[Stretch]:
    """The parts that are left of a stretch."""
    first, last = stretch
    for gap in [*sorted(position for position in positions if first <= position <= last), last + 1]:
        if first < gap:
            yield first, gap - 1
        first = gap + 1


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
