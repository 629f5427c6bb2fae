"""Shows what each test sets in the project's memory. `lib/impact/src/select/unset_state.rs` is the other end.

A later test may need such *state*, and the repeats do not show that if a third test sets it too. So a recording notes
who sets what, and a selection checks that they still do. A piece of state is the name of a slot and a hash of a way
into its value, such as "this table has that key".
"""

from __future__ import annotations

from collections import defaultdict
from gc import get_referents
from os import fsdecode
from types import FunctionType

from _gatewright.memory import passed_over, process
from _gatewright.memory.owners import SHARED, owners_by_id
from _gatewright.memory.picture import ABSENT
from _gatewright.memory.pointers import Groups
from _gatewright.memory.raw import id_of
from _gatewright.memory.values import digest_of
from _gatewright.memory.ways import MAX_ENTRIES, Differences, Ways, can_change, changes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from _gatewright.memory.namespaces import Namespace
    from _gatewright.memory.picture import Picture
    from _gatewright.memory.ways import Way

_NO_DIFFERENCES = Differences()


class WatchedObject:
    __slots__ = ("_is_cache", "at_last_look", "thing")

    def __init__(self, thing: Any) -> None:
        self.thing = thing
        self.at_last_look = _NO_DIFFERENCES
        self._is_cache = False

    def differences(self, ways: Ways) -> Differences:
        changed = [] if self._is_cache else ways.changes_of(self.thing)
        # Going through such a table after each test would take longer than the tests.
        self._is_cache |= len(changed) > MAX_ENTRIES
        if self._is_cache or not changed:
            return _NO_DIFFERENCES
        here = ways.way_to(self.thing)
        # Whether a key is gone after a test depends on who else has filled and emptied the table.
        found = ways.follow(((*here, ways.token_of(key)), old, new) for key, old, new in changed if new is not ABSENT)
        # A later test may need any entry at all.
        if found.ways and ways.was_empty(self.thing):
            found.ways.add(here)
        return found


class WatchedNames(WatchedObject):
    """The table of a module's or a class's names."""

    __slots__ = ("_at_start", "_owner")

    def __init__(self, table: dict[Any, Any], owner: str) -> None:
        super().__init__(table)
        self._owner = owner
        self._at_start = table.copy()

    def differences(self, ways: Ways) -> Differences:
        changed = changes(self._at_start.items(), self.thing.copy().items())
        return ways.follow((self._way_to(name), old, new) for name, old, new in changed if self._counts(name))

    def _way_to(self, name: Any) -> Way:
        return name, self._owner

    def _counts(self, name: Any) -> bool:
        return type(name) is str and name not in passed_over.NAMES


class WatchedVariables(WatchedNames):
    __slots__ = ()

    def differences(self, ways: Ways) -> Differences:
        """pytest sets and removes a variable around each test, so most looks find the table as it was."""
        return _NO_DIFFERENCES if self.thing == self._at_start else super().differences(ways)

    def _way_to(self, name: Any) -> Way:
        return self._owner, fsdecode(name)

    def _counts(self, name: Any) -> bool:
        return not process.is_runners_variable(fsdecode(name))


class StateWatcher:
    def __init__(self, namespaces: list[Namespace], picture: Picture, test_files: set[str]) -> None:
        """The namespaces and the picture are of the project alone."""
        self._picture = picture
        self._ways = Ways(picture)
        self._watched: dict[str, list[WatchedObject]] = defaultdict(list)
        self._watched[SHARED].append(WatchedVariables(process.VARIABLES, "os.environ"))
        owners = owners_by_id(namespaces, picture, test_files)
        tables = {id_of(process.VARIABLES)}
        for namespace in namespaces:
            names = WatchedNames(_table_of(namespace), f"{namespace.file} {namespace.class_name}")
            self._watched[owners[id_of(namespace.thing)]].append(names)
            tables.add(id_of(names.thing))
        for its_id, thing in picture.things.items():
            if its_id in owners and its_id not in tables and can_change(thing):
                self._watched[owners[its_id]].append(WatchedObject(thing))
        self._groups = {
            owner: Groups([self._group_of(it.thing) for it in each]) for owner, each in self._watched.items()
        }

    def look(self, test_file: str) -> set[str]:
        """Returns the state that has been set since the last look, in all that this file can get at."""
        ways = [way for owner in {SHARED, test_file} & self._groups.keys() for way in self._new_ways(owner)]
        return {f"{way[0]} {digest_of(repr(way))}" for way in ways}

    def _new_ways(self, owner: str) -> set[Way]:
        new_ways: set[Way] = set()
        more_by_position: dict[int, list[object]] = {}
        for position in self._groups[owner].changed():
            watched = self._watched[owner][position]
            before, now = watched.at_last_look, watched.differences(self._ways)
            watched.at_last_look = now
            new_ways |= now.ways - before.ways
            if now.new_objects.keys() != before.new_objects.keys():
                more_by_position[position] = [it for each in now.new_objects.values() for it in self._group_of(each)]
        self._groups[owner].set_more_members(more_by_position)
        return new_ways

    def _group_of(self, thing: Any) -> list[object]:
        """The objects in which the garbage collector shows its content."""
        kind = type(thing)
        if kind is FunctionType:
            return [thing.__dict__]
        if kind is dict or kind is list:
            return [thing]
        # An object keeps its attributes in a table that is no thing of the picture.
        tables = [it for it in get_referents(thing) if type(it) is dict and id_of(it) not in self._picture.things]
        return [thing, *tables]


def _table_of(namespace: Namespace) -> Any:
    """A class shows its members only through a read-only view."""
    return namespace.members if namespace.cls is None else get_referents(namespace.members)[0]
