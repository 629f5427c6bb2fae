"""Finds what the tests have left in the libraries and in the process."""

from __future__ import annotations

from _gatewright.memory.comparison import Comparison
from _gatewright.memory.picture import ABSENT, Picture
from _gatewright.memory.slots import PROCESS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Container, Iterable

    from _gatewright.memory.marks import Mark
    from _gatewright.memory.reader import Reader
    from _gatewright.memory.slots import Place, ValuesByPlace


class LibraryLook:
    def __init__(
        self, start: Picture, before: ValuesByPlace, end: Reader, after: ValuesByPlace, ids_elsewhere: Container[int]
    ) -> None:
        """Only the places of `after` are compared."""
        self._start = start
        self._before = before
        self._end = end
        self._after = after
        self._ids_elsewhere = ids_elsewhere
        self._touched = start.touched()
        self.marks = self._marks_of((place, name) for place in after for name in {**before[place], **after[place]})

    def drop_entries_that_have_gone(self) -> None:
        """Call this once the garbage is collected. Their tables keep their marks, for one that no test had used."""
        with_entries = [slot for slot, marks in self.marks.items() if any(kind == "entry" for _, kind, _ in marks)]
        now = self._marks_of(with_entries)
        for slot in with_entries:
            lasting = {way for way, _, _ in now.get(slot, ())}
            self.marks[slot] = [mark for mark in self.marks[slot] if mark[1] != "entry" or mark[0] in lasting]

    def _marks_of(self, slots: Iterable[tuple[Place, str]]) -> dict[tuple[Place, str], list[Mark]]:
        # A comparison keeps what it has seen alive, so none may outlast this call.
        comparison = Comparison(self._start, Picture(self._end, ()), self._touched, None, self._ids_elsewhere)
        found = {}
        for place, name in slots:
            old, new = self._before[place].get(name, ABSENT), self._after[place].get(name, ABSENT)
            marks = comparison.as_one_mark(old, new) if place == PROCESS else comparison.marks(old, new)
            if marks:
                found[place, name] = marks
        return found
