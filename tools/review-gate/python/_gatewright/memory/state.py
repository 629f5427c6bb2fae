"""Shows what each test sets in the project's memory. `lib/impact/src/select/unset_state.rs` is the other end.

A later test may need such *state*, and the repeats do not show that if a third test sets it too. So a recording notes
who sets what, and a selection checks that they still do. A piece of state is the name of a slot and a hash of a way
into its value, such as "this table has that key". A later test may also be broken by it, which the `Timeline` is for.
"""

from __future__ import annotations

from collections import defaultdict
from contextvars import ContextVar
from gc import get_referents
from threading import local
from types import FunctionType

from _gatewright.memory import process
from _gatewright.memory.owners import SHARED, owners_by_id
from _gatewright.memory.picture import PLAIN, is_same
from _gatewright.memory.pieces import PieceFinder
from _gatewright.memory.pointers import Groups
from _gatewright.memory.raw import id_of
from _gatewright.memory.slots import PROCESS, place_of
from _gatewright.memory.timeline import Timeline
from _gatewright.memory.values import digest_of
from _gatewright.memory.watched import WatchedNames, WatchedObject, WatchedVariables
from _gatewright.memory.ways import Ways, can_change

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from _gatewright.memory.namespaces import Namespace
    from _gatewright.memory.picture import Picture
    from _gatewright.memory.ways import Way


class StateWatcher:
    def __init__(self, namespaces: list[Namespace], picture: Picture, test_files: set[str]) -> None:
        """The namespaces and the picture are of the project alone."""
        self._picture = picture
        self._ways = Ways(picture)
        self._watched: dict[str, list[WatchedObject]] = defaultdict(list)
        self._watched[SHARED].append(WatchedVariables(process.VARIABLES, PROCESS))
        self.timeline = Timeline()
        self.keeps_timeline = True
        self._finder = PieceFinder(picture, namespaces, test_files)
        owners = owners_by_id(namespaces, picture, test_files)
        self._watched_by_id: dict[int, WatchedObject] = {}
        # Python keeps what these hold with the thread, so no group shows a change. This has what each held last.
        self._of_threads: dict[str, dict[int, list[object]]] = defaultdict(dict)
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
                    self._of_threads[owners[its_id]][len(of_owner)] = self._held_by(thing)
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
        if watched is None or not self.keeps_timeline:
            return False
        now = watched.pieces(self._finder)
        return not watched.is_cache and now.home_by_piece == watched.last_pieces.home_by_piece

    def generated_names(self) -> set[str]:
        """The new names of the modules that have gained very many. Such names are numbered as tests come to them."""
        overflowing = [it for it in self._watched_by_id.values() if it.last_pieces.too_large]
        return {name for it in overflowing if isinstance(it, WatchedNames) for name in it.generated_names()}

    def _new_ways(self, owner: str) -> set[Way]:
        new_ways: set[Way] = set()
        more_by_position: dict[int, list[object]] = {}
        for position in self._groups[owner].changed() | self._changed_in_threads(owner):
            watched = self._watched[owner][position]
            if not watched.may_have_changed():
                continue
            before, now = watched.at_last_look, watched.differences(self._ways)
            watched.at_last_look = now
            new_ways |= now.ways - before.ways
            if self.keeps_timeline:
                pieces = watched.pieces(self._finder)
                self.timeline.note(watched, watched.last_pieces, pieces)
                watched.last_pieces = pieces
            if now.new_objects.keys() != before.new_objects.keys():
                more_by_position[position] = [it for each in now.new_objects.values() for it in self._group_of(each)]
        self._groups[owner].set_more_members(more_by_position)
        return new_ways

    def _changed_in_threads(self, owner: str) -> set[int]:
        last_held = self._of_threads[owner]
        now = {position: self._held_by(self._watched[owner][position].thing) for position in last_held}
        self._of_threads[owner] = now
        return {position for position in now if not is_same(now[position], last_held[position])}

    def _held_by(self, thing: object) -> list[object]:
        """An object goes by its address, so that it is free to die."""
        parts = self._picture.parts_now(thing)
        return [it if id_of(type(it)) in PLAIN else (id_of(it), id_of(type(it))) for it in [*parts.keys, *parts.values]]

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
