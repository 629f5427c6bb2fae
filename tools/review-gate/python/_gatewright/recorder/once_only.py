"""Finds the work that one test does for later ones, by comparing a run with the same run in reverse.

Say the third, fifth and ninth tests use a cache. The third fills it, and in reverse the ninth does. So the facts below
the cache come about more often in the third going forward, and more often in the ninth going back. Every test that
uses the cache lies in that *stretch*, and those facts are credited to all the tests in it.
"""

from __future__ import annotations

from collections import defaultdict

from _gatewright.recorder.facts import Trace

TYPE_CHECKING = False
if TYPE_CHECKING:
    from _gatewright.recorder.facts import Fact, Tally

    # The first and the last position, in the order of the forward run.
    Stretch = tuple[int, int]


class Comparison:
    def __init__(self, length: int) -> None:
        """`length` is the number of positions in the run."""
        self._length = length
        self._first_with_more_forward: dict[Fact, int] = {}
        self._last_with_more_in_reverse: dict[Fact, int] = {}
        # The facts that were rarer in the second run of a test which ended the same way.
        self._spared: set[Fact] = set()

    def add(self, position: int, forward: Tally, reverse: Tally, has_ended_alike: bool) -> None:
        """A test that was not repeated has an empty tally in reverse, and has not ended alike."""
        first, last = self._first_with_more_forward, self._last_with_more_in_reverse
        for fact, _ in forward.items() ^ reverse.items():
            if forward.get(fact, 0) < reverse.get(fact, 0):
                last[fact] = max(position, last.get(fact, position))
                continue
            first[fact] = min(position, first.get(fact, position))
            if has_ended_alike:
                self._spared.add(fact)

    def stretches_in_memory(self) -> dict[Stretch, Trace]:
        traces: dict[Stretch, Trace] = defaultdict(Trace)
        for fact, first in self._first_with_more_forward.items():
            last = self._last_with_more_in_reverse.get(fact, first)
            # The other way round, it is what happens once a cache is full, and its users were seen to do that.
            if first < last:
                traces[first, last].add(fact)
        return traces

    def lasting_stretches(self) -> dict[Stretch, Trace]:
        """Nobody did this work again, so its result has outlived the process. Any later test may use it."""
        traces: dict[Stretch, Trace] = defaultdict(Trace)
        for fact in self._spared - self._last_with_more_in_reverse.keys():
            traces[self._first_with_more_forward[fact], self._length - 1].add(fact)
        return traces
