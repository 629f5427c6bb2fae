"""Compares a run with its repeats, to learn what its tests take over from each other."""

from __future__ import annotations

import time

from _gatewright.recorder import stand_ins
from _gatewright.recorder.facts import Trace
from _gatewright.recorder.once_only import Comparison
from _gatewright.recorder.second_pass import NOT_REPEATED, SecondPass, seconds_to_start
from _gatewright.recorder.steps import unpack

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator

    from _gatewright.recorder.facts import Tally
    from _gatewright.recorder.once_only import Stretch
    from _gatewright.recorder.second_pass import Repeats
    from _gatewright.recorder.steps import Step

# The search for the earlier tests that a test needs may take this long, and this share of the run's time besides.
_SECONDS_TO_SEARCH = 5
_SHARE_TO_SEARCH = 0.25
# The tests for which another may have stood in run alone for this long, or for this share of the run's time.
_SECONDS_FOR_SUSPECTS = 0.2
_SHARE_FOR_SUSPECTS = 0.03


class Findings:
    def __init__(self) -> None:
        # What a step used only when it was repeated.
        self.more_by_position: dict[int, Trace] = {}
        self.stretches: list[tuple[Stretch, Trace]] = []
        # A step ends as it did only after those from this position on.
        self.needs_by_position: dict[int, int] = {}
        self.unrepeatable: list[int] = []

    def add_need(self, position: int, start: int) -> None:
        self.needs_by_position[position] = min(start, self.needs_by_position.get(position, start))

    def forget_state_of(self, names: set[str]) -> None:
        """Another test has set the same name in the repeat, but only by chance, so no test between them needs it."""
        for _, trace in self.stretches:
            for state in trace.values("set_state"):
                if state.rpartition(" ")[0] in names:
                    trace.noted.discard(("set_state", state))

    def add_more(self, position: int, forward: Tally, again: Tally) -> None:
        for fact in again.keys() - forward.keys():
            # A selection runs forward, so it need not set what a test has set only in a repeat.
            if fact[0] != "set_state":
                self.more_by_position.setdefault(position, Trace()).add(fact)


def experiment(steps: list[Step], repeats: Repeats, users_of_leftovers: Callable[[], stand_ins.Users]) -> Findings:
    findings = Findings()
    comparison = Comparison(len(steps))
    second_runs = SecondPass(steps, repeats).run()
    differing = []
    are_exact = set()
    for position, step in reversed(list(enumerate(steps))):
        again = second_runs.get(position, NOT_REPEATED)
        forward, tally = unpack(step.tally), unpack(again.tally)
        has_ended_as_well = again.passed is not None and step.has_ended_as_well(again.passed)
        findings.add_more(position, forward, tally)
        if again.is_alone and has_ended_as_well:
            comparison.add_cold(position, forward, tally)
            are_exact.add(position)
        else:
            comparison.add(position, forward, {} if again.is_alone else tally, has_ended_as_well, again.process)
        if again.also_alone is not None:
            findings.add_more(position, forward, unpack(again.also_alone[1]))
            has_ended_as_well &= step.has_ended_as_well(again.also_alone[0])
            if has_ended_as_well:
                are_exact.add(position)
        if again.passed is not None and not has_ended_as_well:
            differing.append(position)
        elif again.passed is None and not step.has_failed:
            findings.unrepeatable.append(position)

    findings.stretches += comparison.lasting_stretches().items()
    for stretch, trace in comparison.stretches_in_memory().items():
        findings.stretches += [(part, trace) for part in _without(stretch, are_exact)]
    _find_handed_over_files(steps, comparison, findings)
    passed_in_company = second_runs.keys() - are_exact - set(differing)
    seconds = max(_SECONDS_FOR_SUSPECTS, _SHARE_FOR_SUSPECTS * sum(step.seconds for step in steps))
    seconds -= seconds_to_start(steps)
    if passed_in_company and seconds > 0:
        groups = stand_ins.suspects(((step.entered(), step.fixtures) for step in steps), users_of_leftovers())
        differing += _failing_alone(steps, groups, passed_in_company, seconds, repeats, findings)
    _search_for_needs(steps, differing, repeats, findings)
    _find_failures_in_company(steps, repeats, findings)
    return findings


def _find_failures_in_company(steps: list[Step], repeats: Repeats, findings: Findings) -> None:
    """A failed test runs on every change. If it passes without the others, such a run would be green in error."""
    failed = [position for position, step in enumerate(steps) if step.has_failed]
    if not failed or failed[-1] < len(failed):
        return
    for position, (passed, _) in zip(failed, repeats.run(failed)):
        if position > 0 and sum(passed) > sum(steps[position].passed):
            findings.add_need(position, 0)


def _failing_alone(
    steps: list[Step], groups: list[list[int]], untried: set[int], seconds: float, repeats: Repeats, findings: Findings
) -> Iterator[int]:
    """Tries the quickest test of each group while there is time. If it fails, the others are tried at any cost."""

    def fails_alone(position: int) -> bool:
        untried.remove(position)
        for passed, tally in repeats.run([position]):
            # The first and the last user of a cache may both have refilled it, so that no work has moved.
            findings.add_more(position, unpack(steps[position].tally), unpack(tally))
            if not steps[position].has_ended_as_well(passed):
                return True
        return False

    deadline = time.monotonic() + seconds
    for group in groups:
        quickest, *others = sorted(group, key=lambda position: steps[position].seconds)
        if quickest in untried and not _ends_after(deadline, [steps[quickest]]) and fails_alone(quickest):
            yield quickest
            yield from [position for position in others if position in untried and fails_alone(position)]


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
        tally = unpack(step.tally)
        for fact in tally:
            kind, path = fact
            if kind == "wrote" and not comparison.has_moved(fact):
                writers[path] = position
            elif kind.startswith("read") and path in writers and ("wrote", path) not in tally:
                findings.add_need(position, writers[path])


def _search_for_needs(steps: list[Step], differing: list[int], repeats: Repeats, findings: Findings) -> None:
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
            for position, (passed, tally) in zip(positions, repeats.run(positions)):
                findings.add_more(position, unpack(steps[position].tally), unpack(tally))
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
