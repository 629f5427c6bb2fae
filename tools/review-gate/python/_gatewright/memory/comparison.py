"""Says how a value differs from what it was in a picture, as a list of marks."""

from __future__ import annotations

from collections import Counter, deque
from types import FunctionType

from _gatewright.memory import raw
from _gatewright.memory.marks import (
    FOLLOWED,
    LARGE_TABLE,
    MAX_MARKS,
    TABLE,
    as_memo,
    below,
    beside_timeline,
    changed,
    in_object_of_library,
    number_of,
    within_limit,
)
from _gatewright.memory.naming import ADDRESS, Naming, has_compiled_itself, weakly_held_by, without_number
from _gatewright.memory.picture import ABSENT, PLAIN, is_same
from _gatewright.memory.raw import id_of
from _gatewright.memory.reader import CachedFunction
from _gatewright.memory.ways import MAX_ENTRIES, can_change, is_worked_out_on_demand, keys_worked_out_on_demand

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Container
    from typing import Any

    from _gatewright.memory.marks import Mark
    from _gatewright.memory.parts import Parts
    from _gatewright.memory.picture import Picture
    from _gatewright.memory.state import StateWatcher

_MAX_DEPTH = 100
_LEVELS_OF_NEW_ENTRIES = 4
_LEVELS_IN_A_LIBRARY = 2
_MAX_COUNT = 1 << 32


