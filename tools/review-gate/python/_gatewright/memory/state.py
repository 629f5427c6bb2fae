"""Shows what each test sets in the project's memory. `lib/impact/src/select/unset_state.rs` is the other end.

A later test may need such *state*, and the repeats do not show that if a third test sets it too. So a recording notes
who sets what, and a selection checks that they still do. A piece of state is the name of a slot and a hash of a way
into its value, such as "this table has that key". A later test may also be broken by it, which the `Timeline` is for.
"""

from __future__ import annotations

from collections import defaultdict
from contextvars import ContextVar
from gc import get_referents
from os import fsdecode
from threading import local
from types import FunctionType

from _gatewright.memory import passed_over, process
from _gatewright.memory.owners import SHARED, owners_by_id
from _gatewright.memory.picture import ABSENT
from _gatewright.memory.pointers import Groups
from _gatewright.memory.raw import id_of
from _gatewright.memory.slots import PROCESS, place_of
from _gatewright.memory.timeline import Timeline
from _gatewright.memory.values import digest_of
from _gatewright.memory.ways import MAX_ENTRIES, Differences, Ways, can_change, changes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from _gatewright.memory.namespaces import Namespace
    from _gatewright.memory.picture import Picture
    from _gatewright.memory.slots import Place
    from _gatewright.memory.ways import Way

_NO_DIFFERENCES = Differences()


class WatchedObject:
    __slots__ = ("at_last_look", "is_cache", "thing")

    def __init__(self, thing: Any) -> None:
        self.thing = thing
        self.at_last_look = _NO_DIFFERENCES
        self.is_cache = False

    def differences(self, ways: Ways) -> Differences:
        changed = [] if self.is_cache else ways.changes_of(self.thing)
        if not changed:
            return _NO_DIFFERENCES
        here = ways.way_to(self.thing)
        if len(changed) > MAX_ENTRIES:
            # Going through such a table after each test would take longer than the tests.
            self.is_cache = True
            found = Differences()
            found.too_large.add(here)
            return found
        found = ways.follow(((*here, ways.token_of(key)), old, new) for key, old, new in changed if new is not ABSENT)
        found.removed = {(*here, ways.token_of(key), "is gone") for key, _, new in changed if new is ABSENT}
        # An item that is in a list twice has one way only.
        if type(self.thing) is list:
            found.numbers[(*here, "the length")] = len(self.thing)
        # A later test may need any entry at all.
        if found.ways and ways.was_empty(self.thing):
            found.ways.add(here)
        return found

    def slot_of(self, way: Way) -> tuple[Place, str] | None:
        """An object is no slot itself, and any number of them may lead to it."""
        return None


class WatchedNames(WatchedObject):
    """The table of a module's or a class's names."""

    __slots__ = ("_at_start", "_place")

    def __init__(self, table: dict[Any, Any], place: Place) -> None:
        super().__init__(table)
        self._place = place
        self._at_start = table.copy()

    def differences(self, ways: Ways) -> Differences:
        changed = changes(self._at_start.items(), self.thing.copy().items())
        return ways.follow((self._way_to(name), old, new) for name, old, new in changed if self._counts(name))

    def slot_of(self, way: Way) -> tuple[Place, str] | None:
        return self._place, way[0]

    def _way_to(self, name: Any) -> Way:
        return name, f"{self._place[1]} {self._place[2]}"

    def _counts(self, name: Any) -> bool:
        return type(name) is str and name not in passed_over.NAMES


class WatchedVariables(WatchedNames):
    __slots__ = ()

    def differences(self, ways: Ways) -> Differences:
        """pytest sets and removes a variable around each test, so most looks find the table as it was."""
        return _NO_DIFFERENCES if self.thing == self._at_start else super().differences(ways)

    def slot_of(self, way: Way) -> tuple[Place, str] | None:
        return self._place, f"the variable {way[1]}"

    def _way_to(self, name: Any) -> Way:
        return "os.environ", fsdecode(name)

    def _counts(self, name: Any) -> bool:
        return not process.is_runners_variable(fsdecode(name))


class StateWatcher:
    def __init__(self, namespaces: list[Namespace], picture: Picture, test_files: set[str]) -> None:
        """The namespaces and the picture are of the project alone."""
        self._picture = picture
        self._ways = Ways(picture)
        self._watched: dict[str, list[WatchedObject]] = defaultdict(list)
        self._watched[SHARED].append(WatchedVariables(process.VARIABLES, PROCESS))
        self.timeline = Timeline()
        owners = owners_by_id(namespaces, picture, test_files)
        self._watched_by_id: dict[int, WatchedObject] = {}
        # Python keeps what these hold with the thread, so no group shows a change. They are read at each look.
        self._of_threads: dict[str, set[int]] = defaultdict(set)
        tables = {id_of(process.VARIABLES)}
        for namespace in namespaces:
            names = WatchedNames(_table_of(namespace), place_of(namespace))
            self._watched[owners[id_of(namespace.thing)]].append(names)
            self._watched_by_id[id_of(namespace.thing)] = names
            tables.add(id_of(names.thing))
        for its_id, thing in picture.things.items():
            if its_id in owners and its_id not in tables and can_change(thing):
                of_owner = self._watched[owners[its_id]]
                if issubclass(type(thing), (ContextVar, local)):
                    self._of_threads[owners[its_id]].add(len(of_owner))
                self._watched_by_id[its_id] = WatchedObject(thing)
                of_owner.append(self._watched_by_id[its_id])
        self._groups = {
            owner: Groups([self._group_of(it.thing) for it in each]) for owner, each in self._watched.items()
        }

    def look(self, test_file: str) -> set[str]:
        """Returns the state that has been set since the last look, in all that this file can get at."""
        ways = [way for owner in {SHARED, test_file} & self._groups.keys() for way in self._new_ways(owner)]
        return {f"{way[0]} {digest_of(repr(way))}" for way in ways}

    def has_followed(self, thing: object) -> bool:
        """Whether the timeline has the keys and plain values of this object, module or class as they are now."""
        watched = self._watched_by_id.get(id_of(thing))
        if watched is None:
            return False
        last, now = watched.at_last_look, watched.differences(self._ways)
        return not watched.is_cache and (last.ways, last.numbers, last.removed) == (now.ways, now.numbers, now.removed)

    def _new_ways(self, owner: str) -> set[Way]:
        new_ways: set[Way] = set()
        more_by_position: dict[int, list[object]] = {}
        for position in self._groups[owner].changed() | self._of_threads[owner]:
            watched = self._watched[owner][position]
            before, now = watched.at_last_look, watched.differences(self._ways)
            watched.at_last_look = now
            new_ways |= now.ways - before.ways
            self.timeline.note(watched, before, now)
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
