"""Notes from which test to which each piece of state was there. `lib/impact/src/timeline.rs` is the other end."""

from __future__ import annotations

from collections import Counter

TYPE_CHECKING = False
if TYPE_CHECKING:
    from _gatewright.memory.pieces import Pieces
    from _gatewright.memory.watched import WatchedObject
    from _gatewright.memory.ways import Way

# A number that has risen this often is a counter. What a test leaves in it depends on which others have run.
_RISES_OF_A_COUNTER = 3


class Span:
    __slots__ = ("cleared_by", "holder", "home", "set_by", "way")

    def __init__(self, way: Way, home: Way, holder: WatchedObject, set_by: int) -> None:
        """Tests are known by their turns, which count from zero."""
        self.way = way
        self.home = home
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

    def note(self, holder: WatchedObject, before: Pieces, now: Pieces) -> None:
        """The pieces are those of the last look and of this one."""
        self.unfollowed |= now.too_large
        for way, count in now.counts.items():
            self._rises[way] += count > before.counts.get(way, count)
            if self._rises[way] >= _RISES_OF_A_COUNTER:
                self.unfollowed.add(way)

        still_open = self._open_by_holder.setdefault(holder, {})
        for way in still_open.keys() - now.home_by_piece.keys():
            still_open.pop(way).cleared_by = self.turn
        for way in now.home_by_piece.keys() - still_open.keys():
            if way[:-1] not in self.unfollowed:
                # Which test is the first to leave a passing entry is a matter of chance too.
                set_by = 0 if way in now.of_passing_entries else self.turn
                still_open[way] = Span(way, now.home_by_piece[way], holder, set_by)
                self._spans.append(still_open[way])

    def spans(self) -> list[Span]:
        """What a test has put back itself is left out."""
        return [span for span in self._spans if span.cleared_by != span.set_by]
