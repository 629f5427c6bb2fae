"""One object, or one table of names, that `StateWatcher` looks at after each test."""

from __future__ import annotations

from os import fsdecode

from _gatewright.memory import passed_over, process
from _gatewright.memory.picture import ABSENT
from _gatewright.memory.pieces import PieceFinder, Pieces
from _gatewright.memory.ways import MAX_ENTRIES, Differences, Ways, changes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from _gatewright.memory.slots import Place
    from _gatewright.memory.ways import Change, Entries, Way

_NO_DIFFERENCES = Differences()
_NO_PIECES = Pieces()


class WatchedObject:
    __slots__ = ("at_last_look", "is_cache", "last_pieces", "thing")

    def __init__(self, thing: Any) -> None:
        self.thing = thing
        self.at_last_look = _NO_DIFFERENCES
        self.last_pieces = _NO_PIECES
        self.is_cache = False

    def may_have_changed(self) -> bool:
        """This is asked once for each look at which the object has been written to."""
        return True

    def differences(self, ways: Ways) -> Differences:
        changed = [] if self.is_cache else ways.changes_of(self.thing)
        # Going through such a table after each test would take longer than the tests.
        self.is_cache |= len(changed) > MAX_ENTRIES
        if self.is_cache or not changed:
            return _NO_DIFFERENCES
        here = ways.way_to(self.thing)
        # Whether a key is gone after a test depends on who else has filled and emptied the table.
        found = ways.follow(((*here, ways.token_of(key)), old, new) for key, old, new in changed if new is not ABSENT)
        # A later test may need any entry at all.
        if found.ways and ways.was_empty(self.thing):
            found.ways.add(here)
        return found

    def pieces(self, finder: PieceFinder) -> Pieces:
        found = Pieces() if self.is_cache else finder.in_object(self.thing)
        if self.is_cache:
            found.too_large.add(finder.way_to(self.thing))
        found.keep_passing_entries_of(self.last_pieces)
        return found

    def slot_of(self, way: Way) -> tuple[Place, str] | None:
        """This is for the way of a piece. An object is no slot itself, and any number of them may lead to it."""
        return None


class WatchedNames(WatchedObject):
    """The table of a module's or a class's names."""

    __slots__ = ("_at_start", "_has_changes", "_place")

    def __init__(self, table: dict[Any, Any], place: Place) -> None:
        super().__init__(table)
        self._place = place
        self._at_start = _entries_of(table)
        self._has_changes = False

    def may_have_changed(self) -> bool:
        """Some names that are passed over change with nearly every test."""
        return self._has_changes or bool(self._changes())

    def differences(self, ways: Ways) -> Differences:
        changed = self._changes()
        self._has_changes = bool(changed)
        return ways.follow((self._way_to(name), old, new) for name, old, new in changed)

    def pieces(self, finder: PieceFinder) -> Pieces:
        of_old_names, of_new_names = repr(self._place), f"new in {self._place}"
        changed = self._changes()
        replaced = [((of_old_names, fsdecode(name)), old, new) for name, old, new in changed if old is not ABSENT]
        gained = [((of_new_names, fsdecode(name)), old, new) for name, old, new in changed if old is ABSENT]
        found = Pieces()
        # A module in which code is generated gains ever more names, as a memo table gains keys.
        if len(gained) > MAX_ENTRIES:
            found.too_large.add((of_new_names,))
            gained = []
        return finder.follow([*replaced, *gained], found)

    def generated_names(self) -> set[str]:
        gained = {name for name, old, _ in self._changes() if old is ABSENT}
        return gained if len(gained) > MAX_ENTRIES else set()

    def _changes(self) -> list[Change]:
        changed = changes(self._at_start, _entries_of(self.thing))
        return [change for change in changed if self._counts(change[0])]

    def slot_of(self, way: Way) -> tuple[Place, str] | None:
        return self._place, way[1]

    def _way_to(self, name: Any) -> Way:
        return name, f"{self._place[1]} {self._place[2]}"

    def _counts(self, name: Any) -> bool:
        return type(name) is str and name not in passed_over.NAMES


class WatchedVariables(WatchedNames):
    __slots__ = ("_last_seen",)

    def __init__(self, table: dict[Any, Any], place: Place) -> None:
        super().__init__(table, place)
        self._last_seen = table.copy()

    def may_have_changed(self) -> bool:
        """pytest sets and removes a variable around each test, so most looks find the table as it was."""
        if self.thing == self._last_seen:
            return False
        self._last_seen = self.thing.copy()
        return True

    def slot_of(self, way: Way) -> tuple[Place, str] | None:
        return self._place, f"the variable {way[1]}"

    def _way_to(self, name: Any) -> Way:
        return "os.environ", fsdecode(name)

    def _counts(self, name: Any) -> bool:
        return not process.is_runners_variable(fsdecode(name))


def _entries_of(table: dict[Any, Any]) -> Entries:
    # Another thread may change the table between the two listings.
    copy = table.copy()
    return list(copy), list(copy.values())
