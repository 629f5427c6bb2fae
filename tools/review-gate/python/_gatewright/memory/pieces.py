"""Says exactly what one object, module or class holds that it did not before the tests.

`ways` is vague on purpose, since a test must set the same in any selection. Here any other value is another piece.
"""

from __future__ import annotations

from collections import defaultdict, deque
from types import CodeType, ModuleType
from weakref import ReferenceType

from _gatewright.memory import raw
from _gatewright.memory.naming import ADDRESS, Naming, has_compiled_itself, without_number
from _gatewright.memory.parts import Parts
from _gatewright.memory.picture import ABSENT, PLAIN, has_same_parts, is_same
from _gatewright.memory.raw import id_of
from _gatewright.memory.slots import place_of
from _gatewright.memory.ways import MAX_ENTRIES, keys_worked_out_on_demand

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from typing import Any

    from _gatewright.memory.namespaces import Namespace
    from _gatewright.memory.picture import Picture
    from _gatewright.memory.ways import Way

    # A way, what it led to before the tests, and what it leads to now.
    Step = tuple[Way, Any, Any]

_KNOWN_BY_NAME = (CodeType, ModuleType, type)


class Pieces:
    def __init__(self) -> None:
        # Each piece has a home: the way to the value that was replaced, or else to the table that has gained a key.
        self.home_by_piece: dict[Way, Way] = {}
        # The numbers that are higher than before the tests, by the way that their pieces start with.
        self.counts: dict[Way, float] = {}
        # The ways that lead to more than is followed.
        self.too_large: set[Way] = set()
        # The pieces that say which kinds of passing entries the object has had.
        self.of_passing_entries: set[Way] = set()

    def keep_passing_entries_of(self, earlier: Pieces) -> None:
        """When such an entry goes is a matter of chance, so its piece is never cleared."""
        for piece in earlier.of_passing_entries:
            self.add_passing_entry(piece)

    def add_passing_entry(self, piece: Way) -> None:
        self.of_passing_entries.add(piece)
        self.home_by_piece[piece] = piece[:-1]


