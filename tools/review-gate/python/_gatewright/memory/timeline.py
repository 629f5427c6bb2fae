"""Notes from which test to which each piece of state was there. `lib/impact/src/timeline.rs` is the other end."""

from __future__ import annotations

from collections import Counter

TYPE_CHECKING = False
if TYPE_CHECKING:
    from _gatewright.memory.state import WatchedObject
    from _gatewright.memory.ways import Differences, Way

# A number that has risen this often is a counter. What a test leaves in it depends on which others have run.
_RISES_OF_A_COUNTER = 3


class Span:
    __slots__ = ("cleared_by", "holder", "set_by", "way")

    def __init__(self, way: Way, holder: WatchedObject, set_by: int) -> None:
        """Tests are known by their turns, which count from zero."""
        self.way = way
        self.holder = holder
        self.set_by = set_by
        self.cleared_by: int | None = None


class Timeline:
    def __init__(self) -> None:
        self.turn = 0
        # The ways to the counters and to the tables that are too large to follow.
        self.unfollowed: set[Way] = set()
        self._spans: list[Span] = []
        self._open_by_holder: dict[WatchedObject, dict[Way, Span]] = {}
        self._rises: Counter[Way] = Counter()

    def note(self, holder: WatchedObject, before: Differences, now: Differences) -> None:
        """The differences are those of the last look and of this one."""
        self.unfollowed |= now.too_large
        pieces = now.ways | now.removed
        for way, number in now.numbers.items():
            if number > before.numbers.get(way, number):
                self._rises[way] += 1
            if self._rises[way] < _RISES_OF_A_COUNTER:
                pieces.add((*way, "=", repr(number)))
            else:
                self.unfollowed.add(way)

        still_open = self._open_by_holder.setdefault(holder, {})
        for way in still_open.keys() - pieces:
            still_open.pop(way).cleared_by = self.turn
        for way in pieces - still_open.keys():
            still_open[way] = Span(way, holder, self.turn)
            self._spans.append(still_open[way])

    def spans(self) -> list[Span]:
        """What a test has put back itself is left out."""
        return [span for span in self._spans if span.cleared_by != span.set_by]
