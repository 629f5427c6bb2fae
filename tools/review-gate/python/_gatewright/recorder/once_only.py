"""Finds the work that one test does for later ones, by comparing a run with the same run in reverse.

Say the third, fifth and ninth tests use a cache. The third fills it, and in reverse the ninth does. So the facts below
the cache come about more often in the third going forward, and more often in the ninth going back: they have *moved*.
Every test that uses the cache lies in that *stretch*, and those facts are credited to all the tests in it.

A test that empties the cache first does the work in both runs. So if a stretch has only one of its ends, the nearest
test with the same fact is the other.

If the run in reverse is spread over several processes, the first user may be in another one than the rest, and so do
the work both times. Then the rest do more of it together than they did going forward. In that case the stretch takes in
all the tests of their process, from the first test that has the fact at all.
"""

from __future__ import annotations

from collections import defaultdict

from _gatewright.recorder.facts import Trace

TYPE_CHECKING = False
if TYPE_CHECKING:
    from _gatewright.recorder.facts import Fact, Tally

    # The first and the last position, in the order of the forward run.
    Stretch = tuple[int, int]


class Movement:
    """What is known so far of one fact that has moved."""

    def __init__(self, first: int, last: int) -> None:
        self.first = first
        self.last = last
        self.was_done_again = False
        # A test went without it altogether when it was repeated.
        self.was_spared = False


class Comparison:
    def __init__(self, length: int) -> None:
        """`length` is the number of positions in the run."""
        self._length = length
        self._movements: dict[Fact, Movement] = {}
        # The test at the start of their stretch found the work done going forward, so an earlier one is yet to come.
        self._lacking_start: set[Fact] = set()
        # For each fact, the nearest later position at which it came about.
        self._next_position: dict[Fact, int] = {}
        # How much more often each fact came about in one process than the same tests had it going forward.
        self._surplus: dict[tuple[int, Fact], int] = defaultdict(int)
        self._first_of_process: dict[int, int] = {}

    def add(self, position: int, forward: Tally, reverse: Tally, has_ended_as_well: bool, process: int) -> None:
        """Positions come last to first. A test that was not repeated has an empty tally in reverse."""
        self._first_of_process[process] = position
        for fact in self._lacking_start.intersection(forward):
            self._begin_at(position, fact)
        for fact in {fact for fact, _ in forward.items() ^ reverse.items()}:
            going_forward, going_back = forward.get(fact, 0), reverse.get(fact, 0)
            self._surplus[process, fact] += going_back - going_forward
            if going_forward < going_back:
                movement = self._movements.setdefault(fact, Movement(position, position))
                movement.first, movement.was_done_again = position, True
                self._lacking_start.add(fact)
            # A test that fails stops early, so that alone does not show that anything has moved.
            elif has_ended_as_well or fact in self._movements:
                last = self._next_position.get(fact, position)
                movement = self._movements.setdefault(fact, Movement(position, last))
                movement.was_spared |= has_ended_as_well and not going_back
                self._begin_at(position, fact)
        self._next_position.update(dict.fromkeys([*forward, *reverse], position))

    def add_cold(self, position: int, forward: Tally, alone: Tally) -> None:
        """This is for a test that ran alone, in place of its turn in reverse. It may have done work for later ones."""
        for fact in forward:
            if fact not in alone:
                self._movements.setdefault(fact, Movement(position, position)).was_spared = True
            if fact in self._movements:
                self._begin_at(position, fact)
            self._next_position[fact] = position

    def _begin_at(self, position: int, fact: Fact) -> None:
        self._movements[fact].first = position
        self._lacking_start.discard(fact)

    def has_moved(self, fact: Fact) -> bool:
        return fact in self._movements

    def stretches_in_memory(self) -> dict[Stretch, Trace]:
        traces: dict[Stretch, Trace] = defaultdict(Trace)
        for (process, fact), surplus in self._surplus.items():
            if surplus > 0:
                earliest_user = max(self._first_of_process[process], self._next_position[fact])
                self._movements[fact].first = min(self._movements[fact].first, earliest_user)
        for fact, movement in self._movements.items():
            if movement.first < movement.last and (movement.was_done_again or not _is_state(fact)):
                traces[movement.first, movement.last].add(fact)
        return traces

    def lasting_stretches(self) -> dict[Stretch, Trace]:
        """Nobody did this work again, so its result has outlived the process. Any later test may use it."""
        traces: dict[Stretch, Trace] = defaultdict(Trace)
        for fact, movement in self._movements.items():
            if movement.was_spared and not movement.was_done_again and not _is_state(fact):
                traces[movement.first, self._length - 1].add(fact)
        return traces


def _is_state(fact: Fact) -> bool:
    """What nobody has set in the second run, nobody has needed there."""
    return fact[0] == "set_state"