class PieceFinder:
    def __init__(self, picture: Picture, namespaces: list[Namespace], test_files: set[str]) -> None:
        self._picture = picture
        self._naming = Naming(picture, picture, is_for_project=True)
        self._way_by_id: dict[int, Way] = {}
        # The ids of those among them to which an object of a library leads.
        self._kept_by_libraries: set[int] = set()
        # For each name and each object that has it, the modules and classes in which it does.
        self._owners: dict[str, dict[int, list[tuple[bool, str]]]] = defaultdict(dict)
        for namespace in namespaces:
            owner = (namespace.file in test_files, repr(place_of(namespace)))
            for name, value in list(namespace.members.items()):
                if id_of(value) in picture.things:
                    self._owners[name].setdefault(id_of(value), []).append(owner)

    def in_object(self, thing: object) -> Pieces:
        found = Pieces()
        before, now = self._naming.parts_then(thing), self._naming.parts_now(thing)
        if has_same_parts(before, now) or has_compiled_itself(thing, before, now):
            return found
        way = self.way_to(thing)
        lasting = []
        for step in self._look_inside(found, way, way, thing, before, now):
            if id_of(thing) in self._kept_by_libraries and self._is_passing(step):
                found.add_passing_entry((*way, without_number(step[0][-1])))
            else:
                lasting.append(step)
        return self.follow(lasting, found)

    def _is_passing(self, step: Step) -> bool:
        """Whether the entry is about an object that a test has made, and holds that only weakly, as a signal does.

        It then goes whenever garbage happens to be collected.
        """
        way, old, new = step
        if old is not ABSENT:
            return False
        is_about_object = way[-1].startswith(ADDRESS)
        pending = [new]
        for _ in range(MAX_ENTRIES):
            if not pending:
                return is_about_object
            thing = pending.pop()
            if type(thing) is tuple or type(thing) is set:
                pending += thing
            elif issubclass(type(thing), ReferenceType) and not self._naming.is_old(ReferenceType.__call__(thing)):
                is_about_object = True
            elif id_of(type(thing)) not in PLAIN:
                return False
        return False

    def follow(self, steps: Iterable[Step], found: Pieces) -> Pieces:
        pending = deque((way[:-1] if old is ABSENT else way, way, old, new) for way, old, new in steps)
        visited: set[int] = set()
        # The object's own entries are all followed, and so many below them.
        for _ in range(len(pending) + MAX_ENTRIES):
            if not pending:
                break
            home, way, old, new = pending.popleft()
            if _is_count(old, new) and self._naming.name_of(new) != ADDRESS:
                way = (*way, f"a higher {type(new).__name__}")
                found.counts[way] = new
            if id_of(type(new)) in PLAIN or self._naming.is_old(new) or issubclass(type(new), _KNOWN_BY_NAME):
                found.home_by_piece[(*way, self._naming.name_of(new))] = home
                continue

            parts = self._naming.parts_now(new)
            is_closed = parts.is_of_library or parts.is_opaque or issubclass(type(new), ReferenceType)
            # A new object of the old one's class is no news by itself. A cache is refilled with such.
            is_like_old = type(old) is type(new) and not is_closed
            if not is_like_old:
                found.home_by_piece[(*way, raw.full_name_of(type(new)))] = home
            if not is_closed and id_of(new) not in visited:
                visited.add(id_of(new))
                before = self._naming.parts_then(old) if is_like_old else Parts()
                pending += [(home, *step) for step in self._look_inside(found, home, way, new, before, parts)]
        found.too_large.update(way for _, way, _, _ in pending)
        self._naming.forget_new_objects()
        return found

    def _look_inside(self, found: Pieces, home: Way, way: Way, thing: object, before: Parts, now: Parts) -> list[Step]:
        """Notes what differs in the object as a whole, and returns the entries that differ."""
        naming = self._naming
        is_set = issubclass(type(thing), set)
        if len(now.keys) + len(now.items) > len(before.keys) + len(before.items) + MAX_ENTRIES:
            found.too_large.add(way)
            return []
        if not is_set and not is_same(before.items, now.items):
            items = naming.names_of_items(now)
            if items != naming.names_of_items(before):
                found.home_by_piece[(*way, "holds", repr(items))] = home

        earlier, later = naming.entries_then_and_now(thing, before, now)
        if issubclass(type(thing), dict):
            order = [key for key in later if key in earlier]
            if order != [key for key in earlier if key in later]:
                found.home_by_piece[(*way, "is in the order", repr(order))] = home
        on_demand = set(map(naming.name_of, keys_worked_out_on_demand(thing, before.keys + now.keys)))
        steps = []
        for key in {**earlier, **later}:
            old, new = earlier.get(key, ABSENT), later.get(key, ABSENT)
            if old is not new and key not in on_demand and not is_same([old], [raw.ORIGINALS.get(id_of(new), new)]):
                steps.append(((*way, key), old, new))
        return steps

    def way_to(self, thing: object) -> Way:
        """It names the slot's module only if it must, since any import gives the object a slot in one more."""
        if id_of(thing) not in self._way_by_id:
            name, chain = self._picture.chain_to(thing)
            with_name = self._owners.get(name, {})
            way = [name, min(with_name.get(id_of(chain[0]), [(False, "")]))[1] if len(with_name) > 1 else ""]
            for holder, held in zip(chain, chain[1:]):
                parts = self._naming.parts_then(holder)
                if parts.is_of_library:
                    self._kept_by_libraries.add(id_of(thing))
                entries = self._naming.entries_of(holder, parts, unordered_from=len(parts.keys))
                way.append(next((key for key in entries if entries[key] is held), None) or self._naming.name_of(held))
            self._way_by_id[id_of(thing)] = tuple(way)
        return self._way_by_id[id_of(thing)]


def _is_count(old: Any, new: Any) -> bool:
    if type(new) is not int and type(new) is not float:
        return False
    return bool(new > (old if type(old) is int or type(old) is float else 0))
