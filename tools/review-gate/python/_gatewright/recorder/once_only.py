"""Finds the work that one test does for later ones, by comparing a run with the same run in reverse.

Say the third, fifth and ninth tests use a cache. The third fills it, and in reverse the ninth does. So the facts below
the cache come about more often in the third going forward, and more often in the ninth going back. Every test that
uses the cache lies between the first and the last that showed such a fact. It is credited to all of that *stretch*.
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
        # The first and the last position at which each fact came about, in either run.
        self._ends: dict[Fact, Stretch] = {}
        self._more_often_forward: set[Fact] = set()
        self._more_often_in_reverse: set[Fact] = set()
        # The facts that a test went without altogether when it was repeated.
        self._spared: set[Fact] = set()

    def add(self, position: int, forward: Tally, reverse: Tally, has_ended_as_well: bool) -> None:
        """Positions come last to first. A test that was not repeated has an empty tally in reverse."""
        ends = self._ends
        for fact in forward.keys() | reverse.keys():
            ends[fact] = (position, ends[fact][1] if fact in ends else position)
        for fact, _ in forward.items() ^ reverse.items():
            if forward.get(fact, 0) < reverse.get(fact, 0):
                self._more_often_in_reverse.add(fact)
            # A test that fails stops early, and does less for that reason alone.
            elif has_ended_as_well:
                self._more_often_forward.add(fact)
                if fact not in reverse:
                    self._spared.add(fact)

    def has_moved(self, fact: Fact) -> bool:
        return fact in self._more_often_forward or fact in self._more_often_in_reverse

    def stretches_in_memory(self) -> dict[Stretch, Trace]:
        traces: dict[Stretch, Trace] = defaultdict(Trace)
        for fact in self._more_often_forward | self._more_often_in_reverse:
            first, last = self._ends[fact]
            if first < last:
                traces[first, last].add(fact)
        return traces

    def lasting_stretches(self) -> dict[Stretch, Trace]:
        """Nobody did this work again, so its result has outlived the process. Any later test may use it."""
        traces: dict[Stretch, Trace] = defaultdict(Trace)
        for fact in self._spared - self._more_often_in_reverse:
            traces[self._ends[fact][0], self._length - 1].add(fact)
        return traces