class Comparison:
    def __init__(
        self,
        start: Picture,
        end: Picture,
        touched: set[int],
        watcher: StateWatcher | None,
        ids_elsewhere: Container[int],
    ) -> None:
        """Only the project has a watcher, and the libraries have none. `ids_elsewhere` are of the other picture."""
        self._naming = Naming(start, end, is_for_project=watcher is not None, ids_elsewhere=ids_elsewhere)
        self._watcher = watcher
        self._touched = touched
        # This keeps the objects too, since Python may give an id to another once the first is gone.
        self._known: dict[tuple[int, int], tuple[list[Mark], object, object]] = {}
        self._new_entries: dict[tuple[int, int], list[Mark]] = {}
        self._is_followed_by_id: dict[int, bool] = {}

    def marks(self, old: Any, new: Any, depth: int = 0) -> list[Mark]:
        if old is new and id_of(old) not in self._touched:
            return []
        if id_of(type(old)) in PLAIN or id_of(type(new)) in PLAIN:
            return self._of_plain_value(old, new)
        pair = (id_of(old), id_of(new))
        if pair not in self._known:
            if depth > _MAX_DEPTH:
                return []
            # An object that leads back to itself has its marks from the first visit.
            self._known[pair] = ([], old, new)
            marks = self._of_objects(old, new, depth)
            self._known[pair] = (within_limit(marks), old, new)
        return self._known[pair][0]

    def as_one_mark(self, old: object, new: object) -> list[Mark]:
        """This is for a value in which no change is taken for a cache's."""
        marks = self.marks(old, new)
        return [changed(repr((sorted(marks), self._naming.name_of(new))))] if marks else []

    def _of_plain_value(self, old: Any, new: Any) -> list[Mark]:
        are_plain = id_of(type(old)) in PLAIN and id_of(type(new)) in PLAIN
        if are_plain and self._naming.name_of(old) == self._naming.name_of(new):
            return []
        if type(old) is int and type(new) is int and 0 < new - old < _MAX_COUNT:
            # A few tests move a counter on by less than the whole suite does, so its mark says by how much.
            return [("", "counted", new - old)]
        if self._watcher is None:
            return within_limit(self._of_new_value_in_library(new, _LEVELS_IN_A_LIBRARY))
        # A counter that is made on first use has no value at the start to compare with, so it counts from zero.
        entries = self._of_new_entries(new, _LEVELS_OF_NEW_ENTRIES, counts_from_zero=old is None)
        return within_limit([changed(self._naming.outline_of(new)), *entries])

    def _of_new_value_in_library(self, new: object, levels: int) -> list[Mark]:
        """A few tests set fewer attributes of an object that is made on first use, so each counts by itself."""
        naming = self._naming
        has_attributes = can_change(new) and not issubclass(type(new), (FunctionType, deque, dict, list, set))
        parts = naming.parts_now(new) if levels and has_attributes and not naming.is_old(new) else None
        if parts is None or parts.is_of_library or parts.is_opaque:
            return [changed(naming.outline_of(new))]
        marks = [changed(repr((raw.full_name_of(type(new)), naming.names_of_items(parts))))]
        for key, value in naming.entries_of(new, parts, unordered_from=0).items():
            marks += below(key, self._of_new_value_in_library(value, levels - 1))
        return marks

    def _of_new_entries(self, new: object, levels: int, counts_from_zero: bool = False) -> list[Mark]:
        """The outline of a new table differs with the tests that have filled it. Each entry by itself does not."""
        if not levels or not can_change(new) or type(new) is FunctionType or self._naming.is_old(new):
            return []
        if (id_of(new), levels) in self._new_entries:
            return self._new_entries[id_of(new), levels]
        parts = self._naming.parts_now(new)
        # What a library's new object holds is its own business, but for a counter.
        is_closed = parts.is_of_library or parts.is_opaque
        if is_closed and not counts_from_zero:
            return []
        if len(parts.keys) + len(parts.items) > MAX_MARKS:
            return [LARGE_TABLE]
        marks: list[Mark] = []
        for key, value in self._naming.entries_of(new, parts, unordered_from=0).items():
            if counts_from_zero and type(value) is int and 0 < value < _MAX_COUNT:
                marks.append((f"/{key}", "counted", value))
            elif not is_closed and key != self._naming.name_of("__class__"):
                number = number_of(self._naming.name_of(value)) if id_of(type(value)) in PLAIN else 0
                marks.append((f"/{key}", "entry", number))
                marks += below(key, self._of_new_entries(value, levels - 1))
        if not is_closed:
            marks.append(TABLE)
        self._new_entries[id_of(new), levels] = within_limit(marks)
        return self._new_entries[id_of(new), levels]

    def _of_objects(self, old: object, new: object, depth: int) -> list[Mark]:
        before, after = self._naming.parts_then(old), self._naming.parts_now(new)
        if old is new and has_compiled_itself(new, before, after):
            return [changed("compiled")]
        has_other_items = not is_same(before.items, after.items)
        if has_other_items and issubclass(type(new), set) and type(old) is type(new):
            marks = self._of_entries(old, before, new, after, depth)
        elif has_other_items and self._naming.names_of_items(before) != self._naming.names_of_items(after):
            return [changed(self._naming.outline_of(new))]
        elif is_same(before.keys, after.keys) and not self._naming.lists_listeners(new, before):
            marks = self._of_values(old, before, new, after, depth)
        else:
            marks = self._of_entries(old, before, new, after, depth)
        # The members of a set, and the keys of a table, can be changed in place too.
        for held in [*after.items, *after.keys]:
            if id_of(held) in self._touched:
                marks += below(f"in {self._naming.name_of(held)}", self.marks(held, held, depth + 1))
        return in_object_of_library(raw.full_name_of(type(new)), marks) if after.is_of_library else marks

    def _of_values(self, old: object, before: Parts, new: object, after: Parts, depth: int) -> list[Mark]:
        """This gives what `_of_entries` would, and names only the keys that it must."""
        marks: list[Mark] = []
        for key, was, now in zip(after.keys, before.values, after.values):
            inside = self.marks(was, now, depth + 1)
            if inside and self._is_copy_in_proxy(new, after, self._naming.name_of(key), now):
                continue
            if inside and is_worked_out_on_demand(new, key):
                marks += below(self._naming.name_of(key), as_memo(inside))
            elif inside and self._is_followed(old, new):
                marks += below(self._naming.name_of(key), beside_timeline(inside, was, now))
            elif inside:
                marks += below(self._naming.name_of(key), inside)
        return marks

    def _of_entries(self, old: object, before: Parts, new: object, after: Parts, depth: int) -> list[Mark]:
        earlier, later = self._naming.entries_then_and_now(new, before, after)
        on_demand = set(map(self._naming.name_of, keys_worked_out_on_demand(new, before.keys + after.keys)))
        is_followed = self._is_followed(old, new)

        marks: list[Mark] = []
        for key in later.keys() & earlier.keys():
            inside = self.marks(earlier[key], later[key], depth + 1)
            if inside and self._is_copy_in_proxy(new, after, key, later[key]):
                continue
            if key in on_demand:
                inside = as_memo(inside)
            elif is_followed:
                inside = beside_timeline(inside, earlier[key], later[key])
            marks += below(without_number(key), inside)

        come_or_gone = later.keys() ^ earlier.keys()
        if len(come_or_gone) > (MAX_ENTRIES if self._watcher is None else MAX_MARKS):
            return [*marks, LARGE_TABLE]
        if self._watcher is None:
            # A run that has kept such a key shows on this way what has become of its value, so this one must too.
            for key in earlier.keys() - later.keys():
                marks += below(without_number(key), self.marks(earlier[key], earlier[key], depth + 1))
        if after.is_of_library and _keeps_only_its_own_attributes(new):
            on_demand |= come_or_gone
        # Members of a set that hold the same are told apart by their addresses alone.
        is_set_of_library = self._watcher is None and issubclass(type(new), set)
        for key in come_or_gone:
            value = later.get(key, ABSENT)
            key = without_number(key) if key.startswith(ADDRESS) or is_set_of_library else key
            if key in on_demand and after.is_of_library:
                marks.append((f"/{key}", "memo", 0))
                continue
            entry = self._of_entry(key, value)
            if key in on_demand or type(new) is CachedFunction:
                marks += as_memo(entry)
            else:
                marks += beside_timeline(entry, ABSENT, value) if is_followed else entry
        if self._watcher is None:
            marks += self._counts_of_listeners({key: later[key] for key in later.keys() - earlier.keys()})
        elif issubclass(type(new), (list, deque)):
            marks += self._of_positions(before, after)
        if len(come_or_gone) > MAX_ENTRIES and type(new) is not CachedFunction:
            marks.append(LARGE_TABLE)
        elif come_or_gone - on_demand:
            marks.append(FOLLOWED if is_followed else TABLE)
        return marks

    def _is_copy_in_proxy(self, thing: object, parts: Parts, key: str, value: object) -> bool:
        """Whether a library's proxy keeps the same under this key as an object that it holds, where it has a mark."""
        if id_of(type(value)) not in PLAIN or not (parts.is_of_library and _keeps_only_its_own_attributes(thing)):
            return False
        naming = self._naming
        held = (it for it in parts.values if can_change(it))
        originals = (naming.entries_of(it, naming.parts_now(it), unordered_from=0).get(key, ABSENT) for it in held)
        return any(original is value for original in originals)

    def _counts_of_listeners(self, new_entries: dict[str, Any]) -> list[Mark]:
        """Only those count that were there before the tests, since any other may be garbage."""
        kinds: Counter[str] = Counter()
        for key, entry in new_entries.items():
            if key.startswith(ADDRESS) and all(map(self._naming.was_there, weakly_held_by(entry) or [entry])):
                kinds[without_number(key)] += 1
        return [(f"/{kind}/how many", "counted", count) for kind, count in kinds.items()]

    def _of_entry(self, key: str, value: object) -> list[Mark]:
        """Each field of a new object has a mark, so that one with a random value does not hide the others."""
        naming = self._naming
        if self._watcher is None and type(value) is dict and not naming.is_old(value):
            return [(f"/{key}", "entry", 0), *below(key, self._of_new_table_in_library(value))]
        is_new_object = self._watcher is not None and can_change(value) and not naming.is_old(value)
        parts = naming.parts_now(value) if is_new_object and not raw.is_native(type(value)) else None
        if parts is None or parts.is_of_library:
            return [(f"/{key}", "entry", number_of(naming.outline_of(value)))]
        fields = {naming.name_of(name): naming.outline_of(it, levels=1) for name, it in zip(parts.keys, parts.values)}
        entry: Mark = (f"/{key}", "entry", number_of(repr((naming.names_of_items(parts), list(fields)))))
        marks: list[Mark] = [(f"/{key}/{name}", "field", number_of(outline)) for name, outline in fields.items()]
        return [entry, *marks]

    def _of_new_table_in_library(self, table: object) -> list[Mark]:
        """A few tests put fewer entries into it than all do, so each counts by itself."""
        naming = self._naming
        parts = naming.parts_now(table)
        if len(parts.keys) > MAX_ENTRIES:
            return [LARGE_TABLE]
        entries = naming.entries_of(table, parts, unordered_from=0)
        return [(f"/{key}", "entry", number_of(naming.outline_of(it, levels=1))) for key, it in entries.items()]

    def _of_positions(self, before: Parts, after: Parts) -> list[Mark]:
        """Another item at a position that a recording has filled may be another order."""
        count = sum(type(key) is int for key in before.keys)
        appended = [(at, item) for at, item in zip(after.keys, after.values) if type(at) is int and at >= count]
        return [(f"/at {at}", "memo", number_of(self._naming.outline_of(item))) for at, item in appended]

    def _is_followed(self, old: object, new: object) -> bool:
        if old is not new or self._watcher is None:
            return False
        if id_of(new) not in self._is_followed_by_id:
            self._is_followed_by_id[id_of(new)] = self._watcher.has_followed(new)
        return self._is_followed_by_id[id_of(new)]


def _keeps_only_its_own_attributes(thing: object) -> bool:
    """Such a proxy hands on what it is given, and keeps what it has looked up, as Django's settings do."""
    names = {name for cls in raw.ancestors_of(type(thing)) if not raw.is_native(cls) for name in raw.members_of(cls)}
    return "__getattr__" in names and "__setattr__" in names and not issubclass(type(thing), (dict, list, set))
