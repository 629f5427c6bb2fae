"""Scoring a selection: the share of the suite's time that it runs, and the broken tests that it leaves out."""

from collections.abc import Collection, Iterable, Mapping


class Targets:
    """What a tool would give pytest: folders, files, classes or tests, with `.` for everything."""

    def __init__(self, targets: Iterable[str]) -> None:
        self._targets = {target.rstrip("/") for target in targets}

    def runs(self, test: str) -> bool:
        parents = (test[:end] for end, character in enumerate(test) if character in "/:[")
        return not self._targets.isdisjoint([".", test, *parents])

    def share(self, seconds: Mapping[str, float]) -> float:
        """From 0 to 1, given the time of each test in the suite."""
        return sum(time for test, time in seconds.items() if self.runs(test)) / sum(seconds.values())

    def left_out(self, broken: Collection[str]) -> list[str]:
        """The broken tests that would not run. A bare path stands for a test file that no longer loads."""
        tests = {each for each in broken if "::" in each}
        files = set(broken) - tests
        # One file that does not load is enough to show that a module is broken.
        missed_files = [] if any(map(self._loads, files)) else files
        return sorted([*missed_files, *(test for test in tests if not self.runs(test))])

    def _loads(self, file: str) -> bool:
        return self.runs(file) or any(target.startswith(f"{file}::") for target in self._targets)
